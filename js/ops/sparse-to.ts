// The stored entries of any sparse tensor, in the formats of SciPy, PyTorch and ONNX.

import { Call } from '../core/call.js';
import type { Operand } from '../core/operand.js';
import { publicCall } from '../core/refuse.js';
import { readSparse } from '../core/tensors.js';
import type {
  CompleteSparseTensor,
  DataOf,
  SameElements,
  SparseTensor,
  Tensor,
  TensorLike,
  TensorResult,
} from '../types.js';
import { fillOf, readResult } from './results.js';

/** `Uint32Array` only where a size or the count of entries is past 2^31 - 1. */
type Positions = DataOf<'int32' | 'uint32'>;

interface Listed<Values> {
  shape: number[];
  values: Values;
  /** Present if the sparse tensor has one, or a scale of its own. */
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

function listed<Values>(call: Call, source: Operand, shape: number[], values: unknown): Listed<Values> {
  const { sparsity, parameters } = source;
  // Where absent elements were the number 0, the fill says which code that is.
  const wasGrouped = !sparsity?.groupsFollowEntries || (parameters?.axis ?? parameters?.blockSize) !== undefined;
  const hasFill = sparsity?.fill !== undefined || wasGrouped;
  return { shape, values: values as Values, ...(hasFill && { fill: fillOf(call) }) };
}

function toCompressed<Values>(sparse: unknown, byColumns: boolean): [Listed<Values>, Positions, Positions] {
  const source = readSparse(sparse, 'sparse');
  const call = new Call().operand(source).run((wasm) => wasm.toCompressed(byColumns));
  const { shape, values, levels } = readResult(call, source) as CompleteSparseTensor;
  const { segments, indices } = levels[1] as { segments: Positions; indices: Positions };
  return [listed(call, source, shape, values), segments, indices];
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
    const source = readSparse(sparse, 'sparse');
    const call = new Call().operand(source).run((wasm) => wasm.toCoo());
    const shape = Array.from((call.output('shape') as Tensor<'int64'>).data, Number);
    const indices = call.output('indices') as CooArrays['indices'];
    return { ...listed<SameElements<Values>>(call, source, shape, readResult(call, source)), indices };
  });
}
