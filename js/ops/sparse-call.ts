// A sparse tensor on its way into the module, and out of it.

import { Call } from '../core/call.js';
import { type Operand, operandOf } from '../core/operand.js';
import { readFill } from '../core/options.js';
import { readSparse as readSparseOperand, readTensor } from '../core/tensors.js';
import type { CompleteSparseTensor, Quantization, Tensor } from '../types.js';
import { checked, readResult } from './results.js';

export type Fill = number | bigint;

/** The elements of a tensor that is sparse, or about to be. */
export interface Elements {
  readonly values: Operand;
  readonly fill: Fill;
  readonly hasOwnFill: boolean;
}

export interface SparseOperand {
  readonly elements: Elements;
  readonly operand: Operand;
}

/** Also checks that the values can lose their places, and be added if `sums`. */
function defaultFillOf(values: Operand, isDense: boolean, sums: boolean): Fill {
  const fill = new Call().operand(operandOf(values, values.parameters)).run((wasm) => wasm.defaultFill(isDense, sums))
    .result.data[0] as Fill;
  return Number.isSafeInteger(Number(fill)) ? Number(fill) : fill;
}

export function readElements(tensor: unknown, name: 'values' | 'dense', givenFill: unknown, sums = false): Elements {
  const values = readTensor(tensor, name);
  const usual = values.parameters ? defaultFillOf(values, name === 'dense', sums) : 0;
  const fill = readFill(givenFill);
  return { values, fill: fill ?? usual, hasOwnFill: fill !== undefined };
}

export function readSparse(sparse: unknown): SparseOperand {
  const values = readSparseOperand(sparse, 'sparse');
  const own = values.sparsity?.fill;
  const usual = values.parameters ? defaultFillOf(values, false, false) : 0;
  const fill = own ?? usual;
  const operand = operandOf(values, values.parameters, undefined, values.sparsity && { ...values.sparsity, fill });
  return { elements: { values, fill, hasOwnFill: own !== undefined }, operand };
}

export function sparseCall(sparse: SparseOperand, out?: unknown): Call {
  return new Call(out).operand(sparse.operand);
}

/** Gives `tensor` the one scale of `values`, without its grouping. */
export function withOneScale(tensor: Tensor, values: Operand): Tensor {
  if (!values.parameters) return tensor;
  const { scale, zeroPoint, offset, codebook } = checked(operandOf(values, values.parameters)) as Quantization;
  return Object.assign(tensor, { scale }, zeroPoint && { zeroPoint }, offset && { offset }, codebook && { codebook });
}

/** Builds the result of a call whose C++ side wrote to a `SparseReply`. */
export function sparseResult(call: Call, elements: Elements, shape?: number[], source?: Operand): CompleteSparseTensor {
  const sparse = readResult(call, source) as CompleteSparseTensor;
  withOneScale(sparse.values, elements.values);
  return { ...sparse, shape: shape ?? (call.reply('sizes') as number[]), fill: elements.fill };
}
