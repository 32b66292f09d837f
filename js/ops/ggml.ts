import { Call } from '../core/call.js';
import { FLOAT32 } from '../core/dtypes.js';
import { isRecord, readOptions } from '../core/options.js';
import { publicCall } from '../core/refuse.js';
import { readDescribed, readGgmlType, readUnscaledTensor } from '../core/tensors.js';
import type { GGML_TYPES } from '../generated/tables.js';
import type {
  GgmlTensor,
  GgmlTensorLike,
  GgmlType,
  IntList,
  OutOption,
  RawBytes,
  TensorLike,
  TensorResult,
} from '../types.js';
import { readResult } from './results.js';

export type { GgmlTensor, GgmlType };

/** The block types that `quantizeGgml` writes. */
export type EncodableGgmlType = {
  [T in GgmlType]: (typeof GGML_TYPES)[T]['encodes'] extends true ? T : never;
}[GgmlType];

export interface GgmlOptions extends OutOption<Float32Array> {
  /** Row-major, so the reverse of a GGUF file's dimensions. By default the result is a vector. */
  shape?: IntList | undefined;
}

function decode(
  bytes: unknown,
  name: string,
  ggmlType: unknown,
  shape: unknown,
  out: unknown,
): TensorResult<'float32'> {
  const source = readDescribed(bytes, name, 'exact', { ggmlType, shape }, undefined);
  return new Call(out).operand(source).run((wasm) => wasm.dequantize(FLOAT32.code)).result as TensorResult<'float32'>;
}

/** Decodes whole blocks of a GGUF block type to float32, bit for bit as ggml does. */
export function dequantizeGgml(tensor: GgmlTensorLike, options?: OutOption<Float32Array>): TensorResult<'float32'>;
export function dequantizeGgml(bytes: RawBytes, type: GgmlType, options?: GgmlOptions): TensorResult<'float32'>;
export function dequantizeGgml(source: unknown, typeOrOptions?: unknown, options?: unknown): TensorResult<'float32'> {
  return publicCall('dequantizeGgml', () => {
    if (isRecord(source) && 'ggmlType' in source) {
      const { out } = readOptions(typeOrOptions, ['out']);
      return decode(source.data, 'data', source.ggmlType ?? null, source.shape ?? null, out);
    }
    const { shape, out } = readOptions(options, ['shape', 'out']);
    readGgmlType(typeOrOptions, 'type');
    return decode(source, 'bytes', typeOrOptions, shape, out);
  });
}

/** Encodes a tensor as GGML blocks along its last axis, which must be a whole number of them. */
export function quantizeGgml(tensor: TensorLike, type: EncodableGgmlType, options?: OutOption<Uint8Array>): GgmlTensor {
  return publicCall('quantizeGgml', () => {
    const { out } = readOptions(options, ['out']);
    const id = readGgmlType(type, 'type', 'encode');
    const source = readUnscaledTensor(tensor, 'tensor');
    return readResult(new Call(out).tensor(source).run((wasm) => wasm.quantizeGgml(id))) as GgmlTensor;
  });
}
