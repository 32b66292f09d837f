import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cast, densify } from 'tensorbits';
import { openModelFile } from 'tensorbits/node';
import { assertRefused, assertValues, temporaryFolder } from '../helpers.mjs';
import { writeSafetensors } from '../writers/safetensors.mjs';
import { assertDecodes, assertNotDecoded, changed, configWith, without } from './checks.mjs';
import { bitmask, entry, microscaled, nvfp4, packedIntegers } from './encoders.mjs';

function config(weights, rest) {
  const groups = Object.fromEntries(weights.map((each, i) => [`group_${i}`, { targets: ['Linear'], weights: each }]));
  return configWith({ quant_method: 'compressed-tensors', config_groups: groups, ...rest });
}

for (const bits of [2, 3, 4, 8]) {
  test(`packed integers of ${bits} bits, with each kind of zero point and group index`, async () => {
    for (const zeros of ['none', 'packed', 'bytes']) {
      await assertDecodes(packedIntegers({ shape: [42, 96], bits, zeros }));
      await assertDecodes(packedIntegers({ shape: [3, 10, 100], bits, zeros, size: 100 }));
    }
    for (const index of ['shuffled', 'unset'])
      await assertDecodes(packedIntegers({ shape: [10, 96], bits, zeros: 'packed', index }));
  });
}

test('packed integers take from the config what shapes leave open', async () => {
  const groups = [
    { num_bits: 8, group_size: 48 },
    { num_bits: 4, group_size: 64 },
  ];
  await assertDecodes(packedIntegers({ shape: [4, 96], size: 64 }), config(groups));
  const tiles = config([{ num_bits: 4, group_size: null, block_structure: [1, 64] }]);
  await assertDecodes(packedIntegers({ shape: [4, 96], size: 64 }), tiles);
  const narrow = packedIntegers({ shape: [4, 6], size: 6 });
  await assertDecodes(narrow, config(groups));
  await assertNotDecoded(narrow, {}, /width of its codes; expected config\.json/);
});

test('packed integers are refused where the config shows that they are not what they seem', async () => {
  const weight = packedIntegers({ shape: [4, 64], bits: 8 });
  await assertNotDecoded(weight, config([{ num_bits: 7 }]), /spare bits/);
  await assertNotDecoded(weight, config([{ num_bits: 4 }]), /rows of 64 codes/);
  await assertNotDecoded(weight, config([{ num_bits: 8, symmetric: false }]), /no weight_zero_point/);
  await assertNotDecoded(weight, config([{ num_bits: 8 }], { format: 'marlin-24' }), /"marlin-24"/);
  const rotating = (location) =>
    config([{ num_bits: 8 }], { transform_config: { config_groups: { u: { apply: [{ location }] } } } });
  await assertNotDecoded(weight, rotating('input'), /transform_config/);
  await assertDecodes(weight, rotating('weight_input'));
  await assertNotDecoded(changed(weight, entry('x.weight_shape', 'I64', [2], [4, -64])), {}, /expected sizes/);
});

test('a weight is refused without the zero point or the group index that the config states', async () => {
  const tensors = [entry('x.weight', 'I8', [2, 1], [3, 4]), entry('x.weight_scale', 'F32', [2, 1], [1, 10])];
  const bytes = { tensors, shape: [2, 1], values: [2, 20] };
  const asymmetric = config([{ num_bits: 8, symmetric: false }]);
  await assertDecodes(changed(bytes, entry('x.weight_zero_point', 'I8', [2, 1], [1, 2])), asymmetric);
  await assertNotDecoded(bytes, asymmetric, /no weight_zero_point/);
  await assertDecodes({ ...bytes, values: [3, 40] });

  const shuffled = packedIntegers({ shape: [4, 64], index: 'shuffled' });
  const ordering = (actorder) => config([{ num_bits: 4, actorder }]);
  await assertDecodes(shuffled, ordering('group'));
  await assertNotDecoded(without(shuffled, 'x.weight_g_idx'), ordering('group'), /no weight_g_idx/);
  await assertDecodes(packedIntegers({ shape: [4, 64] }), ordering('weight'));
});

test('NVFP4 is divided by its global scale, and MXFP4 and MXFP8 have exponents in plain bytes', async () => {
  const shape = [10, 64];
  const names = ['x.weight_packed', 'x.weight_scale', 'x.weight_global_scale'];
  await assertDecodes(nvfp4({ shape, names, second: [1234.5], divides: true }));
  const scales = ['x.weight_scale', 'U8'];
  await assertDecodes(microscaled({ shape, mode: 'mxfp4', codes: ['x.weight_packed', 'U8'], scales }));
  await assertDecodes(microscaled({ shape, mode: 'mxfp8', codes: ['x.weight', 'F8_E4M3'], scales }));
  await assertNotDecoded(
    microscaled({ shape, mode: 'nvfp4', codes: ['x.weight_packed', 'U8'], scales }),
    {},
    /weight_global_scale/,
  );
});

test('bitmask and 2:4 weights are expanded, then scaled', async () => {
  for (const float8 of [false, true]) {
    await assertDecodes(bitmask({ shape: [11, 21], float8 }));
    await assertDecodes(bitmask({ shape: [11, 20], float8, twoOfFour: true }));
  }
  const weight = bitmask({ shape: [5, 9] });
  const sparse = await (await assertDecodes(weight)).readSparse();
  assert.deepEqual([...cast(densify(sparse), 'float32').data], weight.values);
});

test('a shard of kept floats finds their bitmask in another', async (t) => {
  const { tensors, values } = bitmask({ shape: [5, 8], twoOfFour: true });
  const folder = temporaryFolder(t);
  const files = [1, 2].map((part) => `model-0000${part}-of-00002.safetensors`);
  const [first, second] = files.map((file) => join(folder, file));
  const weightMap = Object.fromEntries(tensors.map(({ name }, i) => [name, files[Math.min(i, 1)]]));
  writeFileSync(first, writeSafetensors(tensors.slice(0, 1)));
  writeFileSync(second, writeSafetensors(tensors.slice(1)));
  writeFileSync(join(folder, 'model.safetensors.index.json'), JSON.stringify({ weight_map: weightMap }));
  const open = async () => (await openModelFile(first)).get('x.compressed');
  await assertValues(await open(), values);
  rmSync(second);
  await assertRefused((await open()).readFloat32(), /missing or damaged/);
});

test('a bitmask that does not fit its values is refused', async () => {
  const weight = bitmask({ shape: [2, 8], twoOfFour: true });
  const tall = bitmask({ shape: [3, 8], twoOfFour: true });
  await assertNotDecoded(changed(weight, entry('x.bitmask', 'U8', [2, 1], [255, 3])), {}, /values/);
  await assertNotDecoded(changed(tall, entry('x.bitmask', 'U8', [3, 1], [0x33, 0x3f, 3])), {}, /as many values/);
  await assertNotDecoded(changed(tall, entry('x.row_offsets', 'I64', [3], [0, 4, 9])), {}, /as many values/);
  await assertNotDecoded(changed(weight, entry('x.row_offsets', 'I64', [2], [9, 4])), {}, /does not ascend/);
  await assertNotDecoded(changed(weight, entry('x.shape', 'I64', [2], [2, 2 ** 30])), {}, /bitmask/);
});
