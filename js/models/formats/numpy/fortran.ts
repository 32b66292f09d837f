// In Fortran order the first axis varies fastest, so a slice of rows is a short run from each column.
import { cast, slice, type Tensor, transpose } from '../../../api.js';
import { allocate } from '../../io/errors.js';
import { type Job, startJob } from '../../io/job.js';
import type { RowReader } from '../../tensors/listing.js';
import type { Rows } from '../../tensors/rows.js';
import { countOf, type StoredArray, shapeOfRows } from '../../tensors/stored-array.js';

/** Runs that lie closer than this are read along with what is between them. */
const SMALLEST_GAP = 2 ** 15;
const BAND_BYTES = 2 ** 22;
const RUNS_AT_ONCE = 2 ** 10;
/** Each piece of a long read may pass over the whole array, so there are few. */
const MAX_PIECES = 4;
const SMALLEST_PIECE = 2 ** 20;

async function readColumns({ bytes, shape }: StoredArray, [begin, end]: Rows, job: Job): Promise<Uint8Array> {
  const columns = countOf(shape.slice(1));
  const stride = bytes.size / columns;
  const width = stride / (shape[0] as number);
  const [skipped, run] = [begin * width, (end - begin) * width];
  if (run === stride) return bytes.read(0, bytes.size, job);

  const runs = allocate<Uint8Array>(Uint8Array, columns * run);
  const readsGaps = stride - run < SMALLEST_GAP;
  const step = readsGaps ? Math.ceil(BAND_BYTES / stride) : RUNS_AT_ONCE;
  for (let first = 0; first < columns && run > 0; first += step) {
    const count = Math.min(step, columns - first);
    const out = runs.subarray(first * run, (first + count) * run);
    if (readsGaps) {
      const data = await bytes.read(first * stride, count * stride, job);
      slice({ data, shape: [count, stride] }, [null, [skipped, skipped + run]], { out });
    } else {
      const readRun = async (i: number): Promise<void> =>
        out.set(await bytes.read((first + i) * stride + skipped, run, job), i * run);
      await Promise.all(Array.from({ length: count }, (_, i) => readRun(i)));
    }
  }
  return runs;
}

/** How to read an array, with no empty axis, whose bytes are in Fortran order. */
export function fortranReader(array: StoredArray): RowReader {
  const { dtype, byteOrder, shape } = array;
  async function read(rows: Rows, job?: Job, out?: Float32Array): Promise<Tensor> {
    // The job's own memory would be held until the last band is read.
    const data = await readColumns(array, rows, startJob(job?.signal));
    return transpose({ data, dtype, byteOrder, shape: shapeOfRows(shape, rows).reverse() }, undefined, { out });
  }
  async function decode(rows: Rows, out: Float32Array, job: Job): Promise<void> {
    if (dtype === 'float32') await read(rows, job, out);
    else cast(await read(rows, job), 'float32', { out });
  }
  const chunkRows = Math.ceil(Math.max((shape[0] as number) / MAX_PIECES, SMALLEST_PIECE / countOf(shape.slice(1))));
  const nearRows = Math.ceil((SMALLEST_GAP * countOf(shape)) / array.bytes.size);
  return { read, decode, chunkRows, nearRows };
}
