import { type Quantized, type SparseTensor, type Tensor, TensorError } from '../../api.js';
import { isFileRefusal, refuseFile } from '../io/errors.js';
import type { Job, Region } from '../io/region.js';
import type { StoredTypes } from './metadata-types.js';
import type { Rows } from './rows.js';
import type { Scaling } from './scaling.js';
import { readRows, type StoredArray } from './stored-array.js';

export interface DenseStorage {
  readonly kind: 'dense';
  read(rows: Rows, job?: Job): Promise<Tensor | Quantized>;
  /** Present where `read` does no more than read it. */
  readonly array?: StoredArray;
}

export interface SparsePart {
  readonly sparse: SparseTensor<Tensor> & { shape: number[] };
  readonly firstRow: number;
}

export interface SparseStorage {
  readonly kind: 'sparse';
  /** Reads a part that includes `rows`. If that is the whole, it serves the rest of the call. */
  read(rows: Rows, job?: Job): Promise<SparsePart>;
}

export interface Layout {
  readonly storage: DenseStorage | SparseStorage;
  readonly scaling?: Scaling | undefined;
  /** Refuses the tensor for what only its data can show. */
  check?(): Promise<void>;
  /** The whole tensor exactly as it was given to this library's writer. */
  readonly original?: ((job: Job) => Promise<Tensor | Quantized | SparseTensor<Tensor>>) | undefined;
}

/** Makes the real numbers of a tensor whose codes `dequantize` cannot take as they are. */
export interface Decoder {
  /** `rows` is never empty. Several calls may run at once. */
  decode(rows: Rows, out: Float32Array, job: Job): Promise<void>;
  /** Long reads are cut at multiples of this. By default it is about a million elements' worth. */
  readonly chunkRows?: number | undefined;
  /** Rows this close together cost less to decode as one range. */
  readonly nearRows?: number | undefined;
  /** Whether `rows` counts the elements of the flattened tensor. */
  readonly isFlat?: boolean | undefined;
  /** Whether it only puts the layout's values in order. */
  readonly isPlain?: boolean | undefined;
}

/** What a format's reader says of one tensor. A refusal in it leaves the rest of the model usable. */
export interface Listing {
  readonly name: string;
  /** The weight's own. */
  readonly shape: readonly number[];
  readonly encoding: string;
  /** The file's view, where `encoding` and `shape` are not it. */
  readonly stored?: { readonly dtype: string; readonly shape: readonly number[] } | undefined;
  readonly values: Region;
  /** False where a row of `shape` is not a run of `values`, although the shapes suggest it. */
  readonly isRowMajor?: boolean | undefined;
  /** Present on a sparse tensor. */
  readonly indexBytes?: number | undefined;
  /** What `read` and `readSparse` give. Without it, `read` gives the decoder's numbers. */
  readonly layout?: Layout | TensorError | undefined;
  /** What `readFloat32` gives. Without it, that is the layout's codes, dequantized. */
  readonly decoder?: Decoder | TensorError | undefined;
  /** What shows that it holds codes which are not decoded. */
  readonly sign?: string | undefined;
  /** What the weight is called where it is not quantized, if that differs. */
  readonly plainName?: string | undefined;
  /** The `values` of other tensors that went into this one, besides those of the layout's scaling. */
  readonly parts?: readonly Region[] | undefined;
  /** In a GGUF file: the types of its metadata. */
  readonly metadataTypes?: StoredTypes | undefined;
}

export interface Contents {
  readonly listings: Listing[];
  readonly metadata: Record<string, unknown>;
}

// A class, as there is one for each tensor.
class ArrayStorage implements DenseStorage {
  readonly kind = 'dense';

  constructor(readonly array: StoredArray) {}

  read(rows: Rows, job?: Job): Promise<Tensor> {
    return readRows(this.array, rows, job);
  }
}

export function denseStorage(array: StoredArray): DenseStorage {
  return new ArrayStorage(array);
}

export const byteLengthOf = ({ values, indexBytes = 0 }: Listing): number => values.size + indexBytes;

/** Throws the refusal that stands in its place. */
export function layoutOf({ layout }: Listing): Layout {
  if (layout instanceof TensorError) throw layout;
  return layout ?? refuseFile('it has no stored codes that can be read');
}

/** Whether `readFloat32` gives the stored values as they are. */
export function isPlain({ layout, decoder }: Listing): boolean {
  if (decoder) return !(decoder instanceof TensorError) && decoder.isPlain === true;
  return !(layout instanceof TensorError) && !layout?.scaling;
}

/** Why a tensor has no numbers, if it has none. */
export function refusalOf({ decoder, layout }: Listing): TensorError | undefined {
  const reading = decoder ?? layout;
  return reading instanceof TensorError ? reading : undefined;
}

/** The `values` of the other tensors that went into this one's numbers. */
export function partsOf({ layout, parts = [] }: Listing): Region[] {
  const { scale, zeroPoint, offset } = (layout instanceof TensorError ? undefined : layout?.scaling) ?? {};
  return [...parts, ...[scale, zeroPoint, offset].flatMap((array) => (typeof array === 'object' ? [array.bytes] : []))];
}

/** The `values` that went into the numbers of any of these. */
export function partsAmong(listings: readonly Listing[]): Set<Region> {
  return new Set(listings.filter((listing) => !refusalOf(listing)).flatMap(partsOf));
}

/** A stack weighs more than a listing, and a read throws a new error with its own. */
export function lightened(refusal: TensorError): TensorError {
  refusal.stack = '';
  return refusal;
}

/** Keeps `readFloat32` from passing codes off as numbers. `sign` says what shows that they are quantized. */
export function undecoded(listing: Listing, sign: string): Listing {
  const message = `it holds codes of a scheme that is not decoded (${sign}); readBytes() gives them as stored`;
  return {
    ...listing,
    stored: listing.stored ?? { dtype: listing.encoding, shape: listing.shape },
    encoding: `${listing.encoding}, not decoded (${sign})`,
    sign,
    decoder: lightened(new TensorError('FORMAT', message)),
  };
}

/** Keeps a refusal of the file for later. A limit that was passed still ends the opening. */
export async function orRefusal<Result>(describe: () => Result | Promise<Result>): Promise<Result | TensorError> {
  try {
    return await describe();
  } catch (error) {
    if (isFileRefusal(error)) return lightened(error);
    throw error;
  }
}
