// What a format's reader says of one tensor: where it lies, what it needs, and its form or why it has no numbers.
import { type GgmlType, type Quantized, type SparseTensor, type Tensor, TensorError } from '../../api.js';
import { isFileRefusal, refuseFile } from '../io/errors.js';
import type { Job, Region } from '../io/region.js';
import type { StoredTypes } from './metadata-types.js';
import type { Rows } from './rows.js';
import type { Scaling } from './scaling.js';
import type { StoredArray } from './stored-array.js';

/** Gives rows that have to be rearranged or computed first. Several calls may run at once. */
export interface RowReader {
  read(rows: Rows, job?: Job): Promise<Tensor | Quantized>;
  /** A faster way to the numbers of `rows`, which is never empty. */
  decode?(rows: Rows, out: Float32Array, job: Job): Promise<void>;
  /** Long reads are cut at multiples of this. By default it is about a million elements' worth. */
  readonly chunkRows?: number | undefined;
  /** Rows this close together cost less to read as one range. */
  readonly nearRows?: number | undefined;
}

export type DenseStorage = StoredArray | RowReader;

export interface SparseRows {
  readonly sparse: SparseTensor<Tensor> & { shape: number[] };
  readonly firstRow: number;
}

export interface SparseStorage {
  /** Reads rows that include `rows`. */
  read(rows: Rows, job?: Job): Promise<SparseRows>;
  /** Whether those are always all of them. */
  readonly isWhole?: boolean;
  /** Whether they come with the form's `scaling` in place. */
  readonly givesParameters?: boolean;
}

interface Elements<Storage> {
  readonly storage: Storage;
  /** A quantized tensor has none where its storage gives the parameters along with the codes. */
  readonly scaling?: Scaling | undefined;
  /** Refuses the tensor for what only its data can show. */
  check?(): Promise<void>;
}

export interface DenseForm extends Elements<DenseStorage> {
  readonly form: 'plain' | 'quantized';
  /** The dtype that the file has the codes in, where its storage gives a byte for each. */
  readonly packedAs?: 'uint4';
  /** The whole tensor exactly as it was given to this library's writer. */
  original?(job: Job): Promise<Tensor | Quantized>;
}

export interface SparseForm extends Elements<SparseStorage> {
  readonly form: 'sparse';
}

/** The listing's `values` are the blocks. */
export interface BlocksForm {
  readonly form: 'blocks';
  readonly ggmlType: GgmlType;
}

/** It leaves the rest of the model usable. */
export interface Refusal {
  readonly form: 'refused';
  readonly reason: string;
  /** What shows that it holds codes of a scheme that is not decoded. */
  readonly sign?: string | undefined;
  /** What `read` gives all the same. */
  readonly codes?: ElementForm | undefined;
}

export type ElementForm = DenseForm | SparseForm;
export type Form = ElementForm | BlocksForm | Refusal;

export interface Label {
  readonly name: string;
  /** The weight's own. */
  readonly shape: readonly number[];
  readonly encoding: string;
  /** The file's view, where `encoding` and `shape` are not it. */
  readonly stored?: { readonly dtype: string; readonly shape: readonly number[] } | undefined;
  readonly values: Region;
  /** False where a row of `shape` is not a run of `values`, although the shapes suggest it. */
  readonly isRowMajor?: boolean | undefined;
  /** Present where the file keeps it sparse. */
  readonly indexBytes?: number | undefined;
  /** The `values` of the companions that it means nothing without. By default, those of its `scaling`. */
  readonly needs?: readonly Region[] | undefined;
  /** Whether its scale is applied in float64. Other formats than this library's may store one so, but use float32. */
  readonly scalesInFloat64?: boolean | undefined;
  /** What the weight is called where it is not quantized, if that differs. */
  readonly plainName?: string | undefined;
  /** For the weight of a product in ONNX: the axis that is summed over, which differs between its operators. */
  readonly summedAxis?: number | undefined;
  /** In a GGUF file: the types of its metadata. */
  readonly metadataTypes?: StoredTypes | undefined;
}

export type Listing<Of extends Form = Form> = Label & Of;

export interface Contents {
  readonly listings: Listing[];
  readonly metadata: Record<string, unknown>;
}

export const denseForm = (storage: DenseStorage, scaling?: Scaling): DenseForm => ({
  form: scaling ? 'quantized' : 'plain',
  storage,
  scaling,
});

export const sparseForm = (storage: SparseStorage, scaling?: Scaling): SparseForm => ({
  form: 'sparse',
  storage,
  scaling,
});

export const refusal = (reason: string): Refusal => ({ form: 'refused', reason });

export const byteLengthOf = ({ values, indexBytes = 0 }: Label): number => values.size + indexBytes;

export const storedOf = ({ stored, encoding, shape }: Label): NonNullable<Label['stored']> =>
  stored ?? { dtype: encoding, shape };

/** The form that `read` gives codes of, even where their numbers are refused. */
export function elementsOf(form: Form): ElementForm | undefined {
  return form.form === 'refused' ? form.codes : form.form === 'blocks' ? undefined : form;
}

/** The array that a tensor's codes are, where the file has them in row-major order. */
export function storedArrayOf(form: Form): StoredArray | undefined {
  const storage = elementsOf(form)?.storage;
  return storage && 'bytes' in storage ? storage : undefined;
}

/** Whether `readFloat32` gives the stored values as they are. */
export const isUnscaled = (form: Form): boolean => form.form === 'plain' || (form.form === 'sparse' && !form.scaling);

export function withNumbers(listing: Listing): Listing<Exclude<Form, Refusal>> {
  return listing.form === 'refused' ? refuseFile(listing.reason) : listing;
}

/** The `values` of all the companions that were found for it. */
export function needsOf(listing: Listing): Region[] {
  const { scale, zeroPoint, offset, groupIndex } = elementsOf(listing)?.scaling ?? {};
  const arrays = [scale, zeroPoint, offset, groupIndex].filter((array) => typeof array === 'object');
  return [...new Set(listing.needs ?? arrays.map(({ bytes }) => bytes))];
}

/** The `values` that went into the numbers of any of these. */
export function appliedAmong(listings: readonly Listing[]): Set<Region> {
  return new Set(listings.filter(({ form }) => form !== 'refused').flatMap(needsOf));
}

/** The same tensor without its numbers. `read` still gives its codes, if it did. */
export function refused(listing: Listing, reason: string, sign?: string): Listing<Refusal> {
  const { name, shape, encoding, stored, values, isRowMajor, indexBytes, needs, plainName, metadataTypes } = listing;
  const label = { name, shape, encoding, stored, values, isRowMajor, indexBytes, needs, plainName, metadataTypes };
  return { ...label, form: 'refused', reason, sign, codes: elementsOf(listing) };
}

/** Keeps `readFloat32` from passing codes off as numbers. `sign` says what shows that they are quantized. */
export function undecoded(listing: Listing, sign: string): Listing<Refusal> {
  const reason = `it holds codes of a scheme that is not decoded (${sign}); readBytes() gives them as stored`;
  const encoding = `${listing.encoding}, not decoded (${sign})`;
  return { ...refused(listing, reason, sign), stored: storedOf(listing), encoding };
}

/** Keeps a fault of the file for later. A limit that was passed still ends the opening. */
export async function orFault<Result>(run: () => Result | Promise<Result>): Promise<Result | TensorError> {
  try {
    return await run();
  } catch (error) {
    if (isFileRefusal(error)) return error;
    throw error;
  }
}

/** A fault of the file refuses only this tensor. */
export async function orRefusal<Of extends Form>(describe: () => Of | Promise<Of>): Promise<Of | Refusal> {
  const form = await orFault(describe);
  return form instanceof TensorError ? refusal(form.message) : form;
}
