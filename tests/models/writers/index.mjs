import { GGML, writeGguf } from './gguf.mjs';
import { ONNX, writeOnnx } from './onnx.mjs';
import { writeSafetensors } from './safetensors.mjs';
import { TFLITE, writeTflite } from './tflite.mjs';

export const FORMATS = ['tflite', 'onnx', 'safetensors', 'gguf'];

/** The bytes of a model in any format, from tensors `{ name, shape, data }` whose data is a Float32Array. */
export function writeFloatModel(format, tensors) {
  const typed = (fields) => tensors.map((tensor) => ({ ...tensor, ...fields }));
  if (format === 'tflite') return writeTflite([typed({ type: TFLITE.float32 })]);
  if (format === 'onnx') return writeOnnx({ initializers: typed({ type: ONNX.float32 }) });
  if (format === 'safetensors') return writeSafetensors(typed({ dtype: 'F32' }));
  return writeGguf(typed({ type: GGML.F32 }));
}
