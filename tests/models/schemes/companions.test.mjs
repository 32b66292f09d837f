// A weight that lacks a companion, or whose config cannot be read, is never passed off as numbers.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { TensorError } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { answers } from '../../../scripts/lib/shell.mjs';
import { assertRefused, floatsOf, populate, temporaryFolder } from '../helpers.mjs';
import { partName } from '../writers/checkpoints.mjs';
import { writeSafetensors } from '../writers/safetensors.mjs';
import { assertDecodes, assertNotDecoded, changed, configWith, openWeight, without } from './checks.mjs';
import * as encode from './encoders.mjs';
import { SCHEME_WEIGHTS } from './seeds.mjs';

const shape = [32, 64];
const openBytes = async ({ tensors, metadata }, config) =>
  (await openModel(writeSafetensors(tensors, metadata), { config })).get(tensors[0].name);

async function assertSameOrRefused(tensor, expected, what) {
  const result = await floatsOf(tensor).catch((error) => error);
  if (result instanceof TensorError) assert.equal(result.code, 'FORMAT', what);
  else assert.deepEqual(result, expected, what);
}

test('bare bytes without any one companion of any scheme give the same numbers or a refusal', async () => {
  for (const weight of SCHEME_WEIGHTS) {
    const [codes, ...companions] = weight.tensors;
    // Alone in a file, these are what unscaled tensors of their types look like.
    if (companions.length === 1 && codes.name === 'x.weight') continue;
    const expected = await floatsOf(await openBytes(weight)).catch(() => undefined);
    for (const { name } of companions)
      await assertSameOrRefused(await openBytes(without(weight, name)), expected, `${codes.name} without ${name}`);
  }
});

function entriesOf(path) {
  const bytes = readFileSync(path);
  const start = 8 + Number(bytes.readBigUInt64LE());
  const { __metadata__: metadata, ...header } = JSON.parse(bytes.subarray(8, start));
  const tensors = Object.entries(header).map(
    ([
      name,
      {
        dtype,
        shape,
        data_offsets: [begin, end],
      },
    ]) => ({
      name,
      dtype,
      shape,
      data: bytes.subarray(start + begin, start + end),
    }),
  );
  return { tensors, metadata };
}

const FIXTURES = join(answers, 'checkpoints');
test("the tools' own checkpoints without any one tensor give the same numbers or a refusal", {
  skip: !existsSync(FIXTURES) && `there is no ${FIXTURES}`,
}, async () => {
  for (const answer of readdirSync(FIXTURES).filter((name) => name.endsWith('.expected.json'))) {
    const folder = join(FIXTURES, answer.replace('.expected.json', ''));
    const shards = readdirSync(folder)
      .filter((name) => name.endsWith('.safetensors'))
      .map((name) => entriesOf(join(folder, name)));
    const all = shards.flatMap(({ tensors }) => tensors);
    const config = readFileSync(join(folder, 'config.json'));
    const whole = await openModelFile(folder);
    for (const { name } of JSON.parse(readFileSync(join(FIXTURES, answer))).tensors) {
      const expected = await floatsOf(whole.get(name));
      const layer = name.replace(/(_blocks|\.[^.]+)$/, '');
      for (const dropped of all.filter((each) => each.name !== name && each.name.startsWith(layer))) {
        const bytes = writeSafetensors(
          all.filter((each) => each !== dropped),
          shards[0].metadata,
        );
        const ways = {
          'bare bytes': openModel(bytes),
          'bytes and a config': openModel(bytes, { config: JSON.parse(config) }),
          files: openModel({ files: { 'model.safetensors': bytes, 'config.json': config } }),
        };
        // Float8 with no scale anywhere in its file is also what an unscaled model is.
        if (answer.startsWith('ct_fp8')) delete ways['bare bytes'];
        for (const [way, model] of Object.entries(ways))
          await assertSameOrRefused((await model).get(name), expected, `${answer} without ${dropped.name}, as ${way}`);
      }
    }
  }
});

const OPTIONAL = [
  [encode.gptq({ shape, index: 'none', symmetric: true }), 'g_idx', { quant_method: 'gptq', bits: 4, desc_act: false }],
  [
    encode.packedIntegers({ shape }),
    'weight_zero_point',
    { config_groups: { a: { weights: { num_bits: 4, symmetric: true } } } },
  ],
  [
    encode.packedIntegers({ shape, zeros: 'packed' }),
    'weight_g_idx',
    { config_groups: { a: { weights: { num_bits: 4, symmetric: false } } } },
  ],
];
for (const [weight, companion, quantization_config] of OPTIONAL) {
  test(`only a config, a folder or a list of files shows that there is no ${companion}`, async (t) => {
    const expected = weight.values.map((value) => Math.fround(value) + 0);
    const [{ name }] = weight.tensors;
    await assertRefused(
      (await openBytes(weight)).readFloat32(),
      new RegExp(`${companion}.*config.*folder.*list of its files`),
    );
    assert.deepEqual(await floatsOf(await openBytes(weight, { quantization_config })), expected);
    assert.deepEqual(await floatsOf(await openWeight(weight)), expected);

    const bytes = writeSafetensors(weight.tensors);
    const folder = populate(temporaryFolder(t), { 'whole.safetensors': bytes, [partName(1, 2)]: bytes });
    const openFile = async (file) => (await openModelFile(join(folder, file))).get(name);
    assert.deepEqual(await floatsOf(await openFile('whole.safetensors')), expected);
    await assertRefused((await openFile(partName(1, 2))).readFloat32(), /00002-of-00002.*missing/);
  });
}

test('a config whose groups differ does not show that a zero point is absent', async () => {
  const [a, b] = [true, false].map((symmetric) => ({ weights: { num_bits: 4, symmetric } }));
  const tensor = await openBytes(encode.packedIntegers({ shape }), {
    quantization_config: { config_groups: { a, b } },
  });
  await assertRefused(tensor.readFloat32(), /weight_zero_point.*another shard/);
});

test('bare int8 is refused only where other weights have the zero point that it lacks, and scaled float8 reads', async () => {
  const layer = (x) => [
    encode.entry(`${x}.weight`, 'I8', [1, 2], [1, 2]),
    encode.entry(`${x}.weight_scale`, 'F32', [], [2]),
  ];
  const tensors = [...layer('x'), ...layer('y'), encode.entry('y.weight_zero_point', 'I8', [], [1])];
  await assertRefused((await openBytes({ tensors })).readFloat32(), /weight_zero_point.*another shard/);
  const metadata = { format: 'pt' };
  assert.deepEqual(await floatsOf(await openBytes({ tensors: layer('x'), metadata })), [2, 4]);
  assert.deepEqual(await floatsOf(await openBytes({ tensors: layer('x').slice(0, 1), metadata })), [1, 2]);
  const float8 = encode.scaledFloat8({ shape: [2, 4], block: [1, 4] });
  assert.deepEqual(await floatsOf(await openBytes(float8)), float8.values);
});

test('codes that are alone are refused where their name or shape gives them away', async () => {
  const mlx = { ...encode.mlxAffine({ shape }), metadata: { format: 'mlx' } };
  for (const weight of [
    encode.gptOss({ shape: [2, 2, 32] }),
    encode.bitmask({ shape, twoOfFour: true }),
    encode.bitsandbytes4({ shape }),
    mlx,
  ])
    await assertNotDecoded({ ...weight, tensors: weight.tensors.slice(0, 1) }, {}, /without a tensor|no scale/);
});

test('a config that is cut or in UTF-16 refuses codes by its name, and leaves floats', async () => {
  const weight = changed(encode.scaledFloat8({ shape: [2, 4], block: [1, 4] }), encode.entry('norm', 'F32', [1], [3]));
  const text = JSON.stringify(configWith({ quant_method: 'fp8' })['config.json']);
  for (const config of [Buffer.from(text.slice(0, 30)), Buffer.from(`\ufeff${text}`, 'utf16le'), Buffer.alloc(0)]) {
    const model = await openModel({
      files: { 'model.safetensors': writeSafetensors(weight.tensors), 'config.json': config },
    });
    await assertRefused(model.get('x.weight').readFloat32(), /"config\.json"/);
    assert.deepEqual(await floatsOf(model.get('norm')), [3]);
  }
});

test('rotated GPTQ weights are refused, whichever config says so', async () => {
  const weight = encode.gptq({ shape });
  const plain = { quant_method: 'gptq', bits: 4 };
  for (const rotated of [
    { rotation: 'hadamard' },
    { meta: { rotation: 'random' } },
    { rotation_config: { block_size: 32 } },
  ]) {
    await assertNotDecoded(weight, configWith({ ...plain, ...rotated }), /rotates weights/);
    await assertNotDecoded(weight, { ...configWith(plain), 'quantize_config.json': rotated }, /rotates weights/);
  }
  await assertDecodes(weight, configWith({ ...plain, rotation: null, rotation_config: {} }));
});

const nvfp4At = (layer, shape) =>
  encode.nvfp4({
    shape,
    names: ['weight', 'weight_scale', 'weight_scale_2'].map((name) => `${layer}.${name}`),
    second: [2],
  });

test("ComfyUI's description of a layer counts under any prefix", async () => {
  const naming = (layer) => ({ _quantization_metadata: JSON.stringify({ layers: { [layer]: { format: 'nvfp4' } } }) });
  for (const prefix of ['', 'net.', 'model.model.', 'model.diffusion_model.', 'a.b.c.d.']) {
    await assertNotDecoded(
      { ...nvfp4At(`${prefix}blocks.0.mlp`, shape), metadata: naming('blocks.0.mlp') },
      {},
      /"nvfp4"/,
    );
    await assertNotDecoded(
      { ...nvfp4At('blocks.0.mlp', shape), metadata: naming(`${prefix}blocks.0.mlp`) },
      {},
      /"nvfp4"/,
    );
  }
  await assertDecodes({ ...nvfp4At('net.subblocks.0.mlp', shape), metadata: naming('blocks.0.mlp') });
});

test("ModelOpt's scales are refused where they may be swizzled", async () => {
  const metadata = { quantization_config: '{"quant_algo":"NVFP4"}' };
  await assertNotDecoded({ ...nvfp4At('x', [128, 64]), metadata }, {}, /may be swizzled/);
  await assertDecodes({ ...nvfp4At('x', [64, 64]), metadata });
  await assertDecodes(nvfp4At('x', [128, 64]));
});
