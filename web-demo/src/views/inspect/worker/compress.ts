import {
  type CompleteSparseTensor,
  cast,
  densify,
  dequantize,
  dequantizeGgml,
  pack,
  quantize,
  quantizeGgml,
  sparsify,
  type Tensor,
} from 'tensorbits';
import type { Writable } from 'tensorbits/models';
import { blaming } from '../../../workers/serve.js';
import { ggmlShapeOf, indexDTypeFor, isCast, isGgml, isSavedInParts, type Recipe } from '../recipe.js';
import type { CompressionResult, Loss, Matrix, Pruned } from '../types.js';
import { prune } from './prune.js';
import { pictureOf } from './statistics.js';

type CsrLevel = Extract<CompleteSparseTensor['levels'][number], { format: 'csr' }>;

interface RoundTrip {
  stored: Writable;
  /** Saved in place of `stored`, by what follows the tensor's name. */
  parts?: Record<string, Writable> | undefined;
  restored: Tensor<'float32'>;
  bytes: number;
}

function encode(values: Tensor<'float32'>, { dtype, scaling }: Recipe): RoundTrip {
  if (isGgml(dtype)) {
    const stored = quantizeGgml({ ...values, shape: ggmlShapeOf(values.shape as Matrix['shape'], dtype) }, dtype);
    return { stored, restored: dequantizeGgml(stored), bytes: stored.data.byteLength };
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
  const { segments, indices, size } = sparse.levels[1] as CsrLevel;
  const parts = { values: stored, segments, indices: pack(indices, indexDTypeFor(size)) };
  return {
    // A fill is a code, and the default one is that of zero.
    stored: { ...sparse, values: stored as Tensor, fill: undefined },
    parts: isSavedInParts(recipe) ? parts : undefined,
    restored: densify({ ...sparse, values: restored }),
    bytes: bytes + 4 * segments.length + parts.indices.data.length,
  };
}

export function roundTrip(original: Matrix, recipe: Recipe): RoundTrip & { pruned: Pruned | undefined } {
  const { data, pruned } = prune(original, recipe);
  const matrix = { data, dtype: 'float32', shape: original.shape } as const;
  return { ...(recipe.isSparse ? storeSparse : storeDense)(matrix, recipe), pruned };
}

export function lossOf({ data }: Matrix, restored: Float32Array): Loss {
  let [signal, noise] = [0, 0];
  for (let i = 0; i < data.length; i++) {
    const value = data[i] as number;
    signal += value * value;
    noise += ((restored[i] as number) - value) ** 2;
  }
  return { rmsError: Math.sqrt(noise / data.length), signalToNoise: 10 * Math.log10(signal / noise) };
}

/** Compresses and restores a matrix, and measures what was lost. */
export function compress(original: Matrix, recipe: Recipe): CompressionResult {
  const { restored, bytes, pruned } = roundTrip(original, recipe);
  const difference = original.data.map((value, i) => (restored.data[i] as number) - value);
  return { difference: pictureOf(difference, original.shape), bytes, pruned, ...lossOf(original, restored.data) };
}
