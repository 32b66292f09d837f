// Reads the type that `to` names.
import { type EncodableGgmlType, type QuantizedDType, quantize } from '../../api.js';
import { readInteger } from '../../core/options.js';
import { refuse, refuseValue } from '../../core/refuse.js';
import { GGML_TYPES } from '../../generated/tables.js';
import type { ConvertibleFormat } from './conversion.js';
import type { Encoding } from './encoding.js';
import { MIXES, type Mix } from './llama-rules.js';
import { WRITERS, type WritableFormat } from './write.js';

const DEFAULT_BLOCK_SIZE = 32;
const ONNX_TYPES = ['float16', 'int8', 'int4'];
const ONNX_BLOCK_SIZES = [16, 32, 64, 128, 256];

export interface Target {
  readonly name: string;
  /** For a mix, that of most tensors. */
  readonly encoding: Encoding;
  readonly mix?: Mix;
}

export const ggmlTargets = (): string[] => [
  ...Object.entries(GGML_TYPES).flatMap(([name, { encodes }]) => (encodes ? [name] : [])),
  ...Object.keys(MIXES),
];

function isQuantizedDType(name: string): name is QuantizedDType {
  try {
    quantize([1], name as QuantizedDType);
    return true;
  } catch {
    return false;
  }
}

function targetNamed(to: unknown, blockSize: number): Target {
  const text = typeof to === 'string' ? to.trim() : '';
  const [upper, lower] = [text.toUpperCase(), text.toLowerCase()];
  if (lower === 'float32' || lower === 'float16' || lower === 'bfloat16')
    return { name: lower, encoding: { kind: 'float', type: lower } };
  if (Object.hasOwn(MIXES, upper))
    return { name: upper, encoding: { kind: 'ggml', type: MIXES[upper as Mix] }, mix: upper as Mix };
  if (ggmlTargets().includes(upper))
    return { name: upper, encoding: { kind: 'ggml', type: upper as EncodableGgmlType } };
  if (isQuantizedDType(lower)) return { name: lower, encoding: { kind: 'scaled', type: lower, blockSize } };
  const expected = `float32, float16, bfloat16, a dtype such as int8, int4, nf4 or float8e4m3fn, or one of ${ggmlTargets().join(', ')}`;
  return refuseValue('ARGUMENT', 'to', to, expected);
}

function checkHolds(format: WritableFormat, { kind, type }: Encoding): void {
  const { canHold, holds } = WRITERS[format];
  const values = { dtype: type, shape: [], byteLength: 0, chunks: () => [] };
  if (format === 'safetensors' || (kind !== 'scaled' && canHold({ name: '', values }, false))) return;
  refuse(
    'ARGUMENT',
    `${format} holds only ${holds}; write ${kind === 'scaled' ? 'scaled ' : ''}${type} to a .safetensors file`,
  );
}

function onnxTarget(to: unknown, blockSize: number | undefined): Target | undefined {
  const type = typeof to === 'string' ? to.trim().toLowerCase() : to;
  if (type !== undefined && !ONNX_TYPES.includes(type as string))
    refuseValue('ARGUMENT', 'to', to, 'float16, int8 or int4 for ONNX');
  if (blockSize !== undefined && (type !== 'int4' || !ONNX_BLOCK_SIZES.includes(blockSize)))
    refuseValue('ARGUMENT', 'blockSize', blockSize, '16, 32, 64, 128 or 256, and in ONNX only with int4');
  return type === undefined ? undefined : targetNamed(type, blockSize ?? DEFAULT_BLOCK_SIZE);
}

export function readTarget(format: ConvertibleFormat, to: unknown, blockSize: unknown): Target | undefined {
  const size = readInteger(blockSize, 'blockSize', 'ARGUMENT');
  if (format === 'onnx') return onnxTarget(to, size);
  if (size !== undefined && size < 1) refuseValue('ARGUMENT', 'blockSize', size, 'a whole number from 1');
  const target = to === undefined ? undefined : targetNamed(to, size ?? DEFAULT_BLOCK_SIZE);
  const encoding = target?.encoding;
  const isOwnSize = encoding?.kind === 'ggml' && size === GGML_TYPES[encoding.type].blockValues;
  if (size !== undefined && encoding?.kind !== 'scaled' && !isOwnSize)
    refuse(
      'ARGUMENT',
      'blockSize goes with a dtype such as int4 or nf4; floats have no blocks, and GGML types have their own',
    );
  if (encoding) checkHolds(format, encoding);
  return target;
}
