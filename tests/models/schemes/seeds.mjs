// A small file of each scheme, for the fuzzer. All are readable with SCHEME_CONFIG.
import { writeSafetensors } from '../writers/safetensors.mjs';
import * as encode from './encoders.mjs';

export const SCHEME_CONFIG = { quantization: { bits: 4, group_size: 32 }, expert_dtype: 'fp4' };

const shape = [8, 64];

export const SCHEME_WEIGHTS = [
  encode.gptq({ shape, index: 'shuffled' }),
  encode.gptq({ shape: [32, 32], bits: 3, zeros: 'fields', index: 'none' }),
  encode.awq({ shape }),
  encode.awq({ shape: [2, 64], zeroWords: 4 }),
  encode.bitsandbytes4({ shape: [5, 27] }),
  encode.bitsandbytes4({ shape, nested: 4 }),
  encode.bitsandbytes8({ shape: [3, 5] }),
  encode.mlxAffine({ shape: [2, 2, 64] }),
  encode.microscaled({ shape, mode: 'mxfp8', codes: ['x.weight', 'U32'], scales: ['x.scales', 'U8'] }),
  encode.packedIntegers({ shape, zeros: 'packed', index: 'shuffled' }),
  encode.nvfp4({
    shape,
    names: ['x.weight_packed', 'x.weight_scale', 'x.weight_global_scale'],
    second: [3],
    divides: true,
  }),
  encode.withInputsFirst(
    encode.nvfp4({ shape: [2, 3, 16], names: ['x', 'x_weight_scale', 'x_weight_scale_2'], second: [2, 3] }),
  ),
  encode.bitmask({ shape: [4, 11] }),
  encode.bitmask({ shape: [4, 12], twoOfFour: true, float8: true }),
  encode.microscaled({ shape, mode: 'mxfp4', codes: ['x.weight', 'U8'], scales: ['x.weight_scale', 'U8'] }),
  encode.microscaled({ shape, mode: 'mxfp4', codes: ['x.weight', 'I8'], scales: ['x.scale', 'F8_E8M0'] }),
  encode.gptOss({ shape: [2, 2, 32] }),
  encode.scaledFloat8({ shape: [4, 8], block: [2, 4], names: ['x.weight', 'x.qscale_weight'] }),
];

export const SCHEME_SEEDS = SCHEME_WEIGHTS.map(({ tensors }) => writeSafetensors(tensors));
