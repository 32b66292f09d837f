// Reads a tensor's stored codes, dense and with their scales.
import { concat, type Quantized, type Tensor, take } from '../../api.js';
import type { Job } from '../io/job.js';
import { mapConcurrently } from '../io/lanes.js';
import { type Decoder, isPlain, type Layout, type Listing } from './listing.js';
import { allRows, piecesOf, type Rows, type Selection } from './rows.js';
import { readQuantization } from './scaling.js';
import { sparseReader } from './sparse-rows.js';

export const MOST_PIECES_AT_ONCE = 64;

export type Codes = Tensor | Quantized;

/** With `scalePerRow`, no two rows of the result share a block. */
export type ReadCodes = (rows: Rows, job: Job, scalePerRow?: boolean) => Promise<Codes>;

/** Serves the reads of one call. */
export function codesReader(listing: Listing, layout: Layout): ReadCodes {
  const { storage, scaling } = layout;
  const readStored = storage.kind === 'sparse' ? sparseReader(listing, storage, scaling) : storage.read.bind(storage);
  return async (rows, job, scalePerRow) => {
    if (!scaling) return readStored(rows, job);
    // A sparse shape is only a claim until the codes are read, and scales may be repeated for each row of it.
    if (storage.kind === 'sparse')
      return { ...(await readStored(rows, job)), ...(await readQuantization(scaling, rows, job, scalePerRow)) };
    const [stored, quantization] = await Promise.all([
      readStored(rows, job),
      readQuantization(scaling, rows, job, scalePerRow),
    ]);
    return { ...stored, ...quantization };
  };
}

export async function readCodes(
  listing: Listing,
  layout: Layout,
  { shape, runs, rows }: Selection,
  job: Job,
): Promise<Codes> {
  await layout.check?.();
  const isWhole = rows && rows[1] - rows[0] === allRows(listing.shape)[1];
  if (isWhole && layout.original && layout.storage.kind === 'dense') return layout.original(job) as Promise<Codes>;
  const read = codesReader(listing, layout);
  if (rows || runs.length === 0) return read(rows ?? [0, 0], job);

  // Where rows lie across the stored order, each piece is a pass over the file.
  const across = isPlain(listing) ? (listing.decoder as Decoder | undefined) : undefined;
  const pieces = piecesOf(runs, Number.POSITIVE_INFINITY, across?.chunkRows, across?.nearRows);
  const positions = new Uint32Array(shape[0] as number);
  let before = 0;
  for (const {
    rows: [top, bottom],
    runs: taken,
  } of pieces) {
    for (const {
      rows: [begin, end],
      at,
    } of taken) {
      for (let row = begin; row < end; row++) positions[at + row - begin] = before + row - top;
    }
    before += bottom - top;
  }
  const parts = await mapConcurrently(pieces, MOST_PIECES_AT_ONCE, (piece) => read(piece.rows, job, true));
  return take(concat(parts), positions) as Codes;
}
