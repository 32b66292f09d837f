import { type PackedDType, pack, unpack } from 'tensorbits';
import { plural } from '../../text/format.js';
import { VALUE_NAMES } from './byte-diagram.js';
import { byteLengthOf, type Layout } from './orders.js';

/** Bytes do not say how many values they hold. `typedCount` stands where that many values give these very bytes. */
export function valuesOfBytes(
  data: Uint8Array,
  dtype: PackedDType,
  layout: Layout,
  typedCount: number | undefined,
): number[] {
  const { bitOrder, width } = layout;
  let count = Math.floor((8 * data.length) / width);
  while (byteLengthOf(count, layout) > data.length) count--;
  const unused = data.length - byteLengthOf(count, layout);
  if (unused > 0) {
    const missing = byteLengthOf(count + 1, layout) - data.length;
    throw new Error(
      `These bytes do not end with a whole ${dtype} value. Add ${plural(missing, 'byte')}, or remove ${unused}.`,
    );
  }
  const all = Array.from(unpack({ data, dtype, bitOrder, shape: [count] }).data, Number);
  const typed = all.slice(0, typedCount);
  const values = pack(typed, dtype, { bitOrder }).data.join() === data.join() ? typed : all;
  if (values.length > VALUE_NAMES.length) throw new Error(`This picture has room for ${VALUE_NAMES.length} values.`);
  return values;
}
