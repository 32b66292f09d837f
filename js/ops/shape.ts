import { Call } from '../core/call.js';
import { readBoolean, readChoice, readIntegers, readOptionalIntegers, readOptions } from '../core/options.js';
import { publicCall } from '../core/refuse.js';
import { readOperand } from '../core/tensors.js';
import { ZERO_SIZES } from '../generated/tables.js';
import type { AnyTensor, AnyTensorLike, IntList, OutOption, SameData, SameForm } from '../types.js';
import { readResult } from './results.js';

export * from './cutting.js';
export * from './to-array.js';

export interface FlattenOptions {
  /** Gives the result memory of its own. */
  copy?: boolean | undefined;
}

export interface ReshapeOptions extends FlattenOptions {
  /** What a 0 in the shape means: an error (the default), the input's size on that axis, or an empty axis. */
  zero?: (typeof ZERO_SIZES)[number] | undefined;
}

function reshapeTensor(tensor: unknown, shape: number[], zero: number, copyOption: unknown): AnyTensor {
  const wantsCopy = readBoolean(copyOption, 'copy') ?? false;
  // Read last: a view never touches the bytes, so it would not notice that another argument's getter detached them.
  const source = readOperand(tensor, 'tensor');
  const call = new Call()
    .operand(source)
    .list(shape)
    .run((wasm) => wasm.reshape(zero, wantsCopy));
  return readResult(call, source);
}

/** The same elements in another shape, over the same memory where they lie plainly in it. One -1 is inferred. */
export function reshape<const T extends AnyTensorLike>(
  tensor: T,
  shape: IntList,
  options?: ReshapeOptions,
): SameForm<T> {
  return publicCall('reshape', () => {
    const given = readOptions(options, ['copy', 'zero']);
    const zero = readChoice(given.zero, 'zero', ZERO_SIZES) ?? 0;
    return reshapeTensor(tensor, readIntegers(shape, 'shape'), zero, given.copy) as SameForm<T>;
  });
}

/** `reshape(tensor, [-1])`. */
export function flatten<const T extends AnyTensorLike>(tensor: T, options?: FlattenOptions): SameForm<T> {
  return publicCall('flatten', () => {
    const given = readOptions(options, ['copy']);
    return reshapeTensor(tensor, [-1], 0, given.copy) as SameForm<T>;
  });
}

/** Moves the data so that axis `permutation[i]` becomes axis `i`. By default it reverses the axes. */
export function transpose<const T extends AnyTensorLike>(
  tensor: T,
  permutation?: IntList,
  options?: OutOption<SameData<T>>,
): SameForm<T> {
  return publicCall('transpose', () => {
    const { out } = readOptions(options, ['out']);
    const source = readOperand(tensor, 'tensor');
    const order = readOptionalIntegers(permutation, 'permutation');
    const call = new Call(out)
      .operand(source)
      .list(order)
      .run((wasm) => wasm.transpose());
    return readResult(call, source) as SameForm<T>;
  });
}
