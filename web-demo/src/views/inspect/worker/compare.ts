import { summarize, take } from 'tensorbits';
import { range } from '../../../numeric.js';
import { FLOAT_DTYPES, GGML_BLOCKS, ggmlShapeOf, isGgml, type NumberType, plainRecipe } from '../recipe.js';
import type { Comparison, Matrix } from '../types.js';
import { differenceOf, rmsErrorOf, roundTrip } from './compress.js';

const SAMPLED_ELEMENTS = 2 ** 18;
const TYPES = [
  ...['int', 'uint'].flatMap((sign) => [2, 3, 4, 5, 6, 7, 8].map((bits) => `${sign}${bits}`)),
  ...FLOAT_DTYPES.filter((dtype) => dtype !== 'float32'),
  ...Object.keys(GGML_BLOCKS),
] as NumberType[];

/** Evenly spaced rows of a large matrix, or the start of a long vector. */
function sampleOf(matrix: Matrix): Matrix {
  const [rows, columns] = matrix.shape;
  if (matrix.data.length <= SAMPLED_ELEMENTS) return matrix;
  if (rows === 1) return { data: matrix.data.subarray(0, SAMPLED_ELEMENTS), shape: [1, SAMPLED_ELEMENTS] };
  const height = 2 ** Math.max(0, Math.floor(Math.log2(SAMPLED_ELEMENTS / columns)));
  const indices = range(height).map((row) => Math.floor((row * rows) / height));
  return { data: take(matrix, indices).data, shape: [height, columns] };
}

/** The whole matrix decides whether a GGML type fits, so its sample is cut to whole blocks. */
function fittedTo(dtype: NumberType, sample: Matrix, whole: Matrix): Matrix {
  if (!isGgml(dtype)) return sample;
  ggmlShapeOf(whole.shape, dtype);
  const length = sample.data.length - (sample.data.length % GGML_BLOCKS[dtype]);
  return { data: sample.data.subarray(0, length), shape: [1, length] };
}

/** The size and the error of every number type that can hold the matrix. */
export function compare(matrix: Matrix): Comparison {
  const { nans, infinities } = summarize(matrix.data);
  if (nans + infinities > 0) throw new Error('it has values that are not finite as float32.');
  const sample = sampleOf(matrix);
  const comparison: Comparison = { count: sample.data.length, points: [], unfit: [] };
  for (const dtype of TYPES) {
    try {
      const fitted = fittedTo(dtype, sample, matrix);
      const { restored, bytes } = roundTrip(fitted, plainRecipe(dtype));
      const rmsError = rmsErrorOf(differenceOf(fitted, restored.data));
      if (Number.isFinite(rmsError))
        comparison.points.push({ dtype, bits: (8 * bytes) / fitted.data.length, rmsError });
      else comparison.unfit.push(dtype);
    } catch {
      // Choosing the type in the form gives the reason.
      comparison.unfit.push(dtype);
    }
  }
  return comparison;
}
