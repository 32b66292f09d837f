// What `tensorbits` and `tensorbits/core` both export.
export { type ErrorCode, TensorError } from './core/errors.js';
export * from './ops/arena.js';
export * from './ops/compute.js';
export * from './ops/convert.js';
export * from './ops/ggml.js';
export * from './ops/operators.js';
export * from './ops/packing.js';
export * from './ops/quantize.js';
export * from './ops/shape.js';
export * from './ops/sparse.js';
export * from './ops/tensor.js';
export { type ReadValueOptions, VariableStore } from './ops/variables.js';
export type {
  AnyTensor,
  AnyTensorLike,
  BitOrder,
  ByteOrder,
  CompleteSparseTensor,
  DataOf,
  DType,
  FloatDType,
  IntArray,
  IntList,
  LevelFormat,
  PackedDType,
  PackedResult,
  PackedTensor,
  Quantization,
  QuantizationResult,
  Quantized,
  SparseLevel,
  SparseTensor,
  Tensor,
  TensorDescription,
  TensorLike,
  TensorResult,
  TensorResultOf,
  TypedArray,
} from './types.js';
