// The field numbers and enums of onnx.proto.
import { type ElementType, supported, unsupported } from '../../tensors/stored-array.js';

export const MODEL = {
  irVersion: 1,
  graph: 7,
  opsetImport: 8,
  metadataProps: 14,
  trainingInfo: 20,
  functions: 25,
} as const;
export const MODEL_NUMBERS: Record<number, string> = { 1: 'ir_version', 5: 'model_version' };
export const MODEL_TEXTS: Record<number, string> = {
  2: 'producer_name',
  3: 'producer_version',
  4: 'domain',
  6: 'doc_string',
};
export const OPSET = { domain: 1, version: 2 } as const;
export const GRAPH = { node: 1, initializer: 5, input: 11, output: 12, valueInfo: 13, sparseInitializer: 15 } as const;
export const VALUE_INFO = { name: 1 } as const;
/** From a ValueInfoProto to the message that has a field for each axis: type, tensor_type, shape. */
export const RANK_PATH = [2, 1, 2] as const;
export const NODE = { input: 1, output: 2, opType: 4, attribute: 5, domain: 7 } as const;
export const ATTRIBUTE = {
  name: 1,
  float: 2,
  int: 3,
  string: 4,
  tensor: 5,
  graph: 6,
  floats: 7,
  ints: 8,
  strings: 9,
  tensors: 10,
  graphs: 11,
  sparseTensor: 22,
  sparseTensors: 23,
} as const;
export const SPARSE_TENSOR = { values: 1, indices: 2, dims: 3 } as const;
export const TENSOR = {
  dims: 1,
  dataType: 2,
  segment: 3,
  floatData: 4,
  int32Data: 5,
  stringData: 6,
  int64Data: 7,
  name: 8,
  rawData: 9,
  doubleData: 10,
  uint64Data: 11,
  externalData: 13,
  dataLocation: 14,
} as const;
export const EXTERNAL_LOCATION = 1;

export const DATA_TYPES: Record<number, ElementType> = {
  1: supported('float32'),
  2: supported('uint8'),
  3: supported('int8'),
  4: supported('uint16'),
  5: supported('int16'),
  6: supported('int32'),
  7: supported('int64'),
  8: unsupported('string'),
  9: supported('bool'),
  10: supported('float16'),
  11: supported('float64'),
  12: supported('uint32'),
  13: supported('uint64'),
  14: unsupported('complex64', 64),
  15: unsupported('complex128', 128),
  16: supported('bfloat16'),
  17: supported('float8e4m3fn'),
  18: supported('float8e4m3fnuz'),
  19: supported('float8e5m2'),
  20: supported('float8e5m2fnuz'),
  21: supported('uint4'),
  22: supported('int4'),
  23: supported('float4e2m1'),
  24: supported('float8e8m0'),
  25: supported('uint2'),
  26: supported('int2'),
};

/** Where a type's values are when they are not in `raw_data`. The types not named here use `int32_data`. */
export const TYPED_FIELDS: Record<string, number> = {
  float32: TENSOR.floatData,
  complex64: TENSOR.floatData,
  float64: TENSOR.doubleData,
  complex128: TENSOR.doubleData,
  int64: TENSOR.int64Data,
  uint32: TENSOR.uint64Data,
  uint64: TENSOR.uint64Data,
  string: TENSOR.stringData,
};
