import { Call } from '../core/call.js';
import { readChoice, readFill, readList, readOptionalIntegers, readOptions } from '../core/options.js';
import { publicCall } from '../core/refuse.js';
import { readSparse, readTensor } from '../core/tensors.js';
import { LEVEL_FORMATS } from '../generated/tables.js';
import type {
  AnyTensor,
  CompleteSparseTensor,
  IntList,
  LevelFormat,
  OutOption,
  QuantizationResult,
  SameData,
  SameElements,
  SparseTensor,
  TensorLike,
  TypedArray,
} from '../types.js';
import { readResult } from './results.js';

export * from './sparse-from.js';
export * from './sparse-to.js';

const DENSIFY_KEYS = ['out'] as const;

/** Expands a sparse tensor, in the dtype and bit order of its values. It keeps a scale. */
export function densify<const Values extends TensorLike>(
  sparse: SparseTensor<Values> & { scale: TensorLike },
  options?: OutOption<SameData<Values>>,
): SameElements<Values> & QuantizationResult;
export function densify<const Values extends TensorLike>(
  sparse: SparseTensor<Values>,
  options?: OutOption<SameData<Values>>,
): SameElements<Values>;
export function densify(sparse: SparseTensor, options?: OutOption<TypedArray>): AnyTensor {
  return publicCall('densify', () => {
    const { out } = readOptions(options, DENSIFY_KEYS);
    const operand = readSparse(sparse, 'sparse');
    const call = new Call(out).operand(operand).run((wasm) => wasm.densify());
    return readResult(call, operand);
  });
}

export interface SparsifyOptions {
  /** One for each level, in traversal order. By default the last level outside the blocks is `'csr'`. */
  formats?: readonly LevelFormat[] | undefined;
  /** One for each axis; 1 leaves an axis unblocked. */
  blockShape?: IntList | undefined;
  traversalOrder?: IntList | undefined;
  /** An element is absent when it has the bits of this number. */
  fill?: number | bigint | undefined;
}

/** The inverse of `densify`, bit for bit. */
export function sparsify<const T extends TensorLike>(
  dense: T,
  options?: SparsifyOptions,
): CompleteSparseTensor<SameElements<T>> {
  return publicCall('sparsify', () => {
    const given = readOptions(options, ['formats', 'blockShape', 'traversalOrder', 'fill']);
    const source = readTensor(dense, 'dense');
    const fill = readFill(given.fill);
    const { formats: names } = given;
    const formats =
      names === undefined
        ? undefined
        : readList(names, 'formats', (name, i) => readChoice(name ?? null, `formats[${i}]`, LEVEL_FORMATS) ?? 0);
    const blockShape = readOptionalIntegers(given.blockShape, 'blockShape');
    const traversalOrder = readOptionalIntegers(given.traversalOrder, 'traversalOrder');
    const call = new Call()
      .operand(source)
      .list(formats)
      .list(blockShape)
      .list(traversalOrder)
      .scalar(fill)
      .run((wasm) => wasm.sparsify());
    return readResult(call, source) as CompleteSparseTensor<SameElements<T>>;
  });
}
