// The files beside a model: what stands in for them, where their links lead, and what becomes of them later.
import assert from 'node:assert/strict';
import { chmodSync, openAsBlob, renameSync, truncateSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { assertRefused, assertValues, openTensor, populate, temporaryFolder } from './helpers.mjs';
import { answer, serve } from './server.mjs';
import { bytesOf } from './writers/bytes.mjs';
import { INDEX, jsonBytes, partName, writeShards } from './writers/checkpoints.mjs';
import { writeFloatModel } from './writers/index.mjs';
import { ONNX, writeOnnx } from './writers/onnx.mjs';
import { constant, writeOpenVino } from './writers/openvino.mjs';
import { writeSafetensors } from './writers/safetensors.mjs';

const DATA = Float32Array.of(1, 2);
const external = (name, length, offset) => ({
  name,
  type: ONNX.uint8,
  shape: [length],
  external: { location: 'm.bin', offset },
});
const ONNX_MODEL = writeOnnx({ initializers: [external('w', 2, '0'), external('rest', 60, '2')] });
const IR = writeOpenVino([constant('w', 'u8', [2], [1, 2]), constant('rest', 'u8', [60], new Uint8Array(60))]);

test('what a failed download leaves is not read as data', async () => {
  for (const [text, message] of [
    [
      `version https://git-lfs.github.com/spec/v1\noid sha256:${'0'.repeat(64)}\nsize 62\n`,
      /"m.bin" is a Git LFS pointer/,
    ],
    [`\ufeff\r\n<!doctype html>${' '.repeat(99)}`, /"m.bin" is an HTML/],
    [`<html lang="en">${' '.repeat(99)}`, /"m.bin" is an HTML/],
    [`<?xml version="1.0"?><Error>${' '.repeat(99)}`, /"m.bin" is an HTML or XML/],
    [`{"error":"${'no '.repeat(30)}"}`, /"m.bin" is JSON/],
    ['Entry not found', /"m.bin" is too short, and is text/],
  ]) {
    for (const model of [{ 'm.onnx': ONNX_MODEL }, { 'm.xml': bytesOf(IR.xml) }]) {
      const tensor = await openTensor({ files: { ...model, 'm.bin': bytesOf(text) } });
      for (const method of ['readFloat32', 'read', 'readBytes']) await assertRefused(tensor[method](), message);
    }
  }
});

test('codes that happen to be text are data', async () => {
  await assertValues(
    await openTensor({ files: { 'm.onnx': ONNX_MODEL, 'm.bin': bytesOf('<a'.repeat(31)) } }),
    [60, 97],
  );
});

test('the extensions of an IR may be capitals', async (t) => {
  for (const [xml, bin] of [
    ['M.XML', 'M.BIN'],
    ['M.XML', 'M.bin'],
    ['M.xml', 'M.BIN'],
  ]) {
    const folder = populate(temporaryFolder(t), { [xml]: bytesOf(IR.xml), [bin]: IR.bin });
    for (const path of [folder, join(folder, xml)]) await assertValues((await openModelFile(path)).get('w'), [1, 2]);
  }
  const site = await serve(t, { 'M.XML': bytesOf(IR.xml), 'M.BIN': IR.bin });
  await assertValues(await openTensor(site.url('M.XML')), [1, 2]);
});

const CODES = { name: 'x.weight', dtype: 'I8', shape: [1, 2], data: Int8Array.of(2, 4) };
const SCALE = { name: 'x.weight_scale', dtype: 'F32', shape: [1], data: Float32Array.of(0.5) };

test('a Hub cache with shared blobs is read like the older one, and other links stay refused', async (t) => {
  const files = writeShards([[CODES], [SCALE]]);
  const [first, second] = [partName(1, 2), partName(2, 2)];
  const snapshot = 'hub/models--o--n/snapshots/main';
  const cacheWith = (links) =>
    join(
      populate(temporaryFolder(t), {
        'hub/blobs/aa/aa1': files[first],
        'hub/blobs/bb/bb2': files[second],
        'hub/elsewhere/bb/bb2': files[second],
        'hub/models--o--n/blobs/1': '../../blobs/aa/aa1',
        'hub/models--o--n/blobs/2': '../../blobs/bb/bb2',
        'hub/models--o--n/blobs/3': files[INDEX],
        [`${snapshot}/${first}`]: '../../blobs/1',
        [`${snapshot}/${second}`]: '../../blobs/2',
        [`${snapshot}/${INDEX}`]: '../../blobs/3',
        ...links,
      }),
      snapshot,
    );
  const folder = cacheWith({});
  for (const name of ['', first, INDEX])
    await assertValues((await openModelFile(join(folder, name))).get('x.weight'), [1, 2]);
  for (const links of [
    { 'hub/models--o--n/blobs/2': '../../elsewhere/bb/bb2' },
    { [`${snapshot}/${second}`]: '../../../blobs/bb/bb2' },
  ])
    await assertRefused(openModelFile(cacheWith(links)), /outside the model's folder/);
});

test('a config that may not be read is not taken for none', async (t) => {
  const files = {
    'm/model.safetensors': writeSafetensors([CODES, SCALE]),
    other: jsonBytes({}),
    'm/config.json': '../other',
  };
  const model = await openModelFile(join(populate(temporaryFolder(t), files), 'm'));
  await assertRefused(model.get('x.weight').readFloat32(), /"config.json" lies outside/);
});

test('a file that is replaced, rewritten or removed after it was opened is refused', async (t) => {
  const [before, after] = [DATA, Float32Array.of(3, 4)].map((data) =>
    writeFloatModel('gguf', [{ name: 'w', shape: [2], data }]),
  );
  const save = (path, bytes) => {
    writeFileSync(path, bytes);
    utimesSync(path, 1000, 1000);
  };
  for (const change of [
    (path) => save(path, after),
    (path) => {
      save(`${path}2`, after);
      renameSync(`${path}2`, path);
    },
    (path) => renameSync(path, `${path}2`),
  ]) {
    const path = join(temporaryFolder(t), 'm');
    save(path, before);
    const tensor = (await openModelFile(path)).get('w');
    // The clock of a file system may tick only every 10 ms.
    await pause(25);
    change(path);
    await assertRefused(tensor.readFloat32(), /changed since it was opened|ENOENT/, 'IO');
  }
});

test('a change of permissions is no change', async (t) => {
  const folder = populate(temporaryFolder(t), {
    'm.gguf': writeFloatModel('gguf', [{ name: 'w', shape: [2], data: DATA }]),
  });
  const tensor = (await openModelFile(folder)).get('w');
  await pause(25);
  chmodSync(join(folder, 'm.gguf'), 0o400);
  await assertValues(tensor, [1, 2]);
});

test('the data of a model that was saved again is not read by the old header', async (t) => {
  const files = { 'm.onnx': ONNX_MODEL, 'm.bin': new Uint8Array(62) };
  const folder = populate(temporaryFolder(t), files);
  const site = await serve(t, files, (...exchange) => answer(...exchange, { etag: '"1"' }));
  const models = [await openModelFile(folder), await openModel(site.url('m.onnx'))];
  populate(folder, { 'm.onnx': writeOnnx({ initializers: [external('w', 2, '60')] }) });
  site.handle = (...exchange) => answer(...exchange, { etag: '"2"' });
  for (const model of models) await assertRefused(model.get('w').readFloat32(), /changed since it was opened/, 'IO');
});

test('a Blob that is too short suggests openModelFile', async (t) => {
  const bytes = writeFloatModel('safetensors', [{ name: 'w', shape: [2], data: DATA }]);
  const path = join(populate(temporaryFolder(t), { m: bytes }), 'm');
  truncateSync(path, bytes.length - 1);
  await assertRefused(openModel(await openAsBlob(path)), /truncated.*openAsBlob.*openModelFile/);
  await assert.rejects(openModel(bytes.subarray(0, -1)), ({ message }) => !message.includes('openAsBlob'));
});

test('many reads under one signal cause no warning', async (t) => {
  const warn = t.mock.method(process, 'emitWarning');
  const tensor = await openTensor(new Blob([writeFloatModel('gguf', [{ name: 'w', shape: [2], data: DATA }])]));
  const { signal } = new AbortController();
  await Promise.all(Array.from({ length: 50 }, () => tensor.read({ signal })));
  assert.equal(warn.mock.callCount(), 0);
});
