import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { convertModel, openModel, writeModel } from 'tensorbits/models';
import { anyTensor, assertSameNumbers, isBeyond } from './any-tensor.mjs';
import { bytesOf, reopened } from './support.mjs';

const FORMATS = ['safetensors', 'gguf', 'npz', 'npy'];
const WAYS = {
  writeModel: (model, format) => writeModel(format, model.tensors),
  convertModel: (model, format) => convertModel(model, format),
  keep: (model, format) => convertModel(model, format, { to: 'float16', keep: /(?:)/ }),
};

/** Gives the copy, or nothing after a refusal that is due. */
async function checkedCopy(model, format, way, expected) {
  const bytes = bytesOf(WAYS[way](model, format));
  if (expected.some((numbers) => isBeyond(format, numbers))) return assert.rejects(bytes, { code: 'DTYPE' });
  const copy = await openModel(await bytes);
  assert.equal(copy.tensors.length, expected.length);
  // A lone array has no name, and safetensors may store its tensors in another order.
  const tensors = model.tensors.map(({ name }) => (expected.length > 1 ? copy.get(name) : copy.tensors[0]));
  for (const [i, numbers] of expected.entries()) await assertSameNumbers(tensors[i], numbers, `${format} tensor ${i}`);
  return { ...copy, tensors };
}

test('tensors of every form and dtype keep their numbers through every pair of formats, or are refused', () => {
  const way = fc.constantFrom(...Object.keys(WAYS));
  async function check(given, picks, firstWay, secondWay) {
    const source = await reopened('safetensors', { ...given.map(({ tensor }) => tensor) });
    for (const first of FORMATS) {
      const kept = picks.filter((pick) => pick < given.length).slice(0, first === 'npy' ? 1 : undefined);
      const expected = kept.map((pick) => given[pick].numbers);
      const middle = await checkedCopy(
        { ...source, tensors: kept.map((pick) => source.get(`${pick}`)) },
        first,
        firstWay,
        expected,
      );
      for (const second of middle ? FORMATS : []) {
        const count = second === 'npy' ? 1 : undefined;
        await checkedCopy(
          { ...middle, metadata: {}, tensors: middle.tensors.slice(0, count) },
          second,
          secondWay,
          expected.slice(0, count),
        );
      }
    }
  }
  const picks = fc.shuffledSubarray([1, 2]).map((others) => [0, ...others]);
  return fc.assert(fc.asyncProperty(fc.array(anyTensor, { minLength: 1, maxLength: 3 }), picks, way, way, check), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: 150,
  });
});

test('a tensor in memory goes to each format with its numbers, or is refused by the call', () => {
  async function check({ tensor, numbers }, format) {
    let stream;
    try {
      stream = writeModel(format, { tensor });
    } catch (error) {
      return assert.deepEqual([error.code, format === 'safetensors'], ['DTYPE', false], error);
    }
    await assertSameNumbers((await openModel(await bytesOf(stream))).tensors[0], numbers, format);
  }
  return fc.assert(fc.asyncProperty(anyTensor, fc.constantFrom(...FORMATS), check), {
    seed: Number(process.env.SEED ?? 1),
    numRuns: 400,
  });
});
