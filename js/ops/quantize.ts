import { Call } from '../core/call.js';
import { FLOAT32, readDType } from '../core/dtypes.js';
import { PARAMETER_KEYS } from '../core/keys.js';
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
  /** `'float32'` by default. */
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
    const source = withGivenParameters(readOperand(tensor, 'tensor'), given);
    return readResult(
      new Call(given.out).operand(source).run((wasm) => wasm.dequantize(code)),
      source,
    );
  });
}

function withGivenParameters(source: Operand, given: Fields<(typeof PARAMETER_KEYS)[number]>): Operand {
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
  return operandOf(source, readParameters(scale, given), undefined, sparsity);
}

export type QuantizedDType = PackedDType | Exclude<Extract<DType, `float8${string}`>, 'float8e8m0'> | 'float16';

export type ScaleDType = 'float32' | 'float16' | 'bfloat16';

export interface QuantizeOptions<Data extends TypedArray = AnyData, S extends ScaleDType = 'float32'>
  extends OutOption<Data>,
    Partial<Omit<QuantizationLike, 'offset' | 'codebook' | 'groupIndex'>> {
  /** How a scale is derived: from the largest magnitude (the default, except for `uintN`), or from the range. */
  symmetric?: boolean | undefined;
  /** Scales are rounded to it before the codes are chosen. `'float32'` by default. */
  scaleDtype?: S | undefined;
  bitOrder?: BitOrder | undefined;
}

type WithScale<S extends ScaleDType> = QuantizationResult & { scale: TensorResult<S> };

function readCodeDType(value: unknown): number {
  if (typeof value === 'string' && Object.hasOwn(GGML_TYPES, value))
    refuse('DTYPE', `dtype is '${value}', a GGML block type; expected a dtype. For GGML's types, use quantizeGgml()`);
  return readDType(value, 'dtype', 'int1 to int32, uint1 to uint32, nf4, float4e2m1, a signed float8 or float16').code;
}

/** ONNX QuantizeLinear. Without `scale`, one is derived for the tensor, each slice of `axis`, or each block. */
export function quantize<D extends PackedDType, S extends ScaleDType = 'float32'>(
  tensor: TensorLike,
  dtype: D,
  options: QuantizeOptions<Uint8Array, S> & { bitOrder: BitOrder },
): WithScale<S> & PackedResult<D>;
export function quantize<D extends QuantizedDType, S extends ScaleDType = 'float32'>(
  tensor: TensorLike,
  dtype: D,
  options?: QuantizeOptions<DataOf<D>, S>,
): WithScale<S> & TensorResult<D>;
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
        ? FLOAT32
        : readDType(given.scaleDtype, 'scaleDtype', 'float32, float16 or bfloat16');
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
      .run((wasm) => wasm.quantize(code, symmetric, bitOrder, scaleDtype.code));
    return readResult(call) as Quantized;
  });
}
