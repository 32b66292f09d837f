// GPTQ and AWQ store [inputs, outputs], so the rows of a weight are columns in the file.

import { dequantize, type Quantized, slice, type Tensor, transpose } from '../../api.js';
import { type Job, startJob } from '../io/job.js';
import type { Rows } from '../tensors/rows.js';
import { readRows } from '../tensors/stored-array.js';
import { arrayOf, matrixShapeOf } from './companions.js';
import type { Entry } from './entries.js';
import type { Grouping } from './groups.js';
import type { Weight } from './scheme.js';

/** A read costs a request for each stored row, however few columns it has, so this much is read at once. */
const SLAB_BYTES = 2 ** 24;
/** A slab is turned and decoded a little at a time, to stay in the cache. */
const CACHED_ELEMENTS = 2 ** 19;
const NEAR_ROWS = 64;
/** Reads that start together are merged and overlap. */
const READS_AT_ONCE = 2 ** 12;

/** Gives the same memory each time that it is asked for the same slot. */
export type Scratch = (slot: number, bytes: number) => Uint8Array;

export const wordsIn = ({ buffer, byteOffset, length }: Uint8Array): Int32Array =>
  new Int32Array(buffer, byteOffset, length / 4);

function scratchOf(job: Job): Scratch {
  const slots: Uint8Array[] = [];
  return (slot, bytes) => {
    if ((slots[slot]?.length ?? -1) < bytes) slots[slot] = job.allocate(bytes);
    return (slots[slot] as Uint8Array).subarray(0, bytes);
  };
}

export async function readColumns(matrix: Entry, [begin, end]: Rows, job: Job = startJob()): Promise<Tensor> {
  const [height, width] = matrixShapeOf(matrix);
  const array = arrayOf(matrix);
  if (end - begin === width) return readRows(array, undefined, job);
  const size = (matrix.type.bits as number) / 8;
  const length = (end - begin) * size;
  const data = job.allocate(height * length);
  async function readRow(row: number): Promise<void> {
    data.set(await matrix.values.read((row * width + begin) * size, length, job), row * length);
  }
  for (let top = 0; top < height && length > 0; top += READS_AT_ONCE) {
    await Promise.all(Array.from({ length: Math.min(READS_AT_ONCE, height - top) }, (_, i) => readRow(top + i)));
  }
  return readRows({ ...array, shape: [height, end - begin], bytes: { size: data.length, read: async () => data } });
}

export interface TransposedLayer {
  readonly codes: Entry;
  readonly scales: Entry;
  readonly shape: [outputs: number, inputs: number];
  /** How many outputs share a column of `codes`. */
  readonly outputsPerColumn: number;
  /** Makes rows of codes from columns of words. It may use the scratch slots from 1. */
  turn(words: Tensor, scratch: Scratch): Tensor;
  /** As `[rows, groups]`. */
  readZeroPoints(rows: Rows, job?: Job): Promise<Tensor>;
  readGrouping(job?: Job): Grouping | Promise<Grouping>;
}

/** Reads `rows`, and resolves to a function that gives any slice of them, valid until it is called again. */
async function readSlab(layer: TransposedLayer, rows: Rows, job = startJob()): Promise<(slice: Rows) => Quantized> {
  const { outputsPerColumn: step } = layer;
  const firstColumn = Math.floor(rows[0] / step);
  const [words, scales, zeroPoints, grouping] = await Promise.all([
    readColumns(layer.codes, [firstColumn, Math.ceil(rows[1] / step)], job),
    readColumns(layer.scales, rows, job).then((columns) => transpose(columns)),
    layer.readZeroPoints(rows, job),
    layer.readGrouping(job),
  ]);
  const scratch = scratchOf(job);
  return ([begin, end]) => {
    const [left, right] = [Math.floor(begin / step), Math.ceil(end / step)];
    const out = wordsIn(scratch(0, 4 * (words.shape[0] as number) * (right - left)));
    const codes = layer.turn(slice(words, [null, [left - firstColumn, right - firstColumn]], { out }), scratch);
    const ofSlice = (parameter: Tensor): Tensor => slice(parameter, [[begin - rows[0], end - rows[0]]]);
    return {
      ...(codes.shape[0] === end - begin ? codes : slice(codes, [[begin - left * step, end - left * step]])),
      scale: ofSlice(scales),
      zeroPoint: ofSlice(zeroPoints),
      axis: 1,
      ...grouping,
    };
  };
}

export function transposedWeight(layer: TransposedLayer, encoding: string): Weight {
  const { shape, codes } = layer;
  const [outputs, inputs] = shape;
  // Zero points of every width start on a word at multiples of 32 outputs.
  const heightFor = (rows: number): number => 32 * Math.max(Math.floor(rows / 32), 1);
  const cachedRows = heightFor(CACHED_ELEMENTS / inputs);
  async function decode(rows: Rows, out: Float32Array, job: Job): Promise<void> {
    const sliceOf = await readSlab(layer, rows, job);
    for (let top = rows[0]; top < rows[1]; top += cachedRows) {
      const bottom = Math.min(top + cachedRows, rows[1]);
      dequantize(sliceOf([top, bottom]), { out: out.subarray((top - rows[0]) * inputs, (bottom - rows[0]) * inputs) });
    }
  }
  const read = async (rows: Rows, job?: Job): Promise<Quantized> => (await readSlab(layer, rows, job))(rows);
  const chunkRows = heightFor((SLAB_BYTES * outputs) / codes.values.size);
  return {
    shape,
    encoding,
    form: 'quantized',
    storage: { read, decode, chunkRows, nearRows: NEAR_ROWS },
    isRowMajor: false,
  };
}
