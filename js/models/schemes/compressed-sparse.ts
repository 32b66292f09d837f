// The bitmask formats of compressed-tensors: the kept values fill the set bits of a mask, row by row.

import { cast, fromBitmask, type IntArray, tensor } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { matches, plus } from '../tensors/arithmetic.js';
import { type SparseStorage, sparseForm } from '../tensors/listing.js';
import type { Rows } from '../tensors/rows.js';
import { countOf, readRows } from '../tensors/stored-array.js';
import { arrayOf, expectEntry, isWideFloat, readShape, refuseEntry } from './companions.js';
import { settleScaling } from './scaled.js';
import type { Scheme, WeightEntries } from './scheme.js';

type Needed = 'mask' | 'sizes';
type Optional = 'offsets' | 'scale';

/** Gives a finder of where the values of each of some rows start, and the last ends. */
function startFinder(
  { codes, offsets }: WeightEntries<Needed, Optional>,
  height: number,
  width: number,
): (rows: Rows, job?: Job) => Promise<Float64Array> {
  if (!offsets) {
    if (width % 4 !== 0 || codes.shape.join() !== [height, width / 2].join())
      refuseEntry(codes, `two of every four values of [${height}, ${width}], or row_offsets beside it`);
    return async ([begin, end]) => Float64Array.from({ length: end - begin + 1 }, (_, i) => ((begin + i) * width) / 2);
  }
  const array = expectEntry(offsets, 'int', [height]);
  const count = countOf(codes.shape);
  return async ([begin, end], job) => {
    // The file has no closing entry.
    const starts = new Float64Array(end - begin + 1).fill(count);
    starts.set(cast(await readRows(array, [begin, Math.min(end + 1, height)], job), 'float64').data);
    const [first, last] = [starts[0] as number, starts.at(-1) as number];
    if (first < 0 || first > last || last > count || (begin === 0 && first > 0))
      refuseFile(`${quote(offsets.name)} does not ascend from 0 to ${count}`);
    return starts;
  };
}

export const compressedSparse: Scheme<Needed, Optional> = {
  name: 'sparse compressed-tensors',
  types: /./,
  ending: 'compressed',
  plainEnding: 'weight',
  needed: { mask: 'bitmask', sizes: 'shape' },
  optional: { offsets: 'row_offsets', scale: 'weight_scale' },

  async describe(weight, context) {
    const { codes, mask, sizes, offsets, scale } = weight;
    const shape = await readShape(sizes, context.job);
    if (shape.length !== 2) refuseEntry(sizes, 'two sizes');
    const [height, width] = shape as [number, number];
    const rowBytes = Math.ceil(width / 8);
    const maskBytes = expectEntry(mask, 'uint8', [height, rowBytes]);
    const kept = { ...arrayOf(codes), shape: [countOf(codes.shape)] };
    const findStarts = startFinder(weight, height, width);
    const storage: SparseStorage = {
      async read(rows, job) {
        const [{ data }, starts] = await Promise.all([readRows(maskBytes, rows, job), findStarts(rows, job)]);
        const first = starts[0] as number;
        const values = await readRows(kept, [first, starts.at(-1) as number], job);
        const bits = { data, dtype: 'uint1', shape: [rows[1] - rows[0], width], rowBytes } as const;
        const sparse = fromBitmask({ mask: bits, values });
        // Otherwise a slice of rows could differ from the whole.
        const { segments } = sparse.levels[1] as { segments: IntArray };
        if (!matches(plus(tensor(starts), -first), segments))
          refuseFile(`the rows of ${quote(mask.name)} do not keep as many values as are stored for them`);
        return { sparse, firstRow: rows[0] };
      },
    };
    if (!scale && !isWideFloat(codes)) refuseFile(`its values are ${codes.type.name}, but it has no weight_scale`);
    const scaling =
      scale && !isWideFloat(codes) ? await settleScaling({ codes: { ...codes, shape }, scale }, context) : undefined;
    return {
      shape,
      encoding: `${codes.type.name}, sparse${offsets ? '' : ' 2:4'}`,
      indexBytes: mask.values.size + (offsets?.values.size ?? 0),
      ...sparseForm(storage, scaling),
    };
  },
};
