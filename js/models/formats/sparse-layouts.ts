// The sparse layouts of SciPy and PyTorch. Their entries may be out of order, and repeated ones are added.
import {
  cast,
  concat,
  flatten,
  fromCoo,
  fromCsc,
  fromCsr,
  type IntArray,
  type PackedDType,
  pack,
  type Tensor,
  TensorError,
  take,
  tensor,
  unpack,
} from '../../api.js';
import { allocate, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { plus } from '../tensors/arithmetic.js';
import type { SparseRows, SparseStorage } from '../tensors/listing.js';
import type { Rows } from '../tensors/rows.js';
import { readRows, type StoredArray } from '../tensors/stored-array.js';
import { wholeStorage } from '../tensors/whole-storage.js';

interface CompressedMatrix {
  readonly shape: number[];
  readonly data: StoredArray;
  readonly indptr: StoredArray;
  readonly indices: StoredArray;
}

/** Where the coordinates of one axis are. */
type Coordinates = readonly [array: StoredArray, rows?: Rows];

type Sparse = SparseRows['sparse'];

/** Adds repeated entries as SciPy does, where a sum of integers wraps around. */
function summed(values: Tensor, build: (entries: { values: Tensor; duplicates: 'sum' }) => Sparse): Sparse {
  const { dtype } = values;
  try {
    return build({ values, duplicates: 'sum' });
  } catch (error) {
    if (!(error instanceof TensorError && error.code === 'VALUE' && /int(8|16|32)/.test(dtype))) throw error;
    const wide = build({ values: cast(values, 'int64'), duplicates: 'sum' });
    return { ...wide, values: unpack(pack(wide.values, dtype as PackedDType, { overflow: 'wrap' })) };
  }
}

const readIndices = async (array: StoredArray, rows?: Rows, job?: Job): Promise<IntArray> =>
  (await readRows(array, rows, job)).data as IntArray;

export const readNumbers = async (array: StoredArray, rows?: Rows, job?: Job): Promise<Float64Array> =>
  cast(await readRows(array, rows, job), 'float64').data;

export function fromCoordinates(shape: number[], coordinates: IntArray[], values: Tensor): Sparse {
  return summed(values, (entries) => fromCoo({ shape, coordinates, ...entries }));
}

export function coo(shape: number[], data: StoredArray, axes: readonly Coordinates[]): SparseStorage {
  return wholeStorage(shape, async (job) => {
    const coordinates = await Promise.all(axes.map(([array, rows]) => readIndices(array, rows, job)));
    return fromCoordinates(shape, coordinates, await readRows(data, undefined, job));
  });
}

/** The entries that some adjacent pointers span, and those pointers counted from the first. */
function rebase(pointers: Tensor): [entries: Rows, pointers: IntArray] {
  const [first, end] = [Number(pointers.data[0]), Number(pointers.data.at(-1))];
  return [[first, end], (first === 0 ? pointers : cast(plus(pointers, -first), pointers.dtype)).data as IntArray];
}

/** Reads the entries of some of the `count` rows or columns that `indptr` divides. */
function compressed({ data, indptr, indices }: CompressedMatrix, count: number) {
  const entries = data.shape[0] as number;
  if (indptr.shape[0] !== count + 1 || indices.shape[0] !== entries)
    refuseFile(
      `the sparse matrix has ${indptr.shape} pointers and ${indices.shape} indices; expected ${count + 1} and ${entries}`,
    );
  return async ([begin, end]: Rows, job?: Job): Promise<[pointers: IntArray, indices: IntArray, values: Tensor]> => {
    const [span, pointers] = rebase(await readRows(indptr, [begin, end + 1], job));
    if (span[0] < 0 || span[1] < span[0] || span[1] > entries || (begin === 0 && span[0] !== 0))
      refuseFile(`its indptr runs from ${span[0]} to ${span[1]}; expected it to rise from 0 to at most ${entries}`);
    const [minor, values] = await Promise.all([readIndices(indices, span, job), readRows(data, span, job)]);
    return [pointers, minor, flatten(values)];
  };
}

export function csc(matrix: CompressedMatrix): SparseStorage {
  const { shape } = matrix;
  const columns = shape[1] as number;
  const readColumns = compressed(matrix, columns);
  return wholeStorage(shape, async (job) => {
    const [columnPointers, rowIndices, values] = await readColumns([0, columns], job);
    return summed(values, (entries) => fromCsc({ shape, columnPointers, rowIndices, ...entries }));
  });
}

/** A vector is stored as a matrix of one row. */
function csrVector(matrix: CompressedMatrix): SparseStorage {
  const readRow = compressed(matrix, 1);
  return wholeStorage(matrix.shape, async (job) => {
    const [, indices, values] = await readRow([0, 1], job);
    return fromCoordinates(matrix.shape, [indices], values);
  });
}

/** In bsr, each entry of `data` is a block. */
export function csr(matrix: CompressedMatrix): SparseStorage {
  if (matrix.shape.length === 1) return csrVector(matrix);
  const [rows, columns] = matrix.shape as [number, number];
  const blockShape = matrix.data.shape.length > 1 ? matrix.data.shape.slice(1) : undefined;
  const height = blockShape?.[0] ?? 1;
  if (rows % height !== 0) refuseFile(`the sparse matrix has ${rows} rows; expected whole blocks of ${height}`);
  const readBlockRows = compressed(matrix, rows / height);
  return {
    async read([begin, end], job) {
      const [first, last] = [Math.floor(begin / height), Math.ceil(end / height)];
      const [rowPointers, columnIndices, values] = await readBlockRows([first, last], job);
      const shape = [(last - first) * height, columns];
      const sparse = summed(values, (entries) =>
        fromCsr({ shape, rowPointers, columnIndices, blockShape, ...entries }),
      );
      return { sparse, firstRow: first * height };
    },
  };
}

/** `data[k][j]` belongs at row `j - offsets[k]`, column `j`. What falls outside the matrix is padding. */
export function dia(shape: number[], data: StoredArray, offsets: StoredArray): SparseStorage {
  const [rows, columns] = shape as [number, number];
  const [count, width] = data.shape as [number, number];
  if (offsets.shape[0] !== count) refuseFile(`the sparse matrix has ${offsets.shape} offsets; expected ${count}`);
  return wholeStorage(shape, async (job) => {
    const [shifts, diagonals] = await Promise.all([
      readNumbers(offsets, undefined, job),
      readRows(data, undefined, job),
    ]);
    // The places in `data` that lie within the matrix: a range of columns for each diagonal.
    const spans = Array.from(shifts, (shift): Rows => {
      const begin = Math.min(Math.max(shift, 0), width);
      return [begin, Math.max(begin, Math.min(width, columns, rows + shift))];
    });
    const allColumns = allocate<Float64Array>(Float64Array, count > 0 ? width : 0).map((_, j) => j);
    const joined = (addendOf: (k: number) => number): IntArray =>
      cast(
        concat([
          new Float64Array(),
          ...spans.map((span, k) => plus(tensor(allColumns.subarray(...span)), addendOf(k))),
        ]),
        'int64',
      ).data;
    const coordinates = [joined((k) => -(shifts[k] as number)), joined(() => 0)];
    return fromCoo({
      shape,
      coordinates,
      values: take(
        flatten(diagonals),
        joined((k) => k * width),
      ),
    });
  });
}
