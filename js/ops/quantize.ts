import { Call } from '../core/call.js';
import { FLOAT32, FLOAT64, readDType } from '../core/dtypes.js';
import { PARAMETER_KEYS } from '../core/keys.js';
import type { Precision } from '../core/numbers.js';
import { type Operand, operandOf } from '../core/operand.js';
import { type Fields, readBoolean, readChoice, readOptions } from '../core/options.js';
import { publicCall, refuse } from '../core/refuse.js';
import { readGrouping, readOperand, readOptionalTensor, readParameters, readUnscaledTensor } from '../core/tensors.js';
import { BIT_ORDERS, GGML_TYPES } from '../generated/tables.js';
import type {
  AnyData,
  AnyTensor,
  AnyTensorLike,
  BitOrder,
  CompleteSparseTensor,
  DataOf,
  DType,
  FloatDType,
  GgmlTensorLike,
  OutOption,
  PackedDType,
  PackedResult,
  QuantizationLike,
  QuantizationResult,
  Quantized,
  SparseTensor,
  TensorLike,
  TensorResult,
  TypedArray,
} from '../types.js';
import { readResult } from './results.js';

const DEQUANTIZE_KEYS = [...PARAMETER_KEYS, 'dtype', 'out'] as const;
const QUANTIZE_KEYS = [
  'scale',
  'zeroPoint',
  'offset',
  'axis',
  'blockSize',
  'symmetric',
  'scaleDtype',
  'bitOrder',
  'out',
] as const;

export interface DequantizeOptions<D extends FloatDType = FloatDType>
  extends Partial<QuantizationLike>,
    OutOption<DataOf<D>> {
  /** `'float32'` by default. `'float64'` takes the parameters exactly, and computes in float64. */
  dtype?: D | undefined;
}

/**
 * `(x - zeroPoint) * scale + offset`, as ONNX DequantizeLinear, or the numbers of GGML blocks. The parameters are the
 * tensor's own, or the options. A sparse tensor stays sparse.
 */
export function dequantize<D extends FloatDType = 'float32'>(
  tensor: TensorLike | GgmlTensorLike,
  options?: DequantizeOptions<D>,
): TensorResult<D>;
export function dequantize<D extends FloatDType = 'float32'>(
  tensor: SparseTensor,
  options?: DequantizeOptions<D>,
): CompleteSparseTensor<TensorResult<D>>;
export function dequantize<D extends FloatDType = 'float32'>(
  tensor: AnyTensorLike,
  options?: DequantizeOptions<D>,
): TensorResult<D> | CompleteSparseTensor<TensorResult<D>>;
export function dequantize(tensor: AnyTensorLike, options?: DequantizeOptions): AnyTensor {
  return publicCall('dequantize', () => {
    const given = readOptions(options, DEQUANTIZE_KEYS);
    const { dtype } = given;
    const { code } = dtype === undefined ? FLOAT32 : readDType(dtype, 'dtype', 'float32, float16, bfloat16 or float64');
    const precision = code === FLOAT64.code ? 'exact' : 'float32';
    const source = withGivenParameters(readOperand(tensor, 'tensor', precision), given, precision);
    return readResult(
      new Call(given.out).operand(source).run((wasm) => wasm.dequantize(code)),
      source,
    );
  });
}

function withGivenParameters(
  source: Operand,
  given: Fields<(typeof PARAMETER_KEYS)[number]>,
  precision: Precision,
): Operand {
  if (source.parameters || source.ggmlType !== undefined) {
    for (const key of PARAMETER_KEYS) {
      if (given[key] !== undefined)
        refuse('ARGUMENT', `${key} was given for a tensor that has its own scale; expected only dtype and out`);
    }
    return source;
  }
  const { scale } = given;
  if (scale === undefined) refuse('ARGUMENT', 'scale is missing; expected it among the options, or a quantized tensor');
  const sparsity = source.sparsity && { ...source.sparsity, groupsFollowEntries: false };
  return operandOf(source, readParameters(scale, given, precision), undefined, sparsity);
}

export type QuantizedDType = PackedDType | Exclude<Extract<DType, `float8${string}`>, 'float8e8m0'> | 'float16';

export type ScaleDType = 'float32' | 'float16' | 'bfloat16';

export interface QuantizeOptions<Data extends TypedArray = AnyData, S extends ScaleDType = 'float32'>
  extends OutOption<Data>,
    Partial<Omit<QuantizationLike, 'codebook' | 'groupIndex'>> {
  /** How a scale is derived: from the largest magnitude (the default, except for `uintN`), or from the range. */
  symmetric?: boolean | undefined;
  /** Scales are rounded to it before the codes are chosen. By default they are as wide as the division. */
  scaleDtype?: S | undefined;
  bitOrder?: BitOrder | undefined;
}

type Float64Like = Float64Array | { data: Float64Array } | { dtype: 'float64' };

type DivisionOf<T, Scale> = undefined extends Scale
  ? 'float32'
  : [Scale] extends [Float64Like]
    ? 'float64'
    : [T] extends [Float64Like]
      ? 'float64'
      : 'float32';

type WithScale<S extends ScaleDType, T, Scale> = QuantizationResult & {
  scale: TensorResult<[S] extends [never] ? DivisionOf<T, Scale> : S>;
};

function readCodeDType(value: unknown): number {
  if (typeof value === 'string' && Object.hasOwn(GGML_TYPES, value))
    refuse('DTYPE', `dtype is '${value}', a GGML block type; expected a dtype. For GGML's types, use quantizeGgml()`);
  return readDType(value, 'dtype', 'int1 to int32, uint1 to uint32, nf4, float4e2m1, a signed float8 or float16').code;
}

/** Plain numbers are float32, unless the other of the two is float64. */
function readValuesAndScale(
  tensor: unknown,
  scale: unknown,
): { source: Operand; scale?: Operand; precision: Precision } {
  const rounded = readOptionalTensor(scale, 'scale');
  const hasWideScale = rounded?.dtype === FLOAT64;
  const source = readUnscaledTensor(tensor, 'tensor', hasWideScale ? 'exact' : 'float32');
  if (!rounded) return { source, precision: 'float32' };
  if (hasWideScale) return { source, scale: rounded, precision: 'exact' };
  if (source.dtype !== FLOAT64) return { source, scale: rounded, precision: 'float32' };
  return { source, scale: readUnscaledTensor(scale, 'scale', 'exact'), precision: 'exact' };
}

/**
 * ONNX QuantizeLinear. Without `scale`, one is derived for the tensor, each slice of `axis`, or each block. With one,
 * where that or the tensor is float64, so is the division.
 */
export function quantize<
  D extends PackedDType,
  S extends ScaleDType = never,
  T extends TensorLike = TensorLike,
  Scale extends TensorLike | undefined = TensorLike | undefined,
>(
  tensor: T,
  dtype: D,
  options: QuantizeOptions<Uint8Array, S> & { bitOrder: BitOrder; scale?: Scale | undefined },
): WithScale<S, T, Scale> & PackedResult<D>;
export function quantize<
  D extends QuantizedDType,
  S extends ScaleDType = never,
  T extends TensorLike = TensorLike,
  Scale extends TensorLike | undefined = TensorLike | undefined,
>(
  tensor: T,
  dtype: D,
  options?: QuantizeOptions<DataOf<D>, S> & { scale?: Scale | undefined },
): WithScale<S, T, Scale> & TensorResult<D>;
export function quantize(
  tensor: TensorLike,
  dtype: QuantizedDType,
  options?: QuantizeOptions<AnyData, ScaleDType>,
): Quantized {
  return publicCall('quantize', () => {
    const given = readOptions(options, QUANTIZE_KEYS);
    const code = readCodeDType(dtype);
    const scaleDtype =
      given.scaleDtype === undefined
        ? -1
        : readDType(given.scaleDtype, 'scaleDtype', 'float32, float16 or bfloat16').code;
    const symmetric = Number(readBoolean(given.symmetric, 'symmetric') ?? -1);
    const bitOrder = readChoice(given.bitOrder, 'bitOrder', BIT_ORDERS) ?? -1;
    const grouping = readGrouping(given);
    const givenZeroPoint = readOptionalTensor(given.zeroPoint, 'zeroPoint', 'exact');
    const { source, scale, precision } = readValuesAndScale(tensor, given.scale);
    const offset = readOptionalTensor(given.offset, 'offset', precision);
    const call = new Call(given.out)
      .tensor(source)
      .tensor(scale)
      .tensor(givenZeroPoint)
      .grouping(grouping)
      .tensor(offset)
      .run((wasm) => wasm.quantize(code, symmetric, bitOrder, scaleDtype));
    return readResult(call) as Quantized;
  });
}
