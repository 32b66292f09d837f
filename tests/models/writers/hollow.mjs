import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { GGML, writeGguf } from './gguf.mjs';
import { writeSafetensors } from './safetensors.mjs';

/** Writes a float32 matrix of zeros as a hole in the file, which takes no disk space, and then `[1, 2, 3]`. */
export function writeHollowModel(path, format, shape) {
  const last = Float32Array.of(1, 2, 3);
  const size = 4 * shape[0] * shape[1];
  const tensors = [
    { name: 'large', dtype: 'F32', type: GGML.F32, shape, size },
    { name: 'last', dtype: 'F32', type: GGML.F32, shape: [3], size: last.byteLength },
  ];
  const header = format === 'gguf' ? writeGguf(tensors) : writeSafetensors(tensors);
  writeFileSync(path, header);
  truncateSync(path, header.length + size);
  appendFileSync(path, last);
  return path;
}
