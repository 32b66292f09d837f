import { refuseValue } from '../../../core/refuse.js';
import { type StoredTypes, storedTypesOf } from '../../tensors/metadata-types.js';
import { ByteBuilder, utf8 } from '../byte-builder.js';
import { checkText, chunksOf, type Item, isPlainItem, type Writer } from '../item.js';
import { typedMetadata } from './metadata-text.js';
import { addMetadata } from './metadata-writer.js';
import { addText } from './text.js';
import { type GgufType, ggufTypeNamed } from './types.js';

const VERSION = 3;
const DEFAULT_ALIGNMENT = 32;
const LARGEST_ALIGNMENT = 2 ** 24;
/** The mark, the version and the count of tensors. */
const START_BYTES = 16;

function alignmentOf({ 'general.alignment': alignment = DEFAULT_ALIGNMENT }: Record<string, unknown>): number {
  const isPowerOfTwo = typeof alignment === 'number' && alignment >= 1 && Number.isInteger(Math.log2(alignment));
  if (isPowerOfTwo && alignment <= LARGEST_ALIGNMENT) return alignment;
  return refuseValue('ARGUMENT', 'general.alignment', alignment, `a power of two up to ${LARGEST_ALIGNMENT}`);
}

/** The header of one file, and the size of the whole. */
export class GgufLayout {
  readonly #alignment: number;
  readonly #header = new ByteBuilder();
  #dataBytes = 0;

  constructor(metadata: Record<string, unknown>, types: StoredTypes | undefined) {
    const pairs = Object.entries(metadata);
    this.#alignment = alignmentOf(metadata);
    addMetadata(this.#header.uint64(pairs.length), pairs, types);
  }

  get byteLength(): number {
    return this.#padded(START_BYTES + this.#header.length) + this.#dataBytes;
  }

  add({ name, values: { dtype, shape, byteLength } }: Item): void {
    addText(this.#header, name)
      .uint32(shape.length)
      .uint64(...[...shape].reverse())
      .uint32((ggufTypeNamed(dtype) as GgufType).id)
      .uint64(this.#dataBytes);
    this.#dataBytes += this.#padded(byteLength);
  }

  async *write(items: readonly Item[], signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    for (const item of items) this.add(item);
    const start = new ByteBuilder().bytes(utf8('GGUF')).uint32(VERSION).uint64(items.length);
    start.bytes(this.#header.finish()).skip(this.#padded(start.length) - start.length);
    yield start.finish();
    for (const { values } of items) {
      yield* chunksOf(values, signal);
      yield new Uint8Array(this.#padded(values.byteLength) - values.byteLength);
    }
  }

  #padded(length: number): number {
    return Math.ceil(length / this.#alignment) * this.#alignment;
  }
}

function canHold(item: Item): boolean {
  const type = ggufTypeNamed(item.values.dtype);
  // A type that has no decoder is refused wherever it stands.
  return type !== undefined && (isPlainItem(item) || !(type.dtype || type.blockType));
}

export const ggufWriter: Writer = {
  holds: 'floats of 16 bits or more, signed integers and GGML blocks',
  canHold,
  prepare(names, given, givenTypes) {
    for (const name of names) checkText(name, 'the name', true);
    const metadata = typedMetadata(given);
    // The metadata of a split model is its first part's, and would send a reader of the whole to look for the others.
    const isJoined = Number(metadata['split.count']) > 1 && Number(metadata['split.tensors.count']) <= names.length;
    const pairs = Object.entries(metadata).filter(([key]) => !(isJoined && key.startsWith('split.')));
    const layout = new GgufLayout(Object.fromEntries(pairs), storedTypesOf(metadata) ?? givenTypes);
    return (items, signal) => layout.write(items, signal);
  },
};
