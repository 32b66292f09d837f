import { refuseValue } from '../../../core/refuse.js';
import { storedTypesOf } from '../../tensors/metadata-types.js';
import { ByteBuilder, utf8 } from '../byte-builder.js';
import { chunksOf, type Item, isPlainItem, type Writer } from '../item.js';
import { addMetadata, addText } from './metadata-writer.js';
import { type GgufType, ggufTypeNamed } from './types.js';

const VERSION = 3;
const DEFAULT_ALIGNMENT = 32;
const LARGEST_ALIGNMENT = 2 ** 24;

function alignmentOf({ 'general.alignment': alignment = DEFAULT_ALIGNMENT }: Record<string, unknown>): number {
  const isPowerOfTwo = typeof alignment === 'number' && alignment >= 1 && Number.isInteger(Math.log2(alignment));
  if (isPowerOfTwo && alignment <= LARGEST_ALIGNMENT) return alignment;
  return refuseValue('ARGUMENT', 'general.alignment', alignment, `a power of two up to ${LARGEST_ALIGNMENT}`);
}

function canHold(item: Item): boolean {
  const type = ggufTypeNamed(item.values.dtype);
  // Blocks say what they are, whether or not this library decodes them.
  return type !== undefined && (type.blockValues > 1 || isPlainItem(item));
}

export const ggufWriter: Writer = {
  holds: 'floats of 16 bits or more, signed integers and GGML blocks',
  canHold,
  prepare(names, metadata, sources) {
    const alignment = alignmentOf(metadata);
    const paddingAfter = (length: number): number => (alignment - (length % alignment)) % alignment;
    // The metadata of a split model is its first part's, and would send a reader of the whole to look for the others.
    const isJoined = Number(metadata['split.count']) > 1 && Number(metadata['split.tensors.count']) <= names.length;
    const pairs = Object.entries(metadata).filter(([key]) => !(isJoined && key.startsWith('split.')));
    const header = new ByteBuilder().bytes(utf8('GGUF')).uint32(VERSION).uint64(names.length, pairs.length);
    addMetadata(
      header,
      pairs,
      storedTypesOf(metadata) ?? sources.find((source) => source.metadataTypes)?.metadataTypes,
    );

    return async function* (items, signal) {
      let offset = 0;
      for (const { name, values } of items) {
        const { id } = ggufTypeNamed(values.dtype) as GgufType;
        addText(header, name)
          .uint32(values.shape.length)
          .uint64(...[...values.shape].reverse())
          .uint32(id)
          .uint64(offset);
        offset += values.byteLength + paddingAfter(values.byteLength);
      }
      header.skip(paddingAfter(header.length));
      yield header.finish();
      for (const { values } of items) {
        yield* chunksOf(values, signal);
        yield new Uint8Array(paddingAfter(values.byteLength));
      }
    };
  },
};
