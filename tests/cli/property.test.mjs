import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { convertModel } from 'tensorbits/models';
import { openModelFile, saveModelFile } from 'tensorbits/node';
import { anyTensor, assertSameNumbers, isBeyond } from '../models/writing/any-tensor.mjs';
import { bytesOf, wavy } from '../models/writing/support.mjs';
import { workspace } from './support.mjs';

const TARGETS = { safetensors: 'uint4', gguf: 'Q8_0', npz: 'float16' };
/** Long enough for a second thread to start, so that it gets the tensors that follow. */
const first = wavy(1030, 2048);

for (const [i, from] of Object.keys(TARGETS).entries()) {
  test(`tensors of every form go from ${from} to each format, filtered and on one or two threads`, async (context) => {
    const drawn = fc.sample(anyTensor, { seed: Number(process.env.SEED ?? 1) + i, numRuns: 60 });
    const given = drawn.filter(({ numbers }) => !isBeyond('gguf', numbers));
    const named = given.map(({ tensor }, i) => [`t${i}`, tensor]);
    const { path, text, json } = await workspace(context, { 'all.safetensors': [['first', first], ...named] });
    const source = `source.${from}`;
    await saveModelFile(path(source), (await openModelFile(path('all.safetensors'))).tensors);
    const model = await openModelFile(path(source));

    for (const [format, to] of Object.entries(TARGETS)) {
      const filters = ['--match', '[0-3]$', '--match', '[4-7t]$', '--keep', '[0-3]$', '--to', to];
      const { tensors } = await json('convert', source, `2.${format}`, ...filters, '--threads', '2');
      await text('convert', source, `1.${format}`, ...filters, '--threads', '1');
      const chosen = model.tensors.filter(({ name }) => /[0-7t]$/.test(name));
      const expected = await bytesOf(convertModel({ ...model, tensors: chosen }, format, { to, keep: /[0-3]$/ }));
      for (const threads of [1, 2])
        assert.ok(readFileSync(path(`${threads}.${format}`)).equals(expected), `${threads} to ${format}`);

      const copy = await openModelFile(path(`2.${format}`));
      const exact = tensors.filter(
        ({ name, reason }) => /[0-3]$/.test(name) || (reason && !/whole blocks/.test(reason)),
      );
      assert.ok(exact.length > 20);
      for (const { name } of exact)
        await assertSameNumbers(copy.get(name), given[name.slice(1)].numbers, `${name} in ${format}`);
    }
    const equal = await json('compare', 'all.safetensors', source, '--tolerance', '0', '--threads', '2');
    assert.equal(equal.tensors.length, 1 + given.length);
  });
}
