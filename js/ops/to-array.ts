import { Call } from '../core/call.js';
import type { Operand } from '../core/operand.js';
import { publicCall, refuse } from '../core/refuse.js';
import { readOperand } from '../core/tensors.js';
import type { AnyTensorLike, DataOf, DType, DTypeOf, UnpackedDType } from '../types.js';
import { readResult, shapeOf } from './results.js';

/** An engine ends the process when its heap is full. This many values and arrays take up to about 1 GiB of it. */
const MOST_ENTRIES = 2 ** 25;

/** A value, or arrays of values to any depth. */
export type Nested<Value> = Value | Nested<Value>[];

type ValueOf<D extends DType> = D extends 'bool'
  ? boolean
  : D extends `${'int' | 'uint'}${number}`
    ? DataOf<UnpackedDType<D>>[number]
    : number;

type RealValue<T> = T extends { scale: unknown } | { ggmlType: unknown }
  ? number
  : T extends { values: infer Values; levels: unknown }
    ? RealValue<Values>
    : ValueOf<DTypeOf<T>>;

function refuseTooManyEntries(shape: readonly number[]): void {
  const entries = shape.reduceRight((inside, size) => size * (1 + inside), 0);
  if (entries > MOST_ENTRIES) {
    refuse(
      'LIMIT',
      `tensor has the shape [${shape.join(', ')}]; the limit is ${MOST_ENTRIES} values and arrays. Use slice(), or cast() to a TypedArray`,
    );
  }
}

/** A sparse tensor's numbers come before it is filled in, as no code need stand for its absent elements. */
function denseOf(source: Operand): Operand {
  if (!source.sparsity) return source;
  const call = new Call().operand(source).run((wasm) => (source.parameters ? wasm.realValues() : wasm.densify()));
  return denseOf(readOperand(readResult(call, source), 'tensor'));
}

/** The values that a tensor stands for, as nested plain arrays, for reading and printing. */
export function toArray<const T extends AnyTensorLike>(tensor: T): Nested<RealValue<T>> {
  return publicCall('toArray', () => {
    const source = readOperand(tensor, 'tensor');
    refuseTooManyEntries(shapeOf(source));
    const { data, dtype, shape } = new Call().operand(denseOf(source)).run((wasm) => wasm.realValues()).result;
    let next = 0;
    const nextValue = dtype === 'bool' ? () => data[next++] !== 0 : () => data[next++];
    const nest = (depth: number): unknown => {
      const length = shape[depth];
      if (length === undefined) return nextValue();
      const entries: unknown[] = new Array(length);
      for (let i = 0; i < length; i++) entries[i] = nest(depth + 1);
      return entries;
    };
    return nest(0) as Nested<RealValue<T>>;
  });
}
