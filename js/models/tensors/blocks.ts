// Reads a tensor of GGML blocks.
import { dequantizeGgml, type GgmlTensor } from '../../api.js';
import { refuse } from '../../core/refuse.js';
import { GGML_TYPES } from '../../generated/tables.js';
import type { Job } from '../io/job.js';
import type { BlocksForm, Listing } from './listing.js';
import type { Rows, Selection } from './rows.js';
import { elementsOfRows, shapeOfRows } from './stored-array.js';

/** Makes the numbers of any run of elements. */
export async function decodeBlocks(
  { values, ggmlType }: Listing<BlocksForm>,
  [first, end]: Rows,
  out: Float32Array,
  job: Job,
): Promise<void> {
  const { blockValues, blockBytes } = GGML_TYPES[ggmlType];
  const firstBlock = Math.floor(first / blockValues);
  const blocks = Math.ceil(end / blockValues) - firstBlock;
  const bytes = await values.read(firstBlock * blockBytes, blocks * blockBytes, job);
  if (blocks * blockValues === out.length) return void dequantizeGgml(bytes, ggmlType, { out });
  const skipped = first % blockValues;
  out.set(dequantizeGgml(bytes, ggmlType).data.subarray(skipped, skipped + out.length));
}

/** The rows of a vector are single elements, which may lie within a block. */
export function checkWholeBlocks({ shape, ggmlType }: Listing<BlocksForm>, { rows }: Selection): void {
  const { blockValues } = GGML_TYPES[ggmlType];
  if (shape.length === 1 && !rows?.every((row) => row % blockValues === 0))
    refuse(
      'ARGUMENT',
      `that cuts the blocks of a ${ggmlType} vector; expected rows in ${blockValues}s, or readFloat32()`,
    );
}

export async function readBlocks(
  { values, ggmlType, shape }: Listing<BlocksForm>,
  rows: Rows,
  job: Job,
): Promise<GgmlTensor> {
  const { blockValues, blockBytes } = GGML_TYPES[ggmlType];
  const [start, end] = elementsOfRows(shape, rows).map((at) => (at / blockValues) * blockBytes) as [number, number];
  return {
    ggmlType,
    shape: shapeOfRows(shape, rows),
    data: (await values.read(start, end - start, job)) as GgmlTensor['data'],
  };
}
