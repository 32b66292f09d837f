import assert from 'node:assert/strict';
import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { openModelFile } from 'tensorbits/node';
import {
  converted,
  GRAPHS,
  modelOf,
  noise,
  op,
  outside,
  product,
  single,
  weight,
} from '../models/converting/onnx-graphs.mjs';
import { SAMPLE } from '../models/helpers.mjs';
import { workspace } from './support.mjs';

test('the command writes what convertModel does, and says what stayed', async (context) => {
  const { path, text, run } = await workspace(context);
  writeFileSync(path('a.onnx'), GRAPHS.Gemm.model);
  assert.match(
    await text('convert', 'a.onnx', 'b.onnx', '--to', 'int8'),
    /1 tensor to int8[\s\S]*under 1024 elements\): b/,
  );
  assert.deepEqual(
    new Uint8Array(readFileSync(path('b.onnx'))),
    (await converted(GRAPHS.Gemm.model, { to: 'int8' })).bytes,
  );
  const statusWithin = async (tolerance) =>
    (await run('compare', 'a.onnx', 'b.onnx', '--match', '^w$', '--tolerance', tolerance)).status;
  assert.deepEqual([await statusWithin('0.01'), await statusWithin('0.0001')], [0, 1]);
  assert.match(await text('convert', 'b.onnx', 'c.onnx', '--to', 'int8'), /Converted no tensor/);
});

test('compare measures int4 against the matrix that it was made from, whichever way that lay', async (context) => {
  const { path, text, run } = await workspace(context);
  const statusWithin = async (tolerance, ...files) => (await run('compare', ...files, '--tolerance', tolerance)).status;
  const gemm = (transB) => single(op('Gemm', ['x', 'w'], 'y', { transB }), [3, 64], 2, [weight('w', [64, 64])]);
  for (const model of [gemm(0), gemm(1), product([72, 40]), product([64, 64])]) {
    writeFileSync(path('a.onnx'), model);
    assert.match(await text('convert', 'a.onnx', 'b.onnx', '--to', 'int4', '--force'), /1 tensor to int4/);
    // Sixteen even steps leave an error of about a fifteenth of uniform noise.
    assert.equal(await statusWithin('0.1', 'a.onnx', 'b.onnx'), 0);
  }
  assert.equal(await statusWithin('0.1', 'b.onnx', 'a.onnx'), 0);
  assert.equal(await statusWithin('0.01', 'a.onnx', 'b.onnx'), 1);
  await text('convert', 'a.onnx', 'c.onnx', '--to', 'int8');
  assert.match((await run('compare', 'c.onnx', 'b.onnx')).stdout, /\bw \(stored transposed/);
});

test('what cannot be ONNX is refused, and nothing is written', async (context) => {
  const { path, fails, folder } = await workspace(context);
  writeFileSync(path('a.onnx'), product([72, 40]));
  await fails(/tflite.*only ONNX.*safetensors/, 'convert', SAMPLE, 'b.onnx');
  await fails(/float16, int8 or int4/, 'convert', 'a.onnx', 'b.onnx', '--to', 'nf4');
  await fails(/all of its tensors/, 'convert', 'a.onnx', 'b.onnx', '--match', 'w');
  // A TensorProto of one uint8.
  writeFileSync(path('input_0.pb'), Uint8Array.of(0x08, 1, 0x10, 2, 0x4a, 1, 7));
  await fails(/bare ONNX tensor has no graph.*npy/, 'convert', 'input_0.pb', 'b.onnx');
  assert.deepEqual(readdirSync(folder), ['a.onnx', 'input_0.pb']);
});

test('a result past 2 GiB has its weights in a file beside it', async (context) => {
  const { path, text, fails } = await workspace(context);
  const values = noise(4096).map((value, i) => (i < 64 ? 127 : Math.round(100 * value) + 0));
  const initializer = [
    weight('first', [1100], { dtype: 'uint8', values: noise(1100).map((_, i) => i % 256) }),
    outside('table', [2 ** 16, 2 ** 15], 'uint8', 'a.bin'),
    weight('w', [64, 64], { values }),
  ];
  writeFileSync(path('a.onnx'), modelOf({ node: [op('MatMul', ['x', 'w'], 'y')], initializer }));
  writeFileSync(path('a.bin'), Uint8Array.of(7));
  truncateSync(path('a.bin'), 2 ** 31);

  writeFileSync(path('c.onnx.data'), 'mine');
  await fails(/c\.onnx\.data.*exists/, 'convert', 'a.onnx', 'c.onnx', '--to', 'int8');
  assert.match(await text('convert', 'a.onnx', 'b.onnx', '--to', 'int8'), /b\.onnx, b\.onnx\.data/);
  const model = await openModelFile(path('b.onnx'));
  assert.deepEqual((await model.get('w').readFloat32()).data, values);
  assert.deepEqual(await model.get('first').readBytes(), initializer[0].rawData);
  assert.equal((await model.get('table').readBytes({ rows: [0, 1] }))[0], 7);
});
