// Generated from the C++ tables by `npm run build:wasm`.
export const BIT_ORDERS = ['lsb', 'msb', 'mindspore', 'mipi', 'gige'] as const;
export const BYTE_ORDERS = ['little', 'big'] as const;
export const OVERFLOWS = ['throw', 'clamp', 'wrap'] as const;
export const ZERO_SIZES = ['reject', 'copy', 'literal'] as const;
export const LEVEL_FORMATS = ['dense', 'csr'] as const;
export const EPS_MODES = ['inside_sqrt', 'outside_sqrt'] as const;
export const OUTPUT_NAMES = ['codes', 'scale', 'zeroPoint', 'offset', 'codebook', 'groupIndex', 'segments', 'indices', 'shape', 'lengths', 'frames', 'scores', 'histogram'] as const;
export const OUTPUTS_PER_LEVEL = 16;
export const REPLIES = ['shape', 'dtype', 'ggmlType', 'axis', 'blockSize', 'blockShape', 'groupsFollowEntries', 'sizes', 'formats', 'traversalOrder', 'blockMap', 'fill', 'summary'] as const;
export const METRICS = ['dot', 'cosine', 'euclidean', 'hamming'] as const;
export const STATUS_CODES = ['OK', 'ARGUMENT', 'DTYPE', 'SHAPE', 'VALUE', 'INDEX', 'FORMAT', 'STATE', 'LIMIT', 'IO'] as const;
export const ALLOCATIONS = ['refused', 'fresh', 'callersOwn'] as const;
export const NAMED_DTYPES = [
  ['uint8', 8, Uint8Array],
  ['uint16', 16, Uint16Array],
  ['uint32', 32, Uint32Array],
  ['uint64', 64, BigUint64Array],
  ['int8', 264, Int8Array],
  ['int16', 272, Int16Array],
  ['int32', 288, Int32Array],
  ['int64', 320, BigInt64Array],
  ['bool', 520, Uint8Array],
  ['float64', 832, Float64Array],
  ['float32', 1056, Float32Array],
  ['float16', 1296, Uint16Array],
  ['bfloat16', 1552, Uint16Array],
  ['float8e4m3fn', 1800, Uint8Array],
  ['float8e5m2', 2056, Uint8Array],
  ['float8e4m3fnuz', 3080, Uint8Array],
  ['float8e5m2fnuz', 3336, Uint8Array],
  ['float8e8m0', 2312, Uint8Array],
  ['float4e2m1', 2564, undefined],
  ['nf4', 2820, undefined],
] as const;
export const WIDEST_PACKED_INTEGER = 64;
/** An integer's code is its width added to one of these. */
export const INTEGER_CODES = { uint: 0, int: 256 } as const;
/** The groups of the cameras' orders: an index into `BIT_ORDERS`, a width, and the pixels and bytes of one. */
export const PIXEL_GROUPS = [
  [3, 10, 4, 5],
  [3, 12, 2, 3],
  [3, 14, 4, 7],
  [4, 10, 2, 3],
  [4, 12, 2, 3],
] as const;
export interface PlainData {
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  bool: Uint8Array;
  float64: Float64Array;
  float32: Float32Array;
  float16: Uint16Array;
  bfloat16: Uint16Array;
  float8e4m3fn: Uint8Array;
  float8e5m2: Uint8Array;
  float8e4m3fnuz: Uint8Array;
  float8e5m2fnuz: Uint8Array;
  float8e8m0: Uint8Array;
}
export type PackedFloatDType = | 'float4e2m1' | 'nf4';
export const GGML_TYPES = {
  Q4_0: { id: 2, blockValues: 32, blockBytes: 18, encodes: true },
  Q4_1: { id: 3, blockValues: 32, blockBytes: 20, encodes: true },
  Q5_0: { id: 6, blockValues: 32, blockBytes: 22, encodes: true },
  Q5_1: { id: 7, blockValues: 32, blockBytes: 24, encodes: true },
  Q8_0: { id: 8, blockValues: 32, blockBytes: 34, encodes: true },
  Q2_K: { id: 10, blockValues: 256, blockBytes: 84, encodes: false },
  Q3_K: { id: 11, blockValues: 256, blockBytes: 110, encodes: false },
  Q4_K: { id: 12, blockValues: 256, blockBytes: 144, encodes: true },
  Q5_K: { id: 13, blockValues: 256, blockBytes: 176, encodes: true },
  Q6_K: { id: 14, blockValues: 256, blockBytes: 210, encodes: true },
  IQ2_XXS: { id: 16, blockValues: 256, blockBytes: 66, encodes: false },
  IQ2_XS: { id: 17, blockValues: 256, blockBytes: 74, encodes: false },
  IQ3_XXS: { id: 18, blockValues: 256, blockBytes: 98, encodes: false },
  IQ1_S: { id: 19, blockValues: 256, blockBytes: 50, encodes: false },
  IQ4_NL: { id: 20, blockValues: 32, blockBytes: 18, encodes: false },
  IQ3_S: { id: 21, blockValues: 256, blockBytes: 110, encodes: false },
  IQ2_S: { id: 22, blockValues: 256, blockBytes: 82, encodes: false },
  IQ4_XS: { id: 23, blockValues: 256, blockBytes: 136, encodes: false },
  IQ1_M: { id: 29, blockValues: 256, blockBytes: 56, encodes: false },
  TQ1_0: { id: 34, blockValues: 256, blockBytes: 54, encodes: false },
  TQ2_0: { id: 35, blockValues: 256, blockBytes: 66, encodes: false },
  MXFP4: { id: 39, blockValues: 32, blockBytes: 17, encodes: true },
  NVFP4: { id: 40, blockValues: 64, blockBytes: 36, encodes: false },
  Q1_0: { id: 41, blockValues: 128, blockBytes: 18, encodes: false },
  Q2_0: { id: 42, blockValues: 64, blockBytes: 18, encodes: false },
} as const;
