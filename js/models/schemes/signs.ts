// No list of schemes is complete, so what looks like codes is refused on any sign of a scheme that was not decoded.

import { quote } from '../io/errors.js';

/** What a sign is told from, in any format that has only names to go by. */
interface Named {
  readonly name: string;
  readonly type: { readonly name: string };
  readonly shape: readonly number[];
}

const PARAMETER =
  /scal(e(?!d)|ing)|(zeros?|zeropoints?|weight_(max|step|delta))(?![a-z])|(^|[._])(zp|scb|a(bs)?max|shift|offset|qparams|biases|mins?|codebooks?|lut|g_idx|quant_(map|state))(?![a-z])/i;
/** Learned factors of models that are not quantized. */
const LEARNED = /(logit|layer)_scale/;
const OF_ACTIVATIONS = /input|output|activation|(^|[._])(acts?|[qkv]|kv|prob)([._]|$)/;
const PLAIN_INTEGERS = /((^|[._])(ids?|idx|index|indices|shape|offsets|lengths?|perm)|masks?|att(n|ention)\.bias)$/i;
/** A step of a name that belongs to the layer before it, as in `x.weight._scale` or `x.weight_quantizer.amax`. */
const INNER_STEP = /^_|weight|quant/;

/** Splits a name into its layer's and the rest. */
function splitName(name: string): [layer: string, rest: string] {
  const steps = name.split('.');
  let length = steps.length - 1;
  while (length > 0 && INNER_STEP.test(steps[length - 1] as string)) length--;
  return [steps.slice(0, length).join('.'), steps.slice(length).join('.')];
}

export const isParameter = (name: string): boolean => PARAMETER.test(name.slice(name.lastIndexOf('.') + 1));

export const isNarrow = ({ type }: Named): boolean => /^(u?int8|float[468]e)/.test(type.name);

/** Wider integers count too where they could be words of packed codes. */
export function mayHoldCodes(entry: Named): boolean {
  const { name, type, shape } = entry;
  const hasCodeType = isNarrow(entry) || (/^u?int(16|32)$/.test(type.name) && shape.length > 1);
  return hasCodeType && !PLAIN_INTEGERS.test(name) && !isParameter(name);
}

export function looksLikeWeight({ name, type }: Named): boolean {
  return type.name.startsWith('float') || /weight|qdata|packed|_proj/.test(splitName(name)[1]);
}

/** Whether its type and shape are those of MLX's words of codes, or of bitsandbytes' column of bytes. */
export function isPackedWords({ name, type, shape }: Named, metadata: Record<string, unknown>): boolean {
  if (type.name === 'uint32') return metadata.format === 'mlx';
  return type.name === 'uint8' && name.endsWith('.weight') && shape.length === 2 && shape[1] === 1;
}

/** Finds, for a tensor, one of `unused` that looks like a scale or a zero point of its layer. */
export function strayParameters(unused: Iterable<Named>): (entry: Named, isDecoded: boolean) => string | undefined {
  const ofWeights = new Map<string, string>();
  const ofActivations = new Map<string, string>();
  for (const { name } of unused) {
    if (!isParameter(name) || LEARNED.test(name)) continue;
    const [layer, rest] = splitName(name);
    (OF_ACTIVATIONS.test(rest) ? ofActivations : ofWeights).set(layer, name);
  }
  return ({ name }, isDecoded) => {
    const [layer] = splitName(name);
    // Quantized activations do not change a weight, but they show that one without a scale lacks it.
    const stray = ofWeights.get(layer) ?? ofWeights.get(name) ?? (isDecoded ? undefined : ofActivations.get(layer));
    return stray && `no rule uses ${quote(stray)}`;
  };
}
