import { cast, densify, dequantize, pack, quantize, sparsify, type Tensor } from 'tensorbits';
import { indexDTypeFor, isCast, type Recipe } from '../recipe.js';
import type { CompressionResult, Picture } from '../types.js';
import { prune } from './prune.js';
import { pictureOf } from './statistics.js';

interface RoundTrip {
  restored: Tensor<'float32'>;
  bytes: number;
}

function storeDense(values: Tensor<'float32'>, { dtype, scaling }: Recipe): RoundTrip {
  if (isCast(dtype)) {
    const stored = cast(values, dtype);
    return { restored: cast(stored, 'float32'), bytes: stored.data.byteLength };
  }
  const stored = quantize(values, dtype, scaling);
  const bytes = stored.data.byteLength + stored.scale.data.byteLength + (stored.zeroPoint?.data.byteLength ?? 0);
  return { restored: dequantize(stored), bytes };
}

function storeSparse(matrix: Tensor<'float32'>, recipe: Recipe): RoundTrip {
  const sparse = sparsify(matrix, { blockShape: recipe.blockShape });
  const { restored, bytes } = storeDense(sparse.values, recipe);
  const indexBytes = sparse.levels.map((level) =>
    level.format === 'csr' ? 4 * level.segments.length + pack(level.indices, indexDTypeFor(level.size)).data.length : 0,
  );
  return { restored: densify({ ...sparse, values: restored }), bytes: indexBytes.reduce((sum, n) => sum + n, bytes) };
}

/** Compresses and restores a matrix, and measures what was lost. */
export function compress(original: Picture, recipe: Recipe): CompressionResult {
  const { data, threshold } = prune(original, recipe);
  const matrix = { data, dtype: 'float32', shape: original.matrixShape } as const;
  const { restored, bytes } = (recipe.isSparse ? storeSparse : storeDense)(matrix, recipe);
  const difference = new Float32Array(data.length);
  let [signal, noise] = [0, 0];
  for (let i = 0; i < difference.length; i++) {
    const value = original.data[i] as number;
    const error = (restored.data[i] as number) - value;
    difference[i] = error;
    signal += value * value;
    noise += error * error;
  }
  return {
    difference: pictureOf(difference, original.matrixShape),
    bytes,
    rmsError: Math.sqrt(noise / difference.length),
    signalToNoise: 10 * Math.log10(signal / noise),
    threshold,
  };
}
