import {
  type CompleteSparseTensor,
  cast,
  densify,
  dequantize,
  quantize,
  quantizeGgml,
  sparsify,
  summarize,
  type Tensor,
} from 'tensorbits';
import type { Writable } from 'tensorbits/models';
import { blaming } from '../../../workers/serve.js';
import { ggmlShapeOf, indexDTypeFor, isCast, isGgml, type Recipe } from '../recipe.js';
import type { CompressionResult, Matrix, Pruned } from '../types.js';
import { prune } from './prune.js';
import { pictureOf, rmsOf } from './statistics.js';

type Level = CompleteSparseTensor['levels'][number];
type CsrLevel = Extract<Level, { format: 'csr' }>;

interface RoundTrip {
  stored: Writable;
  restored: Tensor<'float32'>;
  bytes: number;
}

function encode(values: Tensor<'float32'>, { dtype, scaling }: Recipe): RoundTrip {
  if (isGgml(dtype)) {
    const stored = quantizeGgml({ ...values, shape: ggmlShapeOf(values.shape as Matrix['shape'], dtype) }, dtype);
    return { stored, restored: dequantize(stored), bytes: stored.data.byteLength };
  }
  if (isCast(dtype)) {
    const stored = cast(values, dtype);
    return { stored, restored: cast(stored, 'float32'), bytes: stored.data.byteLength };
  }
  const stored = quantize(values, dtype, scaling);
  const bytes = stored.data.byteLength + stored.scale.data.byteLength + (stored.zeroPoint?.data.byteLength ?? 0);
  return { stored, restored: dequantize(stored), bytes };
}

function storeDense(values: Tensor<'float32'>, recipe: Recipe): RoundTrip {
  return blaming(recipe.dtype === 'int1' ? 'bits' : 'type', () => encode(values, recipe));
}

function storeSparse(matrix: Tensor<'float32'>, recipe: Recipe): RoundTrip {
  const sparse = blaming('block', () => sparsify(matrix, { blockShape: recipe.blockShape }));
  const { stored, restored, bytes } = storeDense(sparse.values, recipe);
  const [outer, level, ...inner] = sparse.levels as [Level, CsrLevel, ...Level[]];
  const indices = cast(level.indices, indexDTypeFor(level.size)).data;
  const levels = [outer, { ...level, indices }, ...inner];
  return {
    // A fill is a code, and the default one is that of zero.
    stored: { ...sparse, levels, values: stored as Tensor, fill: undefined },
    restored: densify({ ...sparse, values: restored }),
    bytes: bytes + 4 * level.segments.length + indices.byteLength,
  };
}

export function roundTrip(original: Matrix, recipe: Recipe): RoundTrip & { pruned: Pruned | undefined } {
  const { data, pruned } = prune(original, recipe);
  const matrix = { data, dtype: 'float32', shape: original.shape } as const;
  return { ...(recipe.isSparse ? storeSparse : storeDense)(matrix, recipe), pruned };
}

export function differenceOf({ data }: Matrix, restored: Float32Array): Float32Array {
  return restored.map((value, i) => value - (data[i] as number));
}

/** Infinite if a number became infinite or NaN, or was. */
export function rmsErrorOf(difference: Float32Array): number {
  const summary = summarize(difference);
  return summary.nans + summary.infinities > 0 ? Number.POSITIVE_INFINITY : rmsOf(summary);
}

/** Compresses and restores a matrix, and measures what was lost. */
export function compress(original: Matrix, recipe: Recipe): CompressionResult {
  const { restored, bytes, pruned } = roundTrip(original, recipe);
  const difference = differenceOf(original, restored.data);
  const rmsError = rmsErrorOf(difference);
  const signalToNoise = 20 * Math.log10(rmsOf(summarize(original.data)) / rmsError);
  return { difference: pictureOf(difference, original.shape), bytes, pruned, rmsError, signalToNoise };
}
