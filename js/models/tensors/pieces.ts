// Goes through a model's tensor in runs of elements, so that one larger than memory can be written or measured.
import type { Tensor } from '../../api.js';
import { blamingFile, quote, within } from '../io/errors.js';
import { type Job, startJob } from '../io/job.js';
import { readCodes } from './codes.js';
import { readFloats } from './floats.js';
import { checkExpansion } from './limits.js';
import { byteLengthOf, type ElementForm, type Listing, storedArrayOf, withNumbers } from './listing.js';
import type { Rows, Selection } from './rows.js';
import { hasOneGroup } from './scaling.js';
import { countOf, shapeOfRows } from './stored-array.js';

const PIECE_ELEMENTS = 2 ** 20;
const LONGEST_SPARSE_RUN = 2 ** 26;

/** The listing as a vector, if any run of its elements can be read. */
function flattened(listing: Listing): Listing {
  const shape = [countOf(listing.shape)];
  if (listing.form === 'blocks') return { ...listing, shape };
  if (listing.form === 'refused' || listing.form === 'sparse') return listing;
  const array = storedArrayOf(listing);
  if (!array || array.rowBytes !== undefined || (listing.scaling && !hasOneGroup(listing.scaling))) return listing;
  return { ...listing, shape, storage: { ...array, shape } };
}

/** Each read may go through all of the entries, and where it is not a matrix, through all of the elements. */
function sparseRunLength(listing: Listing): number {
  const wanted = listing.shape.length === 2 ? 4 * byteLengthOf(listing) : LONGEST_SPARSE_RUN;
  return Math.min(LONGEST_SPARSE_RUN, Math.max(PIECE_ELEMENTS, wanted));
}

export class Pieces {
  /** Runs start and end on multiples of this. */
  readonly unit: number;
  /** The length of run that is read best. */
  readonly length: number;
  readonly #listing: Listing;
  readonly #isRemote: boolean;

  constructor(given: Listing, isRemote = false) {
    const listing = flattened(given);
    this.#listing = listing;
    this.#isRemote = isRemote;
    this.unit = Math.max(1, countOf(listing.shape.slice(1)));
    if (listing.form === 'sparse') {
      // Runs would each pass the limit that the whole does not.
      checkExpansion(countOf(listing.shape), byteLengthOf(listing));
      this.length = sparseRunLength(listing);
    } else {
      const chunkRows = 'storage' in listing && 'read' in listing.storage ? listing.storage.chunkRows : undefined;
      this.length = Math.max(PIECE_ELEMENTS, (chunkRows ?? 0) * this.unit);
    }
  }

  /** Runs of elements that cover the tensor, cut at multiples of `multiple` too. */
  runs(multiple = 1): Rows[] {
    const count = countOf(this.#listing.shape);
    const unit = (this.unit * multiple) / greatestCommonDivisor(this.unit, multiple);
    const step = Math.ceil(this.length / unit) * unit;
    return Array.from({ length: Math.ceil(count / step) }, (_, i) => [i * step, Math.min(count, (i + 1) * step)]);
  }

  floats(run: Rows, signal?: AbortSignal, out?: Float32Array): Promise<Float32Array> {
    return this.#read(run, signal, (selection, job) => readFloats(this.#listing, selection, out, job, this.#isRemote));
  }

  /** The elements of a plain or sparse tensor, in their own dtype. */
  elements(run: Rows, signal?: AbortSignal): Promise<Tensor> {
    return this.#read(run, signal, (selection, job) =>
      readCodes(withNumbers(this.#listing) as Listing<ElementForm>, selection, job),
    );
  }

  /** All of the numbers. Each piece lasts until the next is asked for. */
  async *all(signal?: AbortSignal): AsyncGenerator<Float32Array> {
    const runs = this.runs();
    let room: Float32Array | undefined;
    // A tensor without elements may still be refused.
    for (const run of runs.length > 0 ? runs : [[0, 0] as const]) {
      const floats = await this.floats(run, signal, room?.subarray(0, run[1] - run[0]));
      room ??= floats;
      for (let at = 0; at < floats.length; at += PIECE_ELEMENTS) {
        yield floats.subarray(at, at + PIECE_ELEMENTS);
        signal?.throwIfAborted();
      }
    }
  }

  #read<Result>(
    [first, end]: Rows,
    signal: AbortSignal | undefined,
    read: (selection: Selection, job: Job) => Promise<Result>,
  ): Promise<Result> {
    const { name, shape } = this.#listing;
    const rows: Rows = [first / this.unit, end / this.unit];
    const selection = { shape: shapeOfRows(shape, rows), runs: [{ rows, at: 0 }], rows };
    return within(`tensor ${quote(name)}`, () => blamingFile(() => read(selection, startJob(signal))));
  }
}

export function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
