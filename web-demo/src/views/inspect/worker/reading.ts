// Reads slices, keeping the last.
import { unpack } from 'tensorbits';
import type { ModelTensor, Writable } from 'tensorbits/models';
import { tensorOf } from '../../../model/worker/open.js';
import { countOf } from '../../../numeric.js';
import { formatCount } from '../../../text/format.js';
import type { ReportProgress } from '../../../workers/protocol.js';
import { type Cut, matrixShapeOf } from '../slicing.js';
import type { Matrix, Picture, SliceAddress, Values } from '../types.js';
import { pictureOf } from './statistics.js';

const MOST_ELEMENTS_READ = 2 ** 28;
const WIDER_THAN_FLOAT32 = /^(u?int(2[5-9]|[3-6]\d)|float64)$/;

interface Rows {
  floats: Float32Array;
  exact: Values;
}

let lastRows: (Rows & { key: string }) | undefined;

/** The stored values, where they are the tensor's numbers and float32 would round them. */
async function wideValues(tensor: ModelTensor, rows: Cut['rows']): Promise<Values | undefined> {
  if (!WIDER_THAN_FLOAT32.test(tensor.stored.dtype)) return undefined;
  const stored = await tensor.read({ rows });
  if ('scale' in stored || !WIDER_THAN_FLOAT32.test(stored.dtype)) return undefined;
  return (stored.bitOrder ? unpack(stored) : stored).data as Values;
}

/** The writer would round a sparse tensor to float32, so one of wider numbers is made dense first. */
export async function unrounded(tensor: ModelTensor): Promise<Writable> {
  const isAtRisk = WIDER_THAN_FLOAT32.test(tensor.stored.dtype) && (await tensor.readSparse());
  const data = isAtRisk && (await wideValues(tensor, undefined));
  return data ? { data, shape: tensor.shape } : tensor;
}

async function rowsAt(address: SliceAddress, report?: ReportProgress): Promise<Rows> {
  const { rows } = address.cut;
  const key = [address.source.id, address.index, rows].join();
  if (lastRows?.key === key) return lastRows;
  const tensor = await tensorOf(address.source, address.index, report);
  const count = countOf(rows ? [rows[1] - rows[0], ...tensor.shape.slice(1)] : tensor.shape);
  if (count === 0) throw new Error('it has no elements.');
  if (count > MOST_ELEMENTS_READ) {
    throw new Error(
      `one row of its first axis has ${formatCount(count)} elements, too many to hold. It can still be downloaded.`,
    );
  }
  lastRows = undefined;
  const floats = (await tensor.readFloat32({ rows })).data;
  lastRows = { key, floats, exact: (await wideValues(tensor, rows)) ?? floats };
  return lastRows;
}

export async function matrixAt(address: SliceAddress, report?: ReportProgress): Promise<Matrix> {
  const { elements = [], shape } = address.cut;
  return { data: (await rowsAt(address, report)).floats.subarray(...elements), shape: matrixShapeOf(shape) };
}

export async function pictureAt(address: SliceAddress, report: ReportProgress): Promise<Picture> {
  const { elements, shape } = address.cut;
  const { exact } = await rowsAt(address, report);
  // A message would carry the whole buffer of a subarray.
  return pictureOf(elements ? exact.slice(...elements) : exact, matrixShapeOf(shape));
}
