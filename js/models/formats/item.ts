import { cast, type PackedDType, type SparseTensor, slice, type Tensor } from '../../api.js';
import { refuse } from '../../core/refuse.js';
import { quote, refuseFile } from '../io/errors.js';
import type { StoredTypes } from '../tensors/metadata-types.js';
import { bitsOf, bytesFor, countOf } from '../tensors/stored-array.js';
import type { ArrayForm, Structure } from '../tensors/structure.js';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** An array on its way to a file. Its chunks are fresh, so whoever reads them may keep them. */
export interface ItemArray extends ArrayForm {
  readonly byteLength: number;
  chunks(signal: AbortSignal | undefined): Chunks;
}

/** A tensor on its way to a file. */
export interface Item extends Structure<ItemArray> {
  readonly name: string;
  /** Present with `sparse`. */
  readSparse?(): Promise<SparseTensor>;
  /** Numbers that were decoded from a scheme, whose companions beside them must not be applied again. */
  readonly isDecoded?: boolean | undefined;
  /** Values that stood for themselves in their model, whatever the names beside them suggest. */
  readonly wasPlain?: boolean | undefined;
}

export type WriteFile = (items: readonly Item[], signal: AbortSignal | undefined) => AsyncGenerator<Uint8Array>;

/** How one format is written. */
export interface Writer {
  /** What the format holds, for messages. */
  readonly holds: string;
  canHold(item: Item, isAlone: boolean): boolean;
  /** Refuses the names or the metadata at once. `types` are those of the GGUF file that the tensors come from. */
  prepare(names: readonly string[], metadata: Record<string, unknown>, types: StoredTypes | undefined): WriteFile;
}

/** Whether it is one array of numbers, with nothing more to say of it. */
export function isPlainItem({ values, scale, sparse, undecoded }: Item): boolean {
  return !values.bitOrder && !scale && !sparse && undecoded === undefined;
}

export function describeItem({ values: { dtype, bitOrder }, scale, sparse }: Item): string {
  return [sparse && 'sparse', scale ? 'quantized' : bitOrder && 'packed', dtype].filter(Boolean).join(' ');
}

/** The chunks of an array, which must be as long as the header has said. */
export async function* chunksOf(array: ItemArray, signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
  let length = 0;
  for await (const chunk of array.chunks(signal)) {
    length += chunk.length;
    yield chunk;
  }
  if (length !== array.byteLength) refuseFile(`a tensor gave ${length} bytes; expected ${array.byteLength}`);
}

export const bytesIn = ({ data }: Tensor): Uint8Array => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

export const CHUNK_BYTES = 2 ** 22;

export function itemArrayOver(
  data: Pick<ArrayBufferView, 'buffer' | 'byteOffset'>,
  byteLength: number,
  form: ArrayForm,
): ItemArray {
  const { buffer, byteOffset } = data;
  function* chunks(): Generator<Uint8Array> {
    for (let at = 0; at < byteLength; at += CHUNK_BYTES) {
      if (buffer.byteLength < byteOffset + byteLength)
        refuse('ARGUMENT', "a tensor's buffer was detached or shrunk before it was written");
      yield new Uint8Array(buffer, byteOffset + at, Math.min(CHUNK_BYTES, byteLength - at)).slice();
    }
  }
  return { ...form, byteLength, chunks };
}

/** A checked tensor, without its parameters. */
export function itemArrayOf(given: Tensor): ItemArray {
  const { data, dtype, shape, bitOrder, rowBytes, bitOffset } = given;
  // A camera's groups of pixels are no stream of bits.
  if (bitOrder === 'mipi' || bitOrder === 'gige')
    return itemArrayOf(
      cast({ data, dtype, shape, bitOrder, rowBytes, bitOffset }, dtype as PackedDType, { bitOrder: 'lsb' }),
    );
  if (rowBytes !== undefined || bitOffset !== undefined)
    return itemArrayOf(slice({ data, dtype, shape, bitOrder, rowBytes, bitOffset }, []) as Tensor);
  return itemArrayOver(data, bytesFor(countOf(shape), bitsOf(dtype)), { dtype, shape, bitOrder });
}

/** UTF-8 has no form for half of a surrogate pair. Some stand for the stray bytes of GGUF's strings. */
export function checkText(text: string, what: string, mayHoldBytes = false): void {
  if ((mayHoldBytes ? /[\ud800-\udc7f]|[\udd00-\udfff]/u : /\p{Cs}/u).test(text))
    refuse('ARGUMENT', `${what} ${quote(text)} is not valid Unicode`);
}
