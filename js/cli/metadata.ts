import type { WritableFormat } from '../models/convert/write.js';
import { rememberTypes, storedTypesOf } from '../models/tensors/metadata-types.js';
import type { Model } from '../models/tensors/types.js';
import type { Target } from './target.js';

/** llama.cpp's numbers for the type that most of a file has. */
const FILE_TYPES: Record<string, number> = {
  float32: 0,
  float16: 1,
  Q4_0: 2,
  Q4_1: 3,
  Q8_0: 7,
  Q5_0: 8,
  Q5_1: 9,
  Q4_K: 14,
  Q5_K: 16,
  Q6_K: 18,
  bfloat16: 32,
  MXFP4: 38,
};
const QUANTIZATION_VERSION = 2;

/** What a converted model keeps of its source's metadata. Other formats' describes a graph that is not carried over. */
export function metadataFor(
  { format: from, metadata }: Model,
  format: WritableFormat,
  target: Target | undefined,
): Record<string, unknown> {
  if (![from, format].every((each) => each === 'gguf' || each === 'safetensors')) return {};
  const isOfOldFile = (key: string): boolean =>
    ([from, format].includes('gguf') && key.startsWith('split.')) ||
    (from !== format && key === 'general.alignment') ||
    (target !== undefined && key === 'general.file_type');
  const kept = Object.fromEntries(Object.entries(metadata).filter(([key]) => !isOfOldFile(key)));
  if (format === 'gguf' && target) kept['general.file_type'] = FILE_TYPES[target.type];
  if (format === 'gguf' && target?.kind === 'ggml') kept['general.quantization_version'] = QUANTIZATION_VERSION;
  const types = storedTypesOf(metadata);
  if (types) rememberTypes(kept, types);
  return kept;
}
