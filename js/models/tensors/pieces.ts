// Goes through a model's tensor in runs of elements, so that one larger than memory can be written or measured.
import { TensorError } from '../../api.js';
import { checkExpansion } from '../io/limits.js';
import { byteLengthOf, denseStorage, type Listing } from './listing.js';
import { ListedTensor } from './model-tensor.js';
import type { Rows } from './rows.js';
import { hasOneGroup } from './scaling.js';
import { countOf, type StoredArray } from './stored-array.js';
import type { ModelTensor } from './types.js';

const PIECE_ELEMENTS = 2 ** 20;
const LONGEST_SPARSE_PIECE = 2 ** 26;

/** The array that a tensor's codes are, where they lie in order and without gaps. */
export function tightArrayOf({ layout }: Listing): StoredArray | undefined {
  const array = layout instanceof TensorError || layout?.storage.kind !== 'dense' ? undefined : layout.storage.array;
  return array?.rowBytes === undefined && array?.byteOrder !== 'big' ? array : undefined;
}

/** The listing as a vector, if any run of its elements can be read. */
function flattened(listing: Listing): Listing | undefined {
  const { decoder, layout } = listing;
  const shape = [countOf(listing.shape)];
  if (decoder)
    return !(decoder instanceof TensorError) && decoder.isFlat ? { ...listing, shape, layout: undefined } : undefined;
  const array = tightArrayOf(listing);
  if (!array || layout instanceof TensorError || (layout?.scaling && !hasOneGroup(layout.scaling))) return undefined;
  return { ...listing, shape, layout: { ...layout, storage: denseStorage({ ...array, shape }), original: undefined } };
}

/** Each read may go through all of the entries, and where it is not a matrix, through all of the elements. */
function sparsePieceLength(listing: Listing): number {
  const wanted = listing.shape.length === 2 ? 4 * byteLengthOf(listing) : LONGEST_SPARSE_PIECE;
  return Math.min(LONGEST_SPARSE_PIECE, Math.max(PIECE_ELEMENTS, wanted));
}

export class Pieces {
  /** The tensor, flattened if it can be. */
  readonly tensor: ModelTensor;
  /** Runs start and end on multiples of this. */
  readonly unit: number;
  /** The length of run that is read best. */
  readonly length: number;
  readonly #isScalar: boolean;

  constructor(given: Listing) {
    const listing = flattened(given) ?? given;
    const { shape, decoder, indexBytes } = listing;
    // Pieces would each pass the limit that the whole does not.
    if (indexBytes !== undefined) checkExpansion(countOf(shape), byteLengthOf(listing));
    const chunkRows = decoder instanceof TensorError || decoder?.isFlat ? undefined : decoder?.chunkRows;
    this.tensor = new ListedTensor(listing, false);
    this.unit = Math.max(1, countOf(shape.slice(1)));
    this.length =
      indexBytes === undefined ? Math.max(PIECE_ELEMENTS, (chunkRows ?? 0) * this.unit) : sparsePieceLength(listing);
    this.#isScalar = shape.length === 0;
  }

  /** Runs of elements that cover the tensor, cut at multiples of `multiple` too. */
  runs(multiple = 1): Rows[] {
    const count = countOf(this.tensor.shape);
    const unit = (this.unit * multiple) / greatestCommonDivisor(this.unit, multiple);
    const step = Math.ceil(this.length / unit) * unit;
    return Array.from({ length: Math.ceil(count / step) }, (_, i) => [i * step, Math.min(count, (i + 1) * step)]);
  }

  /** The option that reads a run from `tensor`. */
  rowsOf([first, end]: Rows): { rows?: Rows } {
    return this.#isScalar ? {} : { rows: [first / this.unit, end / this.unit] };
  }
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
