import type { ModelTensor } from 'tensorbits/models';
import type { ReportProgress } from '../../../workers/protocol.js';
import { sliceFrom } from '../slicing.js';

const MAGIC_AND_VERSION = [0x93, ...new TextEncoder().encode('NUMPY'), 1, 0];
const DATA_ALIGNMENT = 64;

function npyHeader(shape: readonly number[]): Blob {
  const description = `{'descr': '<f4', 'fortran_order': False, 'shape': (${shape.map((size) => `${size},`).join(' ')}), }`;
  const prefixLength = MAGIC_AND_VERSION.length + Uint16Array.BYTES_PER_ELEMENT;
  const length = Math.ceil((prefixLength + description.length + 1) / DATA_ALIGNMENT) * DATA_ALIGNMENT - prefixLength;
  return new Blob([Uint8Array.of(...MAGIC_AND_VERSION, length, length >> 8), description.padEnd(length - 1), '\n']);
}

/** The whole tensor as float32. Each slice becomes a Blob at once, which the browser may keep on disk. */
export async function toNpy(tensor: ModelTensor, report: ReportProgress): Promise<Blob> {
  const parts = [npyHeader(tensor.shape)];
  const rowCount = tensor.shape[0] ?? 0;
  let nextRow = 0;
  do {
    const rows = sliceFrom(nextRow, tensor.shape);
    const { data } = await tensor.readFloat32({ rows });
    parts.push(new Blob([data as Float32Array<ArrayBuffer>]));
    nextRow = rows?.[1] ?? rowCount;
    if (rows) report(nextRow / rowCount);
  } while (nextRow < rowCount);
  return new Blob(parts);
}
