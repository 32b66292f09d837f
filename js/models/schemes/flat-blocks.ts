// The 4-bit layout of bitsandbytes: the high nibble comes first, and blocks run on over the ends of rows.

import { slice, type Tensor, take } from '../../api.js';
import { refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import type { Region } from '../io/region.js';
import type { DenseForm } from '../tensors/listing.js';
import type { Rows } from '../tensors/rows.js';
import { elementsOfRows, shapeOfRows } from '../tensors/stored-array.js';
import { isSize, withWidth } from './companions.js';
import { readingBy } from './scheme.js';

const MAX_BLOCK_SIZE = 2 ** 16;

export interface FlatBlocks {
  readonly bytes: Region;
  readonly shape: readonly number[];
  readonly blockSize: number;
  /** The scales of a range of blocks, as a vector. */
  readScales(blocks: Rows, job?: Job): Promise<Tensor>;
  /** The value of each of the 16 codes. */
  readCodebook(job?: Job): Tensor | Promise<Tensor>;
}

const greatestCommonDivisor = (a: number, b: number): number => (b === 0 ? a : greatestCommonDivisor(b, a % b));

export function checkBlockSize(size: unknown): number {
  return isSize(size) && size <= MAX_BLOCK_SIZE
    ? size
    : refuseFile(`its block size is not from 1 to ${MAX_BLOCK_SIZE}`);
}

/** The caller checks that there are bytes and scales for all of `shape`. */
export function readingFlatBlocks(weight: FlatBlocks): DenseForm {
  const { bytes, shape, blockSize } = weight;
  // Blocks are cut into runs that no row ends within. Each element of a vector is a row.
  const run = greatestCommonDivisor(blockSize, shape.length > 1 ? (shape.at(-1) as number) : 1);
  return readingBy(async (rows, job) => {
    const [first, end] = elementsOfRows(shape, rows);
    const firstByte = Math.floor(first / 2);
    const [data, scales, codebook] = await Promise.all([
      bytes.read(firstByte, Math.ceil(end / 2) - firstByte, job),
      weight.readScales([Math.floor(first / blockSize), Math.ceil(end / blockSize)], job),
      weight.readCodebook(job),
    ]);
    const skipped = first % 2;
    const nibbles = { data, dtype: 'uint4', bitOrder: 'msb', shape: [2 * data.length] } as const;
    const codes = 2 * data.length === end - first ? nibbles : slice(nibbles, [[skipped, skipped + end - first]]);

    const repeated = take({ ...scales, shape: [...scales.shape, 1] }, new Int32Array(blockSize / run), { axis: 1 });
    const firstRun = (first % blockSize) / run;
    const scale = slice({ data: repeated.data, dtype: scales.dtype }, [[firstRun, firstRun + (end - first) / run]]);
    const sizes = shapeOfRows(shape, rows);
    return {
      ...codes,
      shape: sizes,
      scale: { ...scale, shape: withWidth(sizes, (sizes.at(-1) as number) / run) },
      codebook,
      axis: shape.length - 1,
      blockSize: run,
    };
  });
}
