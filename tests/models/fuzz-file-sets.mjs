// Small valid models of several files.
import { INDEX, jsonBytes, writeShards, writeSplitGguf } from './writers/checkpoints.mjs';
import { writeTfjs } from './writers/tfjs.mjs';

const floats = (name, shape) => ({ name, dtype: 'F32', shape, data: new Float32Array(shape[0] * shape[1]).fill(2) });
const codes = (name, dtype) => ({ name, dtype, shape: [4, 4], data: Uint8Array.from({ length: 16 }, (_, i) => 3 * i) });

const shards = writeShards([
  [codes('a.weight', 'F8_E4M3'), floats('b.weight_scale', [4, 1])],
  [floats('a.weight_scale_inv', [2, 2]), codes('b.weight', 'I8')],
]);
const config = jsonBytes({ quantization_config: { quant_method: 'fp8', weight_block_size: [2, 2] } });
const { [INDEX]: _, ...withoutIndex } = shards;

export const FILE_SETS = [
  { ...shards, 'config.json': config },
  withoutIndex,
  writeTfjs([
    [
      { name: 's', dtype: 'string', shape: [1], data: [1, 0, 0, 0, 97] },
      { ...floats('f', [3, 2]), dtype: 'float32' },
      { ...codes('q', 'float32'), quantization: { dtype: 'uint8', scale: 2, min: -1 } },
      { ...codes('i', 'int32'), quantization: { dtype: 'uint8', scale: 1.5, min: 3 } },
    ],
  ]),
  writeSplitGguf([[floats('a', [2, 2])], [floats('b', [1, 3])]]),
];
