import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { openModel } from 'tensorbits/models';
import { assertRefused, assertValues, countingSource, floatsOf, openTensor, sequence } from './helpers.mjs';
import { bytesOf, concat, uint64 } from './writers/bytes.mjs';
import { FORMATS, writeFloatModel } from './writers/index.mjs';

const VALUES = [1, 2, 3, 4, 5, 6];
const W = { name: 'w', shape: [3, 2], data: Float32Array.from(VALUES) };
const many = (count, length) =>
  sequence(count, (i) => ({ name: `t${i}`, shape: [length], data: new Float32Array(length) }));

for (const format of FORMATS) {
  const bytes = writeFloatModel(format, [W]);

  test(`${format}: opens every kind of source`, async () => {
    const shared = new Uint8Array(new SharedArrayBuffer(bytes.length));
    shared.set(bytes);
    const foreign = runInNewContext('Uint8Array').from(bytes);
    const shifted = Buffer.from(concat([[0], bytes])).subarray(1);
    for (const source of [bytes, bytes.buffer, shifted, shared, foreign, new Blob([bytes]), countingSource(bytes)]) {
      const model = await openModel(source);
      assert.equal(model.format, format);
      assert.deepEqual(await model.tensors[0].readFloat32(), { data: W.data, dtype: 'float32', shape: [3, 2] });
      assert.equal(await model.tensors[0].readSparse(), undefined);
    }
  });

  test(`${format}: results share no memory with the source or the tensor`, async () => {
    for (const source of [Buffer.from(bytes), countingSource(bytes.slice())]) {
      const tensor = await openTensor(source);
      for (const result of [await tensor.read(), await tensor.readFloat32()]) {
        result.data.fill(0);
        result.shape.fill(0);
      }
      (await tensor.readBytes()).fill(0);
      await assertValues(tensor, VALUES);
    }
  });

  test(`${format}: a file cut at any byte is refused, or still gives the right numbers`, async () => {
    for (let length = 0; length < bytes.length; length++) {
      const outcome = await openTensor(bytes.subarray(0, length))
        .then(floatsOf)
        .catch((error) => error.code);
      assert.deepEqual(outcome, Array.isArray(outcome) ? VALUES : 'FORMAT', `at ${length}`);
    }
  });

  test(`${format}: opening skips the data, and rows reads only its own`, async () => {
    const source = countingSource(writeFloatModel(format, many(8, 2 ** 16)));
    const { tensors } = await openModel(source);
    assert.ok(source.bytesRead < source.size / 20, `${source.bytesRead} of ${source.size} bytes were read`);
    source.bytesRead = 0;
    await tensors[5].readFloat32({ rows: [100, 110] });
    assert.equal(source.bytesRead, 40);
  });

  test(`${format}: 5,000 small tensors open in few reads`, async () => {
    const source = countingSource(writeFloatModel(format, many(5000, 1)));
    assert.equal((await openModel(source)).tensors.at(-1).name, 't4999');
    assert.ok(source.reads < 50, `${source.reads} reads`);
    assert.ok(source.bytesRead < 1.5 * source.size, `${source.bytesRead} of ${source.size} bytes were read`);
  });
}

const NOT_MODELS = [
  [/empty/, []],
  [/Git LFS pointer/, 'version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n'],
  [/HTML/, '\n<!DOCTYPE html><title>404</title>'],
  [/JSON/, '{"error":"Invalid credentials"}'],
  [/zip archive, as PyTorch/, 'PK\x03\x04\0\0\x08\x08\0\0archive/data.pkl'],
  [/pickle that torch.save did not write/, [0x80, 2, 0x4e, 0x2e]],
  [/a MATLAB or Octave file/, 'MATLAB 5.0 MAT-file, Platform: GLNXA64'],
  [/a MATLAB file, in HDF5/, 'MATLAB 7.3 MAT-file, Platform: GLNXA64'],
  [/an HDF5 file/, [0x89, 0x48, 0x44, 0x46, 13, 10, 26, 10]],
  [/a Matrix Market file/, '%%MatrixMarket matrix coordinate real general\n'],
  [/gzip/, [0x1f, 0x8b, 8, 0]],
  [/unknown format/, 'Entry not found'],
  [/unknown format/, new Uint8Array(1000)],
  [/not ONNX/, 'Bad gateway'],
  [/safetensors header .* past the end/, concat([uint64(2n ** 63n), '{"w":{}}'])],
];
for (const [message, content] of NOT_MODELS) {
  test(`refuses what is not a model with ${message}`, () => assertRefused(openModel(bytesOf(content)), message));
}

test('refuses an enormous header without reading it', async () => {
  const source = { ...countingSource(concat([uint64(2 ** 30), '{', new Uint8Array(8192)])), size: 2 ** 31 };
  await assertRefused(openModel(source), /limit is 100000000/, 'LIMIT');
  assert.equal(source.reads, 1);
});

test('refuses a source that fails or gives too little', async () => {
  const cause = new Error('offline');
  await assert.rejects(openModel({ size: 9, read: () => Promise.reject(cause) }), { code: 'IO', cause });
  await assertRefused(openModel({ size: 9, read: async () => new Uint8Array(3) }), /gave 3 bytes/);
});

test('refuses bad arguments to openModel', async () => {
  const bytes = writeFloatModel('gguf', [W]);
  for (const source of [undefined, null, 7, {}, { size: -1, read() {} }]) {
    await assertRefused(openModel(source), /source is .*; expected a Uint8Array/, 'ARGUMENT');
  }
  await assertRefused(openModel('model.onnx'), /use openModelFile/, 'ARGUMENT');
  await assertRefused(openModel(bytes, { external: {} }), /unknown key 'external'/, 'ARGUMENT');
  await assertRefused(openModel(bytes, { externalData: { a: 'a.bin' } }), /externalData\["a"\]/, 'ARGUMENT');
  structuredClone(bytes.buffer, { transfer: [bytes.buffer] });
  await assertRefused(openModel(bytes), /detached/, 'ARGUMENT');
});

test('fills out, and refuses bad rows and a bad out', async () => {
  const bytes = writeFloatModel('gguf', [W, { name: 'scalar', shape: [], data: Float32Array.of(1) }]);
  const [tensor, scalar] = (await openModel(bytes)).tensors;
  const out = new Float32Array(2);
  assert.equal((await tensor.readFloat32({ rows: [2, 3], out })).data, out);
  assert.deepEqual([...out], [5, 6]);
  await assertRefused(tensor.readFloat32({ out }), /out has length 2; expected 6/, 'ARGUMENT');
  await assertRefused(tensor.readFloat32({ out: new Float64Array(6) }), /a Float32Array/, 'ARGUMENT');
  await assertRefused(tensor.readFloat32({ out: new Float32Array(bytes.buffer, 0, 6) }), /overlaps/, 'ARGUMENT');
  await assertRefused(tensor.read({ row: [0, 1] }), /unknown key 'row'/, 'ARGUMENT');
  for (const rows of [1, [0], [0, 1.5], null]) await assertRefused(tensor.read({ rows }), /whole number/, 'ARGUMENT');
  for (const rows of [
    [-1, 1],
    [2, 1],
    [0, 4],
  ])
    await assertRefused(tensor.read({ rows }), /<= 3/, 'INDEX');
  await assertRefused(scalar.read({ rows: [0, 1] }), /scalar/, 'SHAPE');
});
