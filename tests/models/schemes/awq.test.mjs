import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertDecodes, assertNotDecoded, configWith, openWeight } from './checks.mjs';
import { awq } from './encoders.mjs';

const config = (settings) => configWith({ quant_method: 'awq', bits: 4, zero_point: true, ...settings });

test('AWQ GEMM needs no config, unless its last group is short', async () => {
  await assertDecodes(awq({ shape: [40, 96] }));
  await assertDecodes(awq({ shape: [64, 64], size: 64 }), config({ version: 'GEMM', group_size: -1 }));
  await assertDecodes(awq({ shape: [40, 96], size: 64 }), config({ version: 'gemm', group_size: 64 }));
});

test('readStored gives AWQ GEMM in the 4 bits that the file has', async () => {
  const { dtype, data } = await (await openWeight(awq({ shape: [40, 96] }))).readStored();
  assert.deepEqual([dtype, data.byteLength], ['uint4', (40 * 96) / 2]);
});

test('AWQ GEMV skips the padding of its scales and zero points', async () => {
  for (const [inputs, size, zeroWords] of [
    [128, 64, 2],
    [96, 32, 4],
    [32, 32, 4],
    [1152, 128, 2],
  ]) {
    const weight = awq({ shape: [10, inputs], size, zeroWords });
    await assertDecodes(weight, config({ version: 'gemv', group_size: size }));
    await assertDecodes(weight, { 'quant_config.json': { version: 'GEMV', w_bit: 4, q_group_size: size } });
    await assertNotDecoded(weight, {}, /its group size; expected config\.json/);
  }
});

test('AWQ refuses a config that does not fit its tensors', async () => {
  const weight = awq({ shape: [8, 64] });
  await assertNotDecoded(weight, config({ version: 'marlin' }), /version, "marlin"/);
  await assertNotDecoded(weight, config({ bits: 8 }), /bits are not 4/);
  await assertNotDecoded(
    awq({ shape: [8, 256], zeroWords: 4 }),
    config({ group_size: 128 }),
    /expected int32 \[8, 1\]/,
  );
});
