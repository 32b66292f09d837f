import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { openModel } from 'tensorbits/models';
import { FILE_SETS } from './fuzz-file-sets.mjs';
import { EXTERNAL_DATA, SEEDS } from './fuzz-seeds.mjs';
import { SCHEME_CONFIG, SCHEME_SEEDS } from './schemes/seeds.mjs';

test("the fuzzer's seeds are readable before they are mutated", async () => {
  for (const seed of [...SEEDS, ...FILE_SETS.map((files) => ({ files }))]) {
    const { tensors } = await openModel(seed, { externalData: EXTERNAL_DATA });
    for (const tensor of tensors.filter(({ encoding }) => encoding !== 'string'))
      assert.deepEqual((await tensor.readFloat32()).shape, tensor.shape);
  }
  for (const seed of SCHEME_SEEDS) {
    const [weight] = (await openModel(seed, { config: SCHEME_CONFIG })).tensors;
    assert.deepEqual((await weight.readFloat32()).shape, weight.shape);
  }
});

test('mutated models give results or TensorErrors', () => {
  const fuzzer = fileURLToPath(new URL('fuzz.mjs', import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, [fuzzer, '--seconds=3'], { encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  assert.match(stdout, /[1-9]\d* tensors read/);
});
