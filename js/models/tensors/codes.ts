// Reads some rows of a tensor in the form that they are stored in, with their parameters.
import {
  concat,
  densify,
  dequantize,
  type GgmlTensor,
  type Quantized,
  type SparseTensor,
  slice,
  type Tensor,
  TensorError,
  take,
} from '../../api.js';
import type { Job } from '../io/job.js';
import { mapConcurrently } from '../io/lanes.js';
import { readBlocks } from './blocks.js';
import { checkExpansion } from './limits.js';
import { type BlocksForm, byteLengthOf, type ElementForm, type Listing, type SparseForm } from './listing.js';
import { allRows, bandsOf, placesIn, type Rows, type Selection } from './rows.js';
import { hasOneGroup, readQuantization } from './scaling.js';
import { countOf, readRows } from './stored-array.js';

export const MOST_BANDS_AT_ONCE = 64;

export type Codes = Tensor | Quantized;
export type Sparse = SparseTensor<Tensor>;

export type Stored = Codes | Sparse | GgmlTensor;

const scaleOf = (sparse: Sparse) => (sparse.scale ?? (sparse.values as Partial<Quantized>).scale) as Tensor | undefined;

export const isScaled = (sparse: Sparse): boolean => scaleOf(sparse) !== undefined;

async function readSparseRows(listing: Listing<SparseForm>, rows: Rows, job: Job, perRow: boolean): Promise<Sparse> {
  const { sparse: around, firstRow } = await listing.storage.read(rows, job);
  const isExact = allRows(around.shape)[1] === rows[1] - rows[0];
  const sparse = isExact ? around : (slice(around, [[rows[0] - firstRow, rows[1] - firstRow]]) as Sparse);
  return withScale(sparse, listing, rows, job, perRow);
}

async function withScale(
  given: Sparse,
  { storage, scaling }: SparseForm,
  rows: Rows,
  job: Job,
  perRow = false,
): Promise<Sparse> {
  if (!scaling || storage.givesParameters) return given;
  // Absent elements are the number 0, and a fill would be taken for a code.
  const { fill: _, ...sparse } = given;
  const quantization = await readQuantization(scaling, rows, job, perRow);
  return hasOneGroup(scaling)
    ? { ...sparse, values: { ...sparse.values, ...quantization } }
    : { ...sparse, ...quantization };
}

/** With `perRow`, no two rows of the result share a block, so that it can be joined to any other. */
export async function readBand(
  listing: Listing<ElementForm | BlocksForm>,
  rows: Rows,
  job: Job,
  perRow = false,
): Promise<Stored> {
  if (listing.form === 'blocks') return readBlocks(listing, rows, job);
  if (listing.form === 'sparse') return readSparseRows(listing, rows, job, perRow);
  const { storage, scaling } = listing;
  const [codes, quantization] = await Promise.all([
    'bytes' in storage ? readRows(storage, rows, job) : storage.read(rows, job),
    scaling && readQuantization(scaling, rows, job, perRow),
  ]);
  return { ...codes, ...quantization };
}

/** An empty read shows that external data is there, before memory is set aside for it. */
export async function checkReadable(listing: Listing<ElementForm | BlocksForm>, job: Job): Promise<void> {
  await Promise.all([listing.values.read(0, 0, job), 'check' in listing && listing.check?.()]);
}

export async function readStored(
  listing: Listing<ElementForm | BlocksForm>,
  { runs, rows, indices = [] }: Selection,
  job: Job,
): Promise<Stored> {
  await checkReadable(listing, job);
  if (rows || indices.length === 0) return readBand(listing, rows ?? [0, 0], job);
  if (listing.form === 'sparse' && listing.storage.isWhole) {
    const { sparse } = await listing.storage.read([0, 0], job);
    return take(await withScale(sparse, listing, allRows(listing.shape), job), indices);
  }
  const bands = bandsOf(runs, Number.POSITIVE_INFINITY);
  const read = await mapConcurrently(bands, MOST_BANDS_AT_ONCE, (band) => readBand(listing, band.rows, job, true));
  return take(concat(read), placesIn(bands, indices.length));
}

/** A quantized one becomes numbers, which are float64 where its scale is. */
export function withSparseNumbers(sparse: Sparse): Sparse {
  const scale = scaleOf(sparse);
  return scale ? (dequantize(sparse, { dtype: scale.dtype === 'float64' ? 'float64' : 'float32' }) as Sparse) : sparse;
}

/** Gives numbers where no codes can stand for the same, as when the groups follow the entries. */
export function denseCodesOf(sparse: Sparse): Codes {
  try {
    return densify(sparse) as Codes;
  } catch (error) {
    if (!(error instanceof TensorError && error.code === 'ARGUMENT')) throw error;
    return densify(withSparseNumbers(sparse)) as Tensor;
  }
}

export async function readCodes(listing: Listing<ElementForm>, selection: Selection, job: Job): Promise<Codes> {
  if (listing.form !== 'sparse') return readStored(listing, selection, job) as Promise<Codes>;
  checkExpansion(countOf(selection.shape), byteLengthOf(listing));
  return denseCodesOf((await readStored(listing, selection, job)) as Sparse);
}
