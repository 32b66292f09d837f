// The stored entries of any sparse tensor, in the formats of SciPy, PyTorch and ONNX.

import { publicCall } from '../core/refuse.js';
import type { DataOf, SameElements, SparseTensor, Tensor, TensorLike, TensorResult } from '../types.js';
import { type Elements, readSparse, sparseCall, withOneScale } from './sparse-call.js';

/** `Uint32Array` only where a size or the count of entries is past 2^31 - 1. */
type Positions = DataOf<'int32' | 'uint32'>;

interface Listed<Values> {
  shape: number[];
  values: Values;
  /** Present if the sparse tensor has one. */
  fill?: number | bigint;
}

export interface CsrArrays<Values = TensorResult> extends Listed<Values> {
  rowPointers: Positions;
  columnIndices: Positions;
}

export interface CscArrays<Values = TensorResult> extends Listed<Values> {
  columnPointers: Positions;
  rowIndices: Positions;
}

export interface CooArrays<Values = TensorResult> extends Listed<Values> {
  /** `[count, rank]` coordinates in row-major order: int32, unless an axis is too long for it. */
  indices: TensorResult<'int32' | 'uint32' | 'int64'>;
}

function listed<Values>(
  shape: number[],
  stored: Tensor,
  { values: given, fill, hasOwnFill }: Elements,
): Listed<Values> {
  const values = withOneScale(stored, given) as Values;
  return hasOwnFill ? { shape, values, fill } : { shape, values };
}

function toCompressed<Values>(sparse: unknown, byColumns: boolean): [Listed<Values>, Positions, Positions] {
  const operand = readSparse(sparse);
  const call = sparseCall(operand).run((wasm) => wasm.toCompressed(byColumns));
  const sizes = call.reply('sizes') as number[];
  const common = listed<Values>(byColumns ? sizes.reverse() : sizes, call.result, operand.elements);
  return [common, call.output('segments', 1)?.data as Positions, call.output('indices', 1)?.data as Positions];
}

/** The stored entries of a matrix by rows, with ascending indices, as `fromCsr` takes them. */
export function toCsr<const Values extends TensorLike>(sparse: SparseTensor<Values>): CsrArrays<SameElements<Values>> {
  return publicCall('toCsr', () => {
    const [common, rowPointers, columnIndices] = toCompressed<SameElements<Values>>(sparse, false);
    return { ...common, rowPointers, columnIndices };
  });
}

/** The stored entries of a matrix by columns, with ascending indices, as `fromCsc` takes them. */
export function toCsc<const Values extends TensorLike>(sparse: SparseTensor<Values>): CscArrays<SameElements<Values>> {
  return publicCall('toCsc', () => {
    const [common, columnPointers, rowIndices] = toCompressed<SameElements<Values>>(sparse, true);
    return { ...common, columnPointers, rowIndices };
  });
}

/** The stored entries of a tensor of any rank in row-major order, as `fromCoo` takes them. */
export function toCoo<const Values extends TensorLike>(sparse: SparseTensor<Values>): CooArrays<SameElements<Values>> {
  return publicCall('toCoo', () => {
    const operand = readSparse(sparse);
    const call = sparseCall(operand).run((wasm) => wasm.toCoo());
    const [values, indices, shape] = [call.result, call.output('indices'), call.output('shape')] as [
      Tensor,
      CooArrays['indices'],
      Tensor<'int64'>,
    ];
    return { ...listed<SameElements<Values>>(Array.from(shape.data, Number), values, operand.elements), indices };
  });
}
