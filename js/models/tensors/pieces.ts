// Goes through a model's tensor a few MiB at a time, so that one larger than memory can be written or measured.
import { flatten, slice } from '../../api.js';
import { blamingFile, quote, within } from '../io/errors.js';
import { type Job, startJob } from '../io/job.js';
import { type Codes, denseCodesOf, readCodes, readStored, type Sparse, withSparseNumbers } from './codes.js';
import { makeFloats, readFloats } from './floats.js';
import { checkExpansion } from './limits.js';
import { byteLengthOf, type ElementForm, type Listing, storedArrayOf, withNumbers } from './listing.js';
import { allRows, type Rows, type Selection } from './rows.js';
import { hasOneGroup, scalingOfRow } from './scaling.js';
import { arrayOfRow, countOf, shapeOfRows } from './stored-array.js';

export const PIECE_ELEMENTS = 2 ** 20;
const LONGEST_SPARSE_STRETCH = 2 ** 26;

/** What is read at once: some rows of a tensor, or of a view of it that has shorter ones. */
interface Stretch {
  readonly listing: Listing;
  readonly selection: Selection;
  /** Of a sparse row that is too long to be made dense whole. */
  readonly elements?: Rows;
}

/** The listing as a vector, if any run of its elements can be read. */
function flattened(listing: Listing): Listing {
  const shape = [countOf(listing.shape)];
  if (listing.form === 'blocks') return { ...listing, shape };
  if (listing.form === 'refused' || listing.form === 'sparse') return listing;
  const array = storedArrayOf(listing);
  if (!array || array.rowBytes !== undefined || (listing.scaling && !hasOneGroup(listing.scaling))) return listing;
  return { ...listing, shape, storage: { ...array, shape } };
}

/** One row as a tensor of its own, if it can be read in stretches. */
function rowOf(listing: Listing, row: number): Listing | undefined {
  const array = storedArrayOf(listing);
  if (!array || (listing.form !== 'quantized' && listing.form !== 'plain')) return undefined;
  const scaling = listing.scaling && scalingOfRow(listing.scaling, row);
  if (listing.scaling && !scaling) return undefined;
  return { ...listing, shape: listing.shape.slice(1), storage: arrayOfRow(array, row), scaling };
}

/** Each read may go through all of the entries, so there are no more reads than makes that cheap. */
const sparseStretchLength = (listing: Listing): number =>
  Math.min(LONGEST_SPARSE_STRETCH, Math.max(PIECE_ELEMENTS, byteLengthOf(listing)));

function* rangesOf(count: number, step: number): Generator<Rows> {
  for (let first = 0; first < count; first += step) yield [first, Math.min(count, first + step)];
}

function* stretchesOf(given: Listing): Generator<Stretch> {
  const listing = flattened(given);
  const { shape } = listing;
  const [[, height], width] = [allRows(shape), countOf(shape.slice(1))];
  const stretch = (rows: Rows): Stretch => ({
    listing,
    selection: { shape: shapeOfRows(shape, rows), runs: [{ rows, at: 0 }], rows },
  });
  // A tensor without elements may still be refused.
  if (listing.form === 'refused' || height * width === 0) return yield stretch([0, 0]);
  const storage = listing.form === 'blocks' ? undefined : listing.storage;
  const length =
    listing.form === 'sparse' && (listing.storage.isWhole || width > PIECE_ELEMENTS)
      ? sparseStretchLength(listing)
      : PIECE_ELEMENTS;
  const chunkRows = (storage && 'chunkRows' in storage && storage.chunkRows) || 1;

  for (const rows of rangesOf(height, Math.max(chunkRows, Math.floor(length / width)))) {
    if (width <= length) yield stretch(rows);
    else if (listing.form === 'sparse')
      for (const elements of rangesOf(width, length)) yield { ...stretch(rows), elements };
    else {
      const row = rowOf(listing, rows[0]);
      yield* row ? stretchesOf(row) : [stretch(rows)];
    }
  }
}

/** Pieces would each pass the limit that the whole does not. */
export function checkPieces(listing: Listing): void {
  if (listing.form === 'sparse') checkExpansion(countOf(listing.shape), byteLengthOf(listing));
}

async function* readEach<Result>(
  listing: Listing,
  signal: AbortSignal | undefined,
  read: (stretch: Stretch, job: Job) => Promise<Result>,
): AsyncGenerator<Result> {
  const about = `tensor ${quote(listing.name)}`;
  await within(about, async () => checkPieces(listing));
  // One job keeps a sparse tensor that is read whole from being read again.
  const shared = listing.form === 'sparse' ? startJob(signal) : undefined;
  for (const stretch of stretchesOf(listing)) {
    signal?.throwIfAborted();
    yield await within(about, () => blamingFile(() => read(stretch, shared ?? startJob(signal))));
  }
}

/** Groups do not survive the flattening, so a quantized row is cut as numbers. */
async function readWithinRow({ listing, selection }: Stretch, [first, end]: Rows, job: Job): Promise<Sparse> {
  const row = (await readStored(listing as Listing<ElementForm>, selection, job)) as Sparse;
  return slice(flatten(withSparseNumbers(row)), [[first, end]]) as Sparse;
}

/** All of the numbers. Each piece lasts until the next is asked for. */
export async function* floatPieces(
  listing: Listing,
  signal: AbortSignal | undefined,
  isRemote = false,
  spare?: Float32Array,
): AsyncGenerator<Float32Array> {
  let room = spare;
  const stretches = readEach(listing, signal, async (stretch, job) => {
    const { selection, elements } = stretch;
    const length = elements ? elements[1] - elements[0] : countOf(selection.shape);
    const out = room && room.length >= length ? room.subarray(0, length) : undefined;
    const floats = elements
      ? makeFloats(await readWithinRow(stretch, elements, job), out)
      : await readFloats(stretch.listing, selection, out, job, isRemote);
    if (!out) room = floats;
    return floats;
  });
  for await (const floats of stretches) {
    for (const [first, end] of rangesOf(floats.length, PIECE_ELEMENTS)) {
      signal?.throwIfAborted();
      yield floats.subarray(first, end);
    }
  }
}

/** All of the elements, dense, in their own dtype and with their parameters. */
export function elementPieces(listing: Listing, signal: AbortSignal | undefined): AsyncGenerator<Codes> {
  return readEach(listing, signal, async (stretch, job) =>
    stretch.elements
      ? denseCodesOf(await readWithinRow(stretch, stretch.elements, job))
      : readCodes(withNumbers(stretch.listing) as Listing<ElementForm>, stretch.selection, job),
  );
}
