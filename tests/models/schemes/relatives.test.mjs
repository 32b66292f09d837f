// Schemes that have the layout of another, under names or settings of their own; and BitNet.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { floatsOf, sequence } from '../helpers.mjs';
import { assertDecodes, assertNotDecoded, changed, configWith, openWeight } from './checks.mjs';
import { awq, bitnet, entry, gptq, microscaled, scaledFloat8 } from './encoders.mjs';

const shape = [64, 96];
const autoRound = (packing_format, rest) =>
  configWith({ quant_method: 'auto-round', packing_format, bits: 4, group_size: 32, ...rest });

test('AutoRound packs as GPTQ or as AWQ does, with settings for single layers', async () => {
  for (const bits of [2, 3, 4, 8])
    await assertDecodes(gptq({ shape, bits, zeros: 'unwrapped', index: 'none' }), autoRound('auto_round:auto_gptq'));
  const own = { extra_config: { x: { group_size: 64 } } };
  await assertDecodes(
    gptq({ shape, size: 64, symmetric: true, index: 'none' }),
    autoRound('auto_round:auto_gptq', own),
  );
  await assertDecodes(awq({ shape }), autoRound('auto_round:auto_awq'));
  await assertDecodes(awq({ shape, size: 64 }), autoRound('auto_round:auto_awq', own));
  await assertNotDecoded(awq({ shape }), autoRound('auto_round:auto_gptq'), /quant_method/);
  await assertNotDecoded(gptq({ shape }), autoRound('auto_round:other'), /"auto-round"/);
  await assertNotDecoded(
    awq({ shape }),
    autoRound('auto_round:auto_awq', { spinquant_config: { r4: true } }),
    /rotates/,
  );
});

test("transformers' mxfp8 has a byte of exponent for every 32", async () => {
  const weight = microscaled({
    shape,
    mode: 'mxfp8',
    codes: ['x.weight', 'F8_E4M3'],
    scales: ['x.weight_scale_inv', 'U8'],
  });
  await assertDecodes(weight, configWith({ quant_method: 'mxfp8', weight_block_size: [1, 32] }));
  await assertDecodes(weight);
});

test("ModelOpt's tiles keep the axes of a block, and its MXFP4 has the plain names", async () => {
  const modelOpt = (quant_algo) => configWith({ quant_method: 'modelopt', quant_algo });
  await assertDecodes(
    scaledFloat8({ shape: [256, 256], block: [128, 128], scaleShape: [2, 1, 2, 1] }),
    modelOpt('fp8_pb_wo'),
  );
  await assertDecodes(scaledFloat8({ shape: [2, 4, 8], block: [1, 2, 2], scaleShape: [2, 2, 1, 4, 1] }));
  await assertDecodes(
    microscaled({ shape, mode: 'mxfp4', codes: ['x.weight', 'U8'], scales: ['x.weight_scale', 'U8'] }),
    modelOpt('MXFP4'),
  );
});

const DEEPSEEK = {
  'config.json': { expert_dtype: 'fp4', quantization_config: { quant_method: 'fp8', weight_block_size: [128, 128] } },
};

test("DeepSeek V4's int8 is pairs of float4 where the config says so, and is otherwise refused", async () => {
  for (const name of ['x.weight_scale_inv', 'x.scale', 'x.weight_scale']) {
    const tensors = [
      entry('x.weight', 'I8', [2, 32], Array(64).fill(0x72)),
      entry(name, 'F8_E8M0', [2, 2], Array(4).fill(127)),
    ];
    await assertDecodes({ tensors, shape: [2, 64], values: sequence(128, (i) => (i % 2 ? 6 : 1)) }, DEEPSEEK);
    await assertNotDecoded({ tensors }, {}, /expert_dtype/);
    await assertNotDecoded({ tensors }, configWith({ quant_method: 'fp8' }), /expert_dtype/);
  }
  const weight = microscaled({ shape, mode: 'mxfp4', codes: ['x.weight', 'F4'], scales: ['x.scale', 'F8_E8M0'] });
  await assertDecodes(changed(weight, { ...weight.tensors[0], shape }));
});

test("DeepSeek's x.scale is a grid for float8, and a vector of that name is not taken for one", async () => {
  const names = ['x.weight', 'x.scale'];
  await assertDecodes(scaledFloat8({ shape: [130, 256], block: [128, 128], names }), DEEPSEEK);
  await assertDecodes(
    microscaled({ shape, mode: 'mxfp8', codes: ['x.weight', 'F8_E4M3'], scales: ['x.scale', 'F8_E8M0'] }),
    DEEPSEEK,
  );
  await assertNotDecoded(scaledFloat8({ shape: [4, 8], block: [1, 8], names, scaleShape: [4] }), {}, /DeepSeek/);
});

test("BitNet's scale divides or multiplies, as its class of layer says", async () => {
  const config = (rest) => configWith({ quant_method: 'bitnet', ...rest });
  await assertDecodes(bitnet({ shape: [40, 7], scale: 3 }), config());
  await assertDecodes(bitnet({ shape, divides: false }), config({ linear_class: 'autobitlinear' }));
  await assertNotDecoded(bitnet({ shape }), {}, /expected config\.json/);
  for (const dtype of ['I8', 'F32'])
    await assertNotDecoded(
      changed(bitnet({ shape }), entry('x.weight', dtype, [1, 2], [1, -1])),
      config(),
      /not packed/,
    );

  // The example in transformers' unpack_weights.
  const example = changed(
    bitnet({ shape, scale: 1 }),
    entry('x.weight', 'U8', [2, 2], [0b10100001, 0b00011000, 0b10010000, 0b00001010]),
  );
  assert.deepEqual(
    await floatsOf(await openWeight(example, config())),
    [0, -1, -1, 1, -1, 1, -1, 1, 1, 0, 0, -1, 1, -1, 1, -1],
  );
});
