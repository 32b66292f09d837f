import { refuseFile } from '../../io/errors.js';
import type { SparseStorage } from '../../tensors/listing.js';
import type { StoredArray } from '../../tensors/stored-array.js';
import { coo, csc, csr } from '../sparse-layouts.js';

/** `indices` are the coordinates of `coo`, or else the pointers and then the indices that they divide. */
export function sparseStorageOf(
  layout: string,
  shape: number[],
  data: StoredArray,
  indices: StoredArray[],
): SparseStorage {
  const [first, second] = indices as [StoredArray, StoredArray];
  if (!indices.every(({ dtype }) => dtype.startsWith('int'))) refuseFile('its indices are not integers');
  if (layout === 'coo') {
    const [rank = 0, count] = first.shape;
    const entries = [count, ...shape.slice(rank)];
    if (first.shape.length !== 2 || rank > shape.length || `${entries}` !== `${data.shape}`)
      refuseFile(`its indices, [${first.shape.join(', ')}], do not fit its values, [${data.shape.join(', ')}]`);
    return coo(
      shape,
      data,
      Array.from({ length: rank }, (_, axis) => [first, [axis, axis + 1]]),
    );
  }
  const ranks = [shape, first.shape, second.shape, data.shape].map(({ length }) => length).join('');
  const matrix = { shape, data, indptr: first, indices: second };
  if (ranks === '2111' && layout === 'csc') return csc(matrix);
  if ((ranks === '2111' && layout === 'csr') || (ranks === '2113' && layout === 'bsr')) return csr(matrix);
  return refuseFile(`its ${layout} layout is not supported in this shape; save it after to_sparse_coo()`);
}
