import { Call } from '../core/call.js';
import { readChoice, readList, readOptionalIntegers, readOptions } from '../core/options.js';
import { publicCall } from '../core/refuse.js';
import { LEVEL_FORMATS } from '../generated/tables.js';
import type {
  CompleteSparseTensor,
  IntList,
  LevelFormat,
  OutOption,
  SameData,
  SameElements,
  SparseTensor,
  TensorLike,
} from '../types.js';
import { shapeOf } from './results.js';
import { readElements, readSparse, sparseCall, sparseResult, withOneScale } from './sparse-call.js';

export * from './sparse-from.js';
export * from './sparse-to.js';

const DENSIFY_KEYS = ['out'] as const;

/** Expands a sparse tensor, in the dtype and bit order of its values. */
export function densify<const Values extends TensorLike>(
  sparse: SparseTensor<Values>,
  options?: OutOption<SameData<Values>>,
): SameElements<Values> {
  return publicCall('densify', () => {
    const { out } = readOptions(options, DENSIFY_KEYS);
    const operand = readSparse(sparse);
    const { result } = sparseCall(operand, out).run((wasm) => wasm.densify());
    return withOneScale(result, operand.elements.values) as SameElements<Values>;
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
    const elements = readElements(dense, 'dense', given.fill);
    const { formats: names } = given;
    const formats =
      names === undefined
        ? undefined
        : readList(names, 'formats', (name, i) => readChoice(name ?? null, `formats[${i}]`, LEVEL_FORMATS) ?? 0);
    const blockShape = readOptionalIntegers(given.blockShape, 'blockShape');
    const traversalOrder = readOptionalIntegers(given.traversalOrder, 'traversalOrder');
    const { values, fill } = elements;
    const call = new Call()
      .tensor(values)
      .list(formats)
      .list(blockShape)
      .list(traversalOrder)
      .scalar(fill)
      .run((wasm) => wasm.sparsify());
    return sparseResult(call, elements, values.shape ?? shapeOf(values)) as CompleteSparseTensor<SameElements<T>>;
  });
}
