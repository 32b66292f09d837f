// What `tensorbits` and `tensorbits/core` both export.
export { type ErrorCode, TensorError } from './errors.js';
export {
  type CastOptions,
  cast,
  type DequantizeOptions,
  dequantize,
  dequantizeGgml,
  type GgmlOptions,
  type GgmlType,
  type QuantizedDType,
  type QuantizeOptions,
  quantize,
} from './ops/numbers.js';
export {
  type CtcOptions,
  type CtcResult,
  ctcGreedyDecode,
  type GatherOptions,
  gatherElements,
  type MvnOptions,
  mvn,
} from './ops/operators.js';
export { type PackOptions, pack, unpack } from './ops/packing.js';
export { type FlattenOptions, flatten, type ReshapeOptions, reshape, transpose } from './ops/shape.js';
export { densify, type SparsifyOptions, sparsify } from './ops/sparse.js';
export { type CooTensor, type CscMatrix, type CsrMatrix, fromCoo, fromCsc, fromCsr } from './ops/sparse-from.js';
export { tensor } from './ops/tensor.js';
export { type ReadValueOptions, VariableStore } from './ops/variables.js';
export type {
  BitOrder,
  CompleteSparseTensor,
  DataOf,
  DType,
  FloatDType,
  IntArray,
  IntList,
  LevelFormat,
  PackedDType,
  PackedTensor,
  Quantization,
  Quantized,
  SparseLevel,
  SparseTensor,
  Tensor,
  TensorDescription,
  TensorLike,
  TypedArray,
} from './types.js';
