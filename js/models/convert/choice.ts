// What each tensor becomes under a target, and why.
import type { EncodableGgmlType } from '../../api.js';
import { GGML_TYPES } from '../../generated/tables.js';
import { isParameter } from '../schemes/signs.js';
import { needsOf, storedOf } from '../tensors/listing.js';
import { countOf } from '../tensors/stored-array.js';
import type { Weight } from './copier.js';
import type { Encoding } from './encoding.js';
import { FALLBACKS, isKeptByLlama, typesOfMix } from './llama-rules.js';
import { integersOf } from './numbers.js';
import type { Target } from './target.js';
import { matchesAny } from './weights.js';
import type { WritableFormat } from './write.js';

export interface Choice {
  /** Without one, the tensor is copied. */
  readonly encoding?: Encoding | undefined;
  /** Why it is not as was asked. */
  readonly reason?: string | undefined;
}

function withFallback(wanted: EncodableGgmlType, width: number): Choice {
  const fits = (type: EncodableGgmlType): boolean => width % GGML_TYPES[type].blockValues === 0;
  if (fits(wanted)) return { encoding: { kind: 'ggml', type: wanted } };
  const type = FALLBACKS[wanted] ?? wanted;
  return {
    encoding: fits(type) ? { kind: 'ggml', type } : { kind: 'float', type: 'float16' },
    reason: `rows that are not whole blocks of ${GGML_TYPES[wanted].blockValues}`,
  };
}

/** `weights` are all of the model's, and `metadata` is what the new file will have of its. */
export function chooser(
  { encoding, mix }: Target,
  format: WritableFormat,
  keep: readonly RegExp[],
  weights: readonly Weight[],
  metadata: Record<string, unknown>,
): (weight: Weight) => Choice {
  const { kind, type } = encoding;
  const refused = weights.filter(({ listing }) => listing.form === 'refused');
  const companions = new Set(refused.flatMap(({ listing }) => needsOf(listing)));
  // Elsewhere than in GGUF, float32 is asked for to be rid of the other types.
  const isForLlama = 'general.architecture' in metadata && (format === 'gguf' || type !== 'float32');
  const mixed =
    mix &&
    typesOfMix(
      mix,
      weights.map(({ name, listing: { shape } }) => ({ name, shape })),
      metadata,
    );

  const hasType = ({ listing }: Weight, wanted: Encoding): boolean =>
    wanted.kind !== 'scaled' &&
    storedOf(listing).dtype === wanted.type &&
    (listing.form === 'blocks' || listing.form === 'plain');

  function reasonToKeep(weight: Weight): string | undefined {
    const { name, listing } = weight;
    const { shape } = listing;
    if (matchesAny(weight, keep)) return 'asked to keep';
    if (listing.form === 'refused') return 'not decoded';
    if (companions.has(listing.values) || (refused.length > 0 && isParameter(name)))
      return 'scales beside codes that are not decoded';
    if (integersOf(listing)) return 'integers';
    // Runtimes of GGUF want norms and biases in float32.
    const isWanted = (format === 'gguf' && storedOf(listing).dtype === 'float32') || isForLlama;
    if (shape.length < 2 && (kind !== 'float' || isWanted)) return 'vectors and scalars';
    if (isForLlama && isKeptByLlama({ name, shape })) return 'llama.cpp keeps them';
    return kind !== 'float' && countOf(shape) === 0 ? 'empty' : undefined;
  }

  return (weight) => {
    const reason = reasonToKeep(weight);
    if (reason) return hasType(weight, encoding) ? {} : { reason };
    const width = weight.listing.shape.at(-1) as number;
    const choice = kind === 'ggml' ? withFallback(mixed?.get(weight.name) ?? type, width) : { encoding };
    return hasType(weight, choice.encoding as Encoding) ? { ...choice, encoding: undefined } : choice;
  };
}
