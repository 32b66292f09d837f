import { bytesOf } from '../arguments/bytes.js';
import { BIT_ORDERS, FLOAT32, readDType, UINT8 } from '../arguments/dtypes.js';
import { PARAMETER_KEYS } from '../arguments/keys.js';
import { isRecord, readBoolean, readChoice, readOptionalIntegers, readOptions } from '../arguments/options.js';
import {
  readGrouping,
  readOptionalTensor,
  readParameters,
  readTensor,
  readUnscaledTensor,
} from '../arguments/tensors.js';
import { Call } from '../runtime/call.js';
import { publicCall, refuse, refuseValue } from '../runtime/refuse.js';
import type {
  AnyData,
  BitOrder,
  DataOf,
  DType,
  FloatDType,
  IntList,
  OutOption,
  PackedDType,
  PackedTensor,
  QuantizationLike,
  Quantized,
  RawBytes,
  Tensor,
  TensorLike,
  TypedArray,
} from '../types.js';

const CAST_KEYS = ['bitOrder', 'saturate', 'out'] as const;
const DEQUANTIZE_KEYS = [...PARAMETER_KEYS, 'dtype', 'out'] as const;
const QUANTIZE_KEYS = ['scale', 'zeroPoint', 'axis', 'blockSize', 'symmetric', 'bitOrder', 'out'] as const;

export interface CastOptions<Data extends TypedArray = AnyData> extends OutOption<Data> {
  /** Packs the result. */
  bitOrder?: BitOrder | undefined;
  /** Whether an 8-bit float takes its largest value on overflow (the default), and not infinity or NaN. */
  saturate?: boolean | undefined;
}

/** Converts by value between any two dtypes, rounding once: to nearest even for floats, towards zero for integers. */
export function cast<D extends PackedDType>(
  tensor: TensorLike,
  dtype: D,
  options: CastOptions<Uint8Array> & { bitOrder: BitOrder },
): PackedTensor<D>;
export function cast<D extends DType>(tensor: TensorLike, dtype: D, options?: CastOptions<DataOf<D>>): Tensor<D>;
export function cast(tensor: TensorLike, dtype: DType, options?: CastOptions): Tensor {
  return publicCall('cast', () => {
    const given = readOptions(options, CAST_KEYS);
    const { code } = readDType(dtype, 'dtype');
    const bitOrder = readChoice(given.bitOrder, 'bitOrder', BIT_ORDERS) ?? -1;
    const saturate = readBoolean(given.saturate, 'saturate') ?? true;
    const source = readUnscaledTensor(tensor, 'tensor', 'exact');
    return new Call(given.out).tensor(source).run((wasm) => wasm.cast(code, bitOrder, saturate)).result;
  });
}

export interface DequantizeOptions<D extends FloatDType = FloatDType>
  extends Partial<QuantizationLike>,
    OutOption<DataOf<D>> {
  /** `'float32'` by default. */
  dtype?: D | undefined;
}

/** `(x - zeroPoint) * scale + offset`, as ONNX DequantizeLinear. The parameters are the tensor's own, or the options. */
export function dequantize<D extends FloatDType = 'float32'>(
  tensor: TensorLike,
  options?: DequantizeOptions<D>,
): Tensor<D> {
  return publicCall('dequantize', () => {
    const given = readOptions(options, DEQUANTIZE_KEYS);
    const { scale, dtype } = given;
    const { code } = dtype === undefined ? FLOAT32 : readDType(dtype, 'dtype');
    const source = readTensor(tensor, 'tensor');
    const repeated = source.parameters && PARAMETER_KEYS.find((key) => given[key] !== undefined);
    if (repeated)
      refuse('ARGUMENT', `${repeated} was given for a tensor that has its own scale; expected only dtype and out`);
    if (!source.parameters && scale === undefined)
      refuse('ARGUMENT', 'scale is missing; expected it among the options, or a quantized tensor');
    if (!source.parameters && isRecord(tensor) && tensor.offset !== undefined)
      refuse('ARGUMENT', 'tensor has an offset but no scale; expected both in the tensor, or both among the options');
    const parameters = source.parameters ?? readParameters(scale, given);
    return new Call(given.out)
      .tensor(source)
      .parameters(parameters)
      .run((wasm) => wasm.dequantize(code)).result as Tensor<D>;
  });
}

export type QuantizedDType = PackedDType | 'float8e4m3fn' | 'float8e5m2' | 'float16';

export interface QuantizeOptions<Data extends TypedArray = AnyData>
  extends OutOption<Data>,
    Partial<Omit<QuantizationLike, 'offset' | 'codebook'>> {
  /** How a scale is derived: from the largest magnitude (the default, except for `uintN`), or from the range. */
  symmetric?: boolean | undefined;
  bitOrder?: BitOrder | undefined;
}

type WithFloatScale = { scale: Tensor<'float32'> };

/** ONNX QuantizeLinear. Without `scale`, one is derived for the tensor, each slice of `axis`, or each block. */
export function quantize<D extends PackedDType>(
  tensor: TensorLike,
  dtype: D,
  options: QuantizeOptions<Uint8Array> & { bitOrder: BitOrder },
): WithFloatScale & Quantized<D, Uint8Array> & { bitOrder: BitOrder };
export function quantize<D extends QuantizedDType>(
  tensor: TensorLike,
  dtype: D,
  options?: QuantizeOptions<DataOf<D>>,
): WithFloatScale & Quantized<D>;
export function quantize(tensor: TensorLike, dtype: QuantizedDType, options?: QuantizeOptions): Quantized {
  return publicCall('quantize', () => {
    const given = readOptions(options, QUANTIZE_KEYS);
    const { code } = readDType(dtype, 'dtype');
    const symmetric = Number(readBoolean(given.symmetric, 'symmetric') ?? -1);
    const bitOrder = readChoice(given.bitOrder, 'bitOrder', BIT_ORDERS) ?? -1;
    const grouping = readGrouping(given);
    const givenScale = readOptionalTensor(given.scale, 'scale');
    const givenZeroPoint = readOptionalTensor(given.zeroPoint, 'zeroPoint', 'exact');
    const source = readUnscaledTensor(tensor, 'tensor');
    const call = new Call(given.out)
      .tensor(source)
      .tensor(givenScale)
      .tensor(givenZeroPoint)
      .grouping(grouping)
      .run((wasm) => wasm.quantize(code, symmetric, bitOrder));

    const [result, scale, zeroPoint] = call.results as [Quantized, Tensor, Tensor?];
    result.scale = scale;
    if (zeroPoint) result.zeroPoint = zeroPoint;
    const { blockSize } = grouping;
    const isVector = (parameter?: Tensor): boolean => parameter?.shape.some((size) => size !== 1) ?? false;
    const impliesLastAxis =
      typeof blockSize === 'number' || (blockSize === undefined && (isVector(scale) || isVector(zeroPoint)));
    const axis = grouping.axis ?? (impliesLastAxis ? -1 : undefined);
    if (axis !== undefined) result.axis = axis < 0 ? axis + result.shape.length : axis;
    if (blockSize !== undefined) result.blockSize = blockSize;
    return result;
  });
}

/** Their numbers in GGUF, which `GgmlType` in C++ has too. */
const GGML_TYPES = {
  Q4_0: 2,
  Q4_1: 3,
  Q5_0: 6,
  Q5_1: 7,
  Q8_0: 8,
  Q2_K: 10,
  Q3_K: 11,
  Q4_K: 12,
  Q5_K: 13,
  Q6_K: 14,
  IQ4_NL: 20,
  IQ4_XS: 23,
  MXFP4: 39,
} as const;
export type GgmlType = keyof typeof GGML_TYPES;

export interface GgmlOptions extends OutOption<Float32Array> {
  /** Row-major, so the reverse of a GGUF file's dimensions. By default the result is a vector. */
  shape?: IntList | undefined;
}

/** Decodes whole blocks of a GGUF block type to float32, bit for bit as ggml does. */
export function dequantizeGgml(bytes: RawBytes, type: GgmlType, options?: GgmlOptions): Tensor<'float32'> {
  return publicCall('dequantizeGgml', () => {
    const given = readOptions(options, ['shape', 'out']);
    if (typeof type !== 'string' || !Object.hasOwn(GGML_TYPES, type))
      refuseValue('DTYPE', 'type', type, `one of ${Object.keys(GGML_TYPES).join(', ')}`);
    const shape = readOptionalIntegers(given.shape, 'shape');
    if (!bytesOf(bytes, 'bytes')) refuseValue('ARGUMENT', 'bytes', bytes, 'a Uint8Array, a DataView or an ArrayBuffer');
    const source = readTensor(bytes, 'bytes', 'exact', { dtype: UINT8.name });
    return new Call(given.out)
      .tensor(source)
      .list(shape)
      .run((wasm) => wasm.dequantizeGgml(GGML_TYPES[type])).result as Tensor<'float32'>;
  });
}
