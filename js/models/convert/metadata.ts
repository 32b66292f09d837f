// What a converted model keeps of its source's metadata.
import { refuse } from '../../core/refuse.js';
import { typedMetadata } from '../formats/gguf/metadata-text.js';
import { rememberTypes, storedTypesOf } from '../tensors/metadata-types.js';
import type { Model } from '../tensors/types.js';
import { FILE_TYPES, QUANTIZATION_VERSION } from './llama-rules.js';
import type { Target } from './target.js';
import type { WritableFormat } from './write.js';

const UINT32 = 4;

type Metadata = Record<string, unknown>;

/** The same kind of metadata with other pairs. */
function retyped(metadata: Metadata, pairs: [string, unknown][], added: readonly string[] = []): Metadata {
  const changed = Object.fromEntries(pairs);
  const types = storedTypesOf(metadata);
  if (types) rememberTypes(changed, new Map([...types, ...added.map((key) => [key, UINT32] as const)]));
  return changed;
}

/** `lost` has the keys that the format cannot hold, or that describe a graph which is not carried over. */
export function carriedMetadata(
  { format: from, metadata: given, tensors }: Model,
  format: WritableFormat,
): { metadata: Metadata; lost: string[] } {
  if (from === 'npz' || from === 'pytorch') return { metadata: {}, lost: [given.unlisted ?? []].flat().map(String) };
  // The result would pass for the whole model.
  if (from === 'gguf' && Number(given['split.count']) > 1 && tensors.length < Number(given['split.tensors.count']))
    refuse('ARGUMENT', `the model is one of ${given['split.count']} parts; expected all of them, opened with allParts`);
  const metadata = typedMetadata(given);
  if (!['gguf', 'safetensors'].includes(format) || !['gguf', 'safetensors'].includes(from))
    return { metadata: {}, lost: Object.keys(metadata) };
  const isGguf = from === 'gguf' || storedTypesOf(metadata) !== undefined;
  // GGUF gives these keys a meaning, which is of the old file or of none.
  const isOfLayout = (key: string): boolean =>
    ((isGguf || format === 'gguf') && /^split\.(no|count|tensors\.count)$/.test(key)) ||
    (!isGguf && format === 'gguf' && key === 'general.alignment');
  const pairs = Object.entries(metadata).filter(([key]) => !isOfLayout(key));
  return { metadata: retyped(metadata, pairs), lost: isGguf ? [] : Object.keys(metadata).filter(isOfLayout) };
}

/** States the type that most of the weights now have. */
export function withFileType(metadata: Metadata, format: WritableFormat, { name, encoding }: Target): Metadata {
  if (format !== 'gguf' && !storedTypesOf(metadata)) return metadata;
  const stated = {
    'general.file_type': FILE_TYPES[name],
    ...(encoding.kind === 'ggml' && { 'general.quantization_version': QUANTIZATION_VERSION }),
  };
  const pairs = Object.entries({ ...metadata, ...stated }).filter(([, value]) => value !== undefined);
  return retyped(metadata, pairs, Object.keys(stated));
}
