// The sums and comparisons that readers need of indices and zero points, which `dequantize` does exactly in float64.
import { cast, dequantize, flatten, slice, sparsify, type Tensor, type TensorLike } from '../../api.js';
import { countOf } from './stored-array.js';

/** `addend` is one number, or one for each column. */
export function plus(tensor: Tensor, addend: number | number[]): Tensor<'float64'> {
  return dequantize(tensor, {
    scale: 1,
    offset: addend,
    axis: Array.isArray(addend) ? -1 : undefined,
    dtype: 'float64',
  });
}

/** The value that every element has, if there is one. */
export function commonValueOf(tensor: Tensor): number | undefined {
  const count = countOf(tensor.shape);
  const first = cast(slice(flatten(tensor), [[0, Math.min(count, 1)]]), 'float64');
  return count > 0 && matches(tensor, first, count) ? first.data[0] : undefined;
}

/** Whether each run of `length` elements of `tensor` equals one element of `others`. */
export function matches(tensor: Tensor, others: TensorLike, length = 1): boolean {
  const differences = dequantize(flatten(tensor), { scale: 1, zeroPoint: others, blockSize: length, dtype: 'float64' });
  return sparsify(differences).values.data.length === 0;
}
