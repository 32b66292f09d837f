import type { SparseTensor, Tensor } from '../../api.js';
import { refuseFile } from '../io/errors.js';
import type { Listing } from '../tensors/listing.js';
import type { ArrayForm, Structure } from '../tensors/structure.js';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** An array on its way to a file. Its chunks are fresh, so whoever reads them may keep them. */
export interface Part extends ArrayForm {
  readonly byteLength: number;
  chunks(signal: AbortSignal | undefined): Chunks;
}

/** A tensor on its way to a file. */
export interface Item extends Structure<Part> {
  readonly name: string;
  /** Present with `sparse`. */
  readSparse?(): Promise<SparseTensor>;
  /** Numbers that were decoded from a scheme, whose other parts beside them must not be applied again. */
  readonly isDecoded?: boolean | undefined;
  /** Values that stood for themselves in their model, whatever the names beside them suggest. */
  readonly wasPlain?: boolean | undefined;
}

/** How one format is written. */
export interface Writer {
  /** What the format holds, for messages. */
  readonly holds: string;
  canHold(item: Item, isAlone: boolean): boolean;
  /**
   * Refuses the names or the metadata at once. `sources` are the tensors that come from a model. What it returns gives
   * the file's bytes.
   */
  prepare(
    names: readonly string[],
    metadata: Record<string, unknown>,
    sources: readonly Listing[],
  ): (items: readonly Item[], signal: AbortSignal | undefined) => AsyncGenerator<Uint8Array>;
}

/** Whether it is one array of numbers, with nothing more to say of it. */
export function isPlainItem({ values, scale, sparse, undecoded }: Item): boolean {
  return !values.bitOrder && !scale && !sparse && undecoded === undefined;
}

export function describeItem({ values: { dtype, bitOrder }, scale, sparse }: Item): string {
  return [sparse && 'sparse', scale ? 'quantized' : bitOrder && 'packed', dtype].filter(Boolean).join(' ');
}

/** The chunks of a part, which must be as long as the header has said. */
export async function* chunksOf(part: Part, signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
  let length = 0;
  for await (const chunk of part.chunks(signal)) {
    length += chunk.length;
    yield chunk;
  }
  if (length !== part.byteLength) refuseFile(`a tensor gave ${length} bytes; expected ${part.byteLength}`);
}

export const bytesIn = ({ data }: Tensor): Uint8Array => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);

export const CHUNK_BYTES = 2 ** 22;
