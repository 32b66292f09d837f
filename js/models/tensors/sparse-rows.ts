import {
  cast,
  type DataOf,
  type DType,
  densify,
  dequantize,
  fromCsr,
  type Quantization,
  slice,
  type Tensor,
  tensor,
  toCsr,
} from '../../api.js';
import type { Job } from '../io/job.js';
import { checkExpansion } from './limits.js';
import { byteLengthOf, type Listing, type SparseRows, type SparseStorage } from './listing.js';
import { allRows, type Rows } from './rows.js';
import { readQuantization, type Scaling } from './scaling.js';
import { bitsOf, bytesFor, countOf } from './stored-array.js';

type Sparse = SparseRows['sparse'];
type ReadRows = (rows: Rows, job: Job) => Promise<Tensor>;

/** With more elements than this for each stored byte, a matrix is cut before it is densified. */
const THIN = 4;

/** The one code that stands for zero, or undefined where that differs from group to group. */
export function commonZeroPoint(quantization: Quantization | undefined): number | undefined {
  if (!quantization?.zeroPoint) return 0;
  const { data } = cast(quantization.zeroPoint, 'float64');
  return data.every((code) => code === data[0]) ? (data[0] ?? 0) : undefined;
}

/** Room for a dense result, from the job's memory. */
function room<D extends DType>(dtype: D, shape: readonly number[], job: Job): DataOf<D> {
  return tensor(job.allocate(bytesFor(countOf(shape), bitsOf(dtype))), { dtype, shape }).data as DataOf<D>;
}

/** Gives each absent element the zero point of its group. */
function densifyOverGroups(sparse: Sparse, { zeroPoint, axis, blockSize }: Quantization, job: Job): Tensor {
  const { shape, values } = sparse;
  const exact = bitsOf(values.dtype) <= 16 ? 'float32' : 'float64';
  const { data } = densify(
    { ...sparse, values: cast(values, exact), fill: Number.NaN },
    { out: room(exact, shape, job) },
  );
  const zeros = { data: job.allocate(data.length).fill(0), shape };
  const fills = room('float32', shape, job);
  dequantize(zeros, { scale: 1, offset: cast(zeroPoint as Tensor, values.dtype), axis, blockSize, out: fills });
  for (let i = 0; i < data.length; i++) {
    if (Number.isNaN(data[i])) data[i] = fills[i] as number;
  }
  return cast({ data, shape }, values.dtype, { out: room(values.dtype, shape, job) });
}

function rowCutter(matrix: Sparse): (rows: Rows) => SparseRows {
  const { rowPointers, columnIndices, values, shape } = toCsr(matrix);
  return ([begin, end]) => {
    const pointers = (rowPointers as Int32Array).subarray(begin, end + 1);
    const [first, last] = [pointers[0] as number, pointers.at(-1) as number];
    const sparse = fromCsr({
      shape: [end - begin, shape[1] as number],
      rowPointers: pointers.map((pointer) => pointer - first),
      columnIndices: columnIndices.subarray(first, last),
      values: slice(values, [[first, last]]),
    });
    return { sparse: { ...sparse, fill: matrix.fill }, firstRow: begin };
  };
}

/** Reads dense codes for the length of one call. Absent elements get the code that dequantizes to zero. */
export function sparseReader(listing: Listing, storage: SparseStorage, scaling: Scaling | undefined): ReadRows {
  const [, height] = allRows(listing.shape);
  const heightOf = ({ shape }: { readonly shape: readonly number[] }): number => allRows(shape)[1];

  async function densifyPart({ sparse, firstRow }: SparseRows, job: Job): Promise<Tensor> {
    checkExpansion(countOf(sparse.shape), byteLengthOf(listing));
    const rows: Rows = [firstRow, firstRow + heightOf(sparse)];
    const quantization = scaling?.zeroPoint === undefined ? undefined : await readQuantization(scaling, rows, job);
    const fill = sparse.fill ?? commonZeroPoint(quantization);
    if (fill === undefined) return densifyOverGroups(sparse, quantization as Quantization, job);
    return densify({ ...sparse, fill }, { out: room(sparse.values.dtype, sparse.shape, job) });
  }

  const cut = (dense: Tensor, firstRow: number, [begin, end]: Rows): Tensor =>
    end - begin === heightOf(dense) ? dense : slice(dense, [[begin - firstRow, end - firstRow]]);

  const fromPart = async (part: SparseRows, rows: Rows, job: Job): Promise<Tensor> =>
    cut(await densifyPart(part, job), part.firstRow, rows);

  /** The first read shows whether the storage gives parts or only the whole. */
  async function start(first: Rows, job: Job): Promise<ReadRows> {
    const part = await storage.read(first, job);
    if (heightOf(part.sparse) < height)
      return async (rows, piece) => fromPart(rows === first ? part : await storage.read(rows, piece), rows, piece);
    const { shape } = listing;
    if (shape.length === 2 && first[1] - first[0] < height && countOf(shape) > THIN * byteLengthOf(listing)) {
      // The row pointers are memory too.
      checkExpansion(height, byteLengthOf(listing));
      const cutRows = rowCutter(part.sparse);
      return (rows, piece) => fromPart(cutRows(rows), rows, piece);
    }
    const whole = await densifyPart(part, job);
    return async (rows) => cut(whole, 0, rows);
  }

  let started: Promise<ReadRows> | undefined;
  return async (rows, job) => {
    started ??= start(rows, job.lasting ?? job);
    return (await started)(rows, job);
  };
}
