// Sparse tensors from the formats of SciPy, PyTorch and ONNX, and from bit masks.

import { Call } from '../core/call.js';
import { operandOf } from '../core/operand.js';
import {
  type Fields,
  readChoice,
  readFields,
  readFill,
  readIntegers,
  readList,
  readOptionalIntegers,
} from '../core/options.js';
import { publicCall } from '../core/refuse.js';
import { readIndices, readOptionalTensor, readTensor, readUnscaledTensor } from '../core/tensors.js';
import type { CompleteSparseTensor, IntArray, IntList, SameElements, TensorLike } from '../types.js';
import { readResult } from './results.js';

const ENTRY_KEYS = ['shape', 'values', 'fill', 'duplicates'] as const;

interface Stored<Values> {
  values: Values;
  /** The value of absent elements. */
  fill?: number | bigint | undefined;
}

interface Entries<Values> extends Stored<Values> {
  shape: IntList;
  /** Whether entries at the same position are a `FORMAT` error, as by default, or are added in the order given. */
  duplicates?: 'throw' | 'sum' | undefined;
}

export interface CsrMatrix<Values extends TensorLike = TensorLike, Indices extends TensorLike = IntArray>
  extends Entries<Values> {
  rowPointers: Indices;
  columnIndices: Indices;
  /** For SciPy's BSR: pointers and indices count blocks, and each block is row-major. */
  blockShape?: IntList | undefined;
}

export interface CscMatrix<Values extends TensorLike = TensorLike, Indices extends TensorLike = IntArray>
  extends Entries<Values> {
  columnPointers: Indices;
  rowIndices: Indices;
}

export interface CooTensor<Values extends TensorLike = TensorLike> extends Entries<Values> {
  /** `[count, rank]` coordinates or `[count]` row-major positions, in any order. */
  indices: TensorLike;
  coordinates?: undefined;
}

export interface CooByAxis<Values extends TensorLike = TensorLike> extends Entries<Values> {
  /** An array of `count` coordinates for each axis, as SciPy and PyTorch hold them. */
  coordinates: readonly TensorLike[];
  indices?: undefined;
}

export interface MaskedValues<Values extends TensorLike = TensorLike> extends Stored<Values> {
  /** `uint1` or `bool`, in the dense shape. */
  mask: TensorLike;
}

type Made<Values> = CompleteSparseTensor<SameElements<Values>>;

function readSumming(duplicates: unknown): boolean {
  return readChoice(duplicates, 'duplicates', ['throw', 'sum']) === 1;
}

function fromCompressed(matrix: Fields<string>, pointersKey: string, indicesKey: string): CompleteSparseTensor {
  const shape = readIntegers(matrix.shape, 'shape');
  const blockShape = readOptionalIntegers(matrix.blockShape, 'blockShape');
  const sums = readSumming(matrix.duplicates);
  const values = readTensor(matrix.values, 'values');
  const fill = readFill(matrix.fill);
  const pointers = readIndices(matrix[pointersKey], pointersKey);
  const indices = readIndices(matrix[indicesKey], indicesKey);
  const call = new Call()
    .list(shape)
    .tensor(pointers)
    .tensor(indices)
    .operand(values)
    .list(blockShape)
    .scalar(fill)
    .run((wasm) => wasm.fromCompressed(pointersKey === 'columnPointers', sums));
  // The arrays that the result may share are those of its level 1.
  const level = { size: undefined, segments: pointers, indices };
  const none = undefined;
  const sparsity = {
    levels: [level, level],
    traversalOrder: none,
    blockMap: none,
    shape,
    fill: none,
    groupsFollowEntries: true,
  };
  return readResult(call, operandOf(values, values.parameters, undefined, sparsity)) as CompleteSparseTensor;
}

/** Checks and wraps a CSR or BSR matrix. Its TypedArrays are not copied, unless entries must be sorted to be summed. */
export function fromCsr<const Values extends TensorLike>(matrix: CsrMatrix<Values, TensorLike>): Made<Values> {
  return publicCall('fromCsr', () => {
    const given = readFields(matrix, 'matrix', [...ENTRY_KEYS, 'rowPointers', 'columnIndices', 'blockShape']);
    return fromCompressed(given, 'rowPointers', 'columnIndices') as Made<Values>;
  });
}

/** Checks and wraps a CSC matrix. Its TypedArrays are not copied, unless entries must be sorted to be summed. */
export function fromCsc<const Values extends TensorLike>(matrix: CscMatrix<Values, TensorLike>): Made<Values> {
  return publicCall('fromCsc', () => {
    const given = readFields(matrix, 'matrix', [...ENTRY_KEYS, 'columnPointers', 'rowIndices']);
    return fromCompressed(given, 'columnPointers', 'rowIndices') as Made<Values>;
  });
}

/** Sorts entries into a sparse tensor whose last level is csr. With far more rows than entries, all its levels are. */
export function fromCoo<const Values extends TensorLike>(entries: CooTensor<Values> | CooByAxis<Values>): Made<Values> {
  return publicCall('fromCoo', () => {
    const given = readFields(entries, 'entries', [...ENTRY_KEYS, 'indices', 'coordinates']);
    const shape = readIntegers(given.shape, 'shape');
    const indices = readOptionalTensor(given.indices, 'indices', 'exact');
    const { coordinates } = given;
    const axes =
      coordinates === undefined
        ? undefined
        : readList(coordinates, 'coordinates', (axis, i) => readIndices(axis, `coordinates[${i}]`));
    const sums = readSumming(given.duplicates);
    const values = readTensor(given.values, 'values');
    const fill = readFill(given.fill);
    const call = new Call().list(shape).tensor(indices).operand(values).scalar(fill);
    call.number(axes?.length);
    for (const axis of axes ?? []) call.tensor(axis);
    call.run((wasm) => wasm.fromCoo(sums));
    return readResult(call, values) as Made<Values>;
  });
}

/** Puts `values` at the set bits of `mask`, in row-major order. The last level of the result is csr. */
export function fromBitmask<const Values extends TensorLike>(masked: MaskedValues<Values>): Made<Values> {
  return publicCall('fromBitmask', () => {
    const given = readFields(masked, 'masked', ['mask', 'values', 'fill']);
    const mask = readUnscaledTensor(given.mask, 'mask');
    const values = readTensor(given.values, 'values');
    const fill = readFill(given.fill);
    const call = new Call().tensor(mask).operand(values).scalar(fill);
    call.run((wasm) => wasm.fromBitmask());
    return readResult(call, values) as Made<Values>;
  });
}
