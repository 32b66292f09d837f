// Reads a tensor's stored codes, dense and with their scales.
import { concat, dequantize, type Quantized, type Tensor, type TensorLike, take } from '../../api.js';
import type { Job } from '../io/job.js';
import { mapConcurrently } from '../io/lanes.js';
import type { ElementForm, Listing } from './listing.js';
import { bandsOf, type Rows, type Selection } from './rows.js';
import { readQuantization } from './scaling.js';
import { sparseReader } from './sparse-rows.js';
import { readRows } from './stored-array.js';

export const MOST_BANDS_AT_ONCE = 64;

/** `groupIndex` gives the group of each position of the last axis, in place of `blockSize`. */
export type Codes = Tensor | (Quantized & { groupIndex?: TensorLike | undefined });

export function toFloats(codes: Quantized, out?: Float32Array): Tensor {
  const { data, dtype, shape, bitOrder, rowBytes, ...parameters } = codes;
  return dequantize({ data, dtype, shape, bitOrder, rowBytes }, { ...parameters, out });
}

/** With `scalePerRow`, no two rows of the result share a block. */
export type ReadCodes = (rows: Rows, job: Job, scalePerRow?: boolean) => Promise<Codes>;

/** Serves the reads of one call. */
export function codesReader(listing: Listing<ElementForm>): ReadCodes {
  const { storage, scaling } = listing;
  const readDense = (rows: Rows, job: Job): Promise<Codes> =>
    'bytes' in storage ? readRows(storage, rows, job) : (storage.read(rows, job) as Promise<Codes>);
  const readStored = listing.form === 'sparse' ? sparseReader(listing, listing.storage, scaling) : readDense;
  return async (rows, job, scalePerRow) => {
    if (!scaling) return readStored(rows, job);
    // A sparse shape is only a claim until the codes are read, and scales may be repeated for each row of it.
    if (listing.form === 'sparse')
      return { ...(await readStored(rows, job)), ...(await readQuantization(scaling, rows, job, scalePerRow)) };
    const [stored, quantization] = await Promise.all([
      readStored(rows, job),
      readQuantization(scaling, rows, job, scalePerRow),
    ]);
    return { ...stored, ...quantization };
  };
}

export async function readCodes(
  listing: Listing<ElementForm>,
  { shape, runs, rows }: Selection,
  job: Job,
): Promise<Codes> {
  await listing.check?.();
  const read = codesReader(listing);
  if (rows || runs.length === 0) return read(rows ?? [0, 0], job);

  // Where rows lie across the stored order, each band is a pass over the file.
  const across = listing.form === 'plain' && 'read' in listing.storage ? listing.storage : undefined;
  const bands = bandsOf(runs, Number.POSITIVE_INFINITY, across?.chunkRows, across?.nearRows);
  const positions = new Uint32Array(shape[0] as number);
  let before = 0;
  for (const {
    rows: [top, bottom],
    runs: taken,
  } of bands) {
    for (const {
      rows: [begin, end],
      at,
    } of taken) {
      for (let row = begin; row < end; row++) positions[at + row - begin] = before + row - top;
    }
    before += bottom - top;
  }
  const slices = await mapConcurrently(bands, MOST_BANDS_AT_ONCE, (band) => read(band.rows, job, true));
  const [first] = slices as [Codes];
  return take(
    concat(slices.map((each) => ('groupIndex' in first ? toFloats(each as Quantized) : each))),
    positions,
  ) as Codes;
}
