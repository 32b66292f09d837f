import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { openModelFile } from 'tensorbits/node';
import { assertRefused, assertValues, populate, temporaryFolder } from './helpers.mjs';
import { writeFloatModel } from './writers/index.mjs';
import { ONNX, writeOnnx } from './writers/onnx.mjs';

const DATA = Float32Array.of(1, 2);
const modelOf = (...locations) =>
  writeOnnx({
    initializers: locations.map((location) => ({ type: ONNX.float32, shape: [2], external: { location } })),
  });

test('finds external data beside the model and below it, by path or URL', async (t) => {
  const files = { 'a b.onnx': modelOf('data', './sub/data', '..data', 'link'), data: DATA, 'sub/data': DATA };
  const path = join(populate(temporaryFolder(t), { ...files, '..data': DATA, link: 'sub/data' }), 'a b.onnx');
  for (const given of [path, pathToFileURL(path)]) {
    for (const tensor of (await openModelFile(given)).tensors) await assertValues(tensor, [1, 2]);
  }
});

test("refuses external data outside the model's folder", async (t) => {
  const folder = temporaryFolder(t);
  const locations = ['../other', 'sub/../../other', join(folder, 'other'), 'link', 'up/other', '../model2/data'];
  const links = { 'model/link': '../other', 'model/up': '..' };
  populate(folder, { 'model/m.onnx': modelOf(...locations), other: DATA, 'model2/data': DATA, ...links });
  const { tensors } = await openModelFile(join(folder, 'model/m.onnx'));
  assert.equal(tensors.length, locations.length);
  for (const tensor of tensors) await assertRefused(tensor.readBytes(), /outside the model's folder/);
});

test('follows the links of a Hugging Face cache, but no further', async (t) => {
  const folder = populate(temporaryFolder(t), {
    'blobs/1': modelOf('m.onnx_data', 'stray'),
    'blobs/2': DATA,
    other: DATA,
    'snapshots/main/m.onnx': '../../blobs/1',
    'snapshots/main/m.onnx_data': '../../blobs/2',
    'snapshots/main/stray': '../../other',
  });
  const { tensors } = await openModelFile(join(folder, 'snapshots/main/m.onnx'));
  await assertValues(tensors[0], [1, 2]);
  await assertRefused(tensors[1].readFloat32(), /outside the model's folder/);
});

test('says when external data is missing, is a folder or has changed', async (t) => {
  const folder = populate(temporaryFolder(t), { 'm.onnx': modelOf('gone', 'sub', 'sub/data'), 'sub/data': DATA });
  const { tensors } = await openModelFile(join(folder, 'm.onnx'));
  await assertRefused(tensors[0].readFloat32(), /"gone" is missing/);
  await assertRefused(tensors[1].readFloat32(), /is a folder/);
  await assertValues(tensors[2], [1, 2]);
  appendFileSync(join(folder, 'sub/data'), 'more');
  await assertRefused(tensors[2].readFloat32(), /changed since it was opened/, 'IO');
});

test('refuses a bad path, and names the file that is damaged', async (t) => {
  const folder = populate(temporaryFolder(t), { empty: new Uint8Array(0) });
  await assertRefused(openModelFile(join(folder, 'gone')), /no such file/, 'ARGUMENT');
  await assertRefused(openModelFile(folder), /is a folder that holds no model/, 'ARGUMENT');
  await assertRefused(openModelFile(new URL('data:,model')), /scheme file/, 'ARGUMENT');
  await assertRefused(openModelFile(DATA), /use openModel/, 'ARGUMENT');
  await assertRefused(openModelFile(join(folder, 'empty')), /^openModelFile: ".*empty": the file is empty/);
});

test('an empty path is not the working folder', () => assertRefused(openModelFile(''), /no such file/, 'ARGUMENT'));

test('timers run while a file is read', async (t) => {
  const data = new Float32Array(2 ** 21).map((_, i) => i);
  const folder = populate(temporaryFolder(t), {
    'm.gguf': writeFloatModel('gguf', [{ name: 'w', shape: [data.length], data }]),
  });
  const tensor = (await openModelFile(folder)).get('w');
  assert.deepEqual((await tensor.readFloat32()).data, data);
  const controller = new AbortController();
  setImmediate(() => controller.abort('enough'));
  await assert.rejects(tensor.readFloat32({ signal: controller.signal }), (reason) => reason === 'enough');
});
