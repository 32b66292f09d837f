import { DESCRIPTION_KEYS } from '../core/keys.js';
import { readOptions } from '../core/options.js';
import { publicCall, refuse } from '../core/refuse.js';
import { readOperand } from '../core/tensors.js';
import type {
  DType,
  DTypeOf,
  GgmlTensor,
  GgmlTensorLike,
  GgmlType,
  QuantizationResult,
  TensorDescription,
  TensorIn,
  TensorLike,
} from '../types.js';
import { checked } from './results.js';

const KEYS = [...DESCRIPTION_KEYS, 'ggmlType'] as const;

type Described<T, Description> = T extends GgmlTensorLike
  ? GgmlTensor
  : Description extends { ggmlType: GgmlType }
    ? GgmlTensor
    : DescribedElements<T, Description>;

type DescribedElements<T, Description> = TensorIn<
  Description extends { dtype: infer D extends DType } ? D : DTypeOf<T>,
  T & Description
> &
  (T extends { scale: unknown } ? QuantizationResult : unknown);

/** A type parameter would let a misspelt key through. */
type NoOtherKeys<Description> = { [Key in Exclude<keyof Description, keyof TensorDescription>]: never };

/**
 * Checks that the data fits the dtype and shape, and wraps it. An aligned TypedArray is not copied, and never
 * converted: a stated dtype says what its bytes are. Plain numbers are converted as by `cast`, and
 * big-endian bytes are copied.
 */
export function tensor<
  const T extends TensorLike | GgmlTensorLike,
  const Description extends TensorDescription = Record<never, never>,
>(data: T, description?: Description & NoOtherKeys<Description>): Described<T, Description> {
  return publicCall('tensor', () => {
    const operand = readOperand(data, 'data', undefined, readOptions(description, KEYS));
    if (operand.sparsity) refuse('ARGUMENT', 'data is sparse; expected densify() first');
    return checked(operand) as Described<T, Description>;
  });
}
