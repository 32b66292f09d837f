// Reads a tensor of GGML blocks.
import { dequantizeGgml, type GgmlTensor } from '../../api.js';
import { refuse } from '../../core/refuse.js';
import { GGML_TYPES } from '../../generated/tables.js';
import type { Job } from '../io/job.js';
import { readCodes } from './codes.js';
import { type BlocksForm, denseForm, type Listing } from './listing.js';
import type { Rows, Selection } from './rows.js';
import { countOf } from './stored-array.js';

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

export async function readBlocks(listing: Listing<BlocksForm>, selection: Selection, job: Job): Promise<GgmlTensor> {
  const { name, values, ggmlType } = listing;
  const { blockValues, blockBytes } = GGML_TYPES[ggmlType];
  const rowBytes = (countOf(listing.shape.slice(1)) * blockBytes) / blockValues;
  const { rows } = selection;
  const shape = [listing.shape[0] as number, rowBytes];
  const bytes = { name, shape, encoding: 'uint8', values, ...denseForm({ bytes: values, dtype: 'uint8', shape }) };
  const data = rows
    ? await values.read(rows[0] * rowBytes, (rows[1] - rows[0]) * rowBytes, job)
    : (await readCodes(bytes, selection, job)).data;
  return { ggmlType, shape: selection.shape, data: data as GgmlTensor['data'] };
}
