// PyTorch's sparse values have the shape [...batch, entries, ...block, ...dense], where all but `entries` may be absent.
import {
  cast,
  concat,
  flatten,
  fromCsr,
  type IntArray,
  reshape,
  slice,
  type Tensor,
  take,
  toCoo,
} from '../../../api.js';
import { allocate, refuseFile } from '../../io/errors.js';
import type { Job } from '../../io/job.js';
import { checkLimit } from '../../io/limits.js';
import { checkExpansion } from '../../tensors/limits.js';
import type { SparseStorage } from '../../tensors/listing.js';
import { countOf, readRows, type StoredArray } from '../../tensors/stored-array.js';
import { wholeStorage } from '../../tensors/whole-storage.js';
import { csc, csr, fromCoordinates } from '../sparse-layouts.js';

const MAX_MATRICES = 2 ** 16;

/** Coordinates, and the axes of the values along which they vary. */
type Varying = readonly [coordinates: Tensor, axes: number[]];

const zeros = (length: number): Int32Array => allocate<Int32Array>(Int32Array, length);
const counting = (shape: number[]): Tensor => ({ data: zeros(countOf(shape)).map((_, i) => i), dtype: 'int32', shape });

/** The axes of the values from `first` to `end`, each of which is an axis of the tensor too. */
const ownAxes = ({ shape }: StoredArray, first: number, end = shape.length): Varying[] =>
  shape.slice(first, end).map((size, i) => [counting([size]), [first + i]]);

/** Gives each of the values its own coordinate. */
function spread([coordinates, axes]: Varying, shape: readonly number[]): IntArray {
  let grown = reshape(
    coordinates,
    shape.map((size, axis) => (axes.includes(axis) ? size : 1)),
  );
  for (const [axis, size] of shape.entries()) if (!axes.includes(axis)) grown = take(grown, zeros(size), { axis });
  return grown.data as IntArray;
}

function byCoordinates(shape: number[], data: StoredArray, find: (job?: Job) => Promise<Varying[]>): SparseStorage {
  return wholeStorage(shape, async (job) => {
    const coordinates =
      countOf(data.shape) > 0 ? (await find(job)).map((each) => spread(each, data.shape)) : shape.map(() => zeros(0));
    return fromCoordinates(shape, coordinates, flatten(await readRows(data, undefined, job)));
  });
}

/** The row of each entry of a batch of matrices, from their pointers. */
function rowsOfEntries(pointers: Tensor, entries: number): Tensor {
  const matrices = reshape(pointers, [-1, pointers.shape.at(-1) as number]);
  const [count, length] = matrices.shape as [number, number];
  checkLimit(count, MAX_MATRICES, 'the number of matrices in a batch');
  const values = counting([entries]);
  const rowsOf = (_: unknown, i: number): Tensor => {
    const rowPointers = flatten(take(matrices, [i]));
    const { indices } = toCoo(fromCsr({ shape: [length - 1, entries], rowPointers, columnIndices: values, values }));
    return slice(indices, [null, [0, 1]]);
  };
  return concat(Array.from({ length: count }, rowsOf));
}

function compressed(
  layout: string,
  shape: number[],
  data: StoredArray,
  indptr: StoredArray,
  indices: StoredArray,
): SparseStorage {
  const rank = indices.shape.length - 1;
  const [batch, entries = 0] = [shape.slice(0, rank), indices.shape[rank]];
  const block = layout.startsWith('b') ? data.shape.slice(rank + 1, rank + 3) : [];
  const grid = [0, 1].map((i) => (shape[rank + i] as number) / (block[i] ?? 1));
  const major = layout.endsWith('r') ? 0 : 1;
  const expected = [[(grid[major] as number) + 1], [entries], [entries, ...block, ...shape.slice(rank + 2)]];
  const fits = [indptr, indices, data].every(
    (array, i) => `${array.shape}` === `${[...batch, ...(expected[i] as number[])]}`,
  );
  if (!fits || !grid.every(Number.isInteger) || block.length === 1)
    refuseFile('its indices and values do not fit its shape');
  if (shape.length === 2 && layout !== 'bsc') return (major ? csc : csr)({ shape, data, indptr, indices });

  return byCoordinates(shape, data, async (job) => {
    const [pointers, minor] = await Promise.all([readRows(indptr, undefined, job), readRows(indices, undefined, job)]);
    const found = [rowsOfEntries(pointers, entries), minor];
    const axes = [...indices.shape.keys()];
    const matrix = (major ? found.reverse() : found).map((at, i): Varying => {
      if (block.length === 0) return [at, axes];
      checkExpansion(shape[rank + i] as number, data.bytes.size);
      // Unlike take, a cast refuses a negative index.
      const within = take(counting([grid[i] as number, block[i] as number]), cast(flatten(at), 'uint32'));
      return [within, [...axes, rank + 1 + i]];
    });
    return [...ownAxes(data, 0, rank), ...matrix, ...ownAxes(data, rank + 1 + block.length)];
  });
}

/** `indices` are the coordinates of `coo`, or else the pointers and then the indices that they divide. */
export function sparseStorageOf(
  layout: string,
  shape: number[],
  data: StoredArray,
  indices: StoredArray[],
): SparseStorage {
  const [first, second] = indices as [StoredArray, StoredArray?];
  if (!indices.every(({ dtype }) => dtype.startsWith('int'))) refuseFile('its indices are not integers');
  if (second) return compressed(layout, shape, data, first, second);
  const [rank = 0, entries] = first.shape;
  if (first.shape.length !== 2 || rank > shape.length || `${[entries, ...shape.slice(rank)]}` !== `${data.shape}`)
    refuseFile('its indices and values do not fit its shape');
  return byCoordinates(shape, data, async (job) => {
    const readAxis = async (_: unknown, axis: number): Promise<Varying> => [
      await readRows(first, [axis, axis + 1], job),
      [0],
    ];
    return [...(await Promise.all(Array.from({ length: rank }, readAxis))), ...ownAxes(data, 1)];
  });
}
