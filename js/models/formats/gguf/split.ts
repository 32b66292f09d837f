// Deals a model's tensors out to the parts that llama.cpp loads together.
import { checkLimit, MAX_PARTS } from '../../io/limits.js';
import { storedTypesOf } from '../../tensors/metadata-types.js';
import type { Item, WriteFile } from '../item.js';
import { GgufLayout } from './writer.js';

/** GGUF's numbers for uint16 and int32, on which llama.cpp insists. */
const SPLIT_TYPES = [
  ['split.no', 2],
  ['split.count', 2],
  ['split.tensors.count', 5],
] as const;

/**
 * Each part takes at most `size` bytes, unless one tensor or the metadata alone takes more. The first has the
 * metadata. `name` ends in `.gguf`.
 */
export function splitGguf(
  name: string,
  items: readonly Item[],
  metadata: Record<string, unknown>,
  size: number,
): { name: string; byteLength: number; items: Item[]; write: WriteFile }[] {
  const types = new Map([...(storedTypesOf(metadata) ?? []), ...SPLIT_TYPES]);
  const alignment = Object.fromEntries(Object.entries(metadata).filter(([key]) => key === 'general.alignment'));
  const layoutOf = (index: number, count: number): GgufLayout =>
    new GgufLayout(
      {
        ...(index === 0 ? metadata : alignment),
        'split.no': index,
        'split.count': count,
        'split.tensors.count': items.length,
      },
      types,
    );

  const parts: { items: Item[]; byteLength: number }[] = [];
  const startPart = (): [GgufLayout, (typeof parts)[number]] => {
    checkLimit(parts.length + 1, MAX_PARTS, 'the number of parts');
    const layout = layoutOf(parts.length, 0);
    const part = { items: [], byteLength: layout.byteLength };
    parts.push(part);
    return [layout, part];
  };
  let [layout, part] = startPart();
  for (const item of items) {
    layout.add(item);
    if (layout.byteLength > size) {
      // Only the first part can be empty here, and it may hold the metadata alone.
      [layout, part] = startPart();
      layout.add(item);
    }
    part.items.push(item);
    part.byteLength = layout.byteLength;
  }

  const digits = (number: number): string => `${number}`.padStart(5, '0');
  return parts.map((part, i) => ({
    ...part,
    // llama.cpp looks for the others under this ending, in lower case.
    name: `${name.slice(0, -'.gguf'.length)}-${digits(i + 1)}-of-${digits(parts.length)}.gguf`,
    write: (items, signal) => layoutOf(i, parts.length).write(items, signal),
  }));
}
