import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { toArray } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { assertRefused, assertValues, populate, sequence, temporaryFolder } from './helpers.mjs';
import { serve } from './server.mjs';
import { bytesOf, concat, uint32 } from './writers/bytes.mjs';
import { jsonBytes } from './writers/checkpoints.mjs';
import { writeTfjs } from './writers/tfjs.mjs';

const quantized = (name, dtype, data, quantization) => ({ name, dtype, shape: [data.length], data, quantization });
const FILES = writeTfjs([
  [
    { name: 'words', dtype: 'string', shape: [2], data: concat([uint32(3), 'abc', uint32(0)]) },
    { name: 'pair', dtype: 'complex64', shape: [], data: Float32Array.of(1, 2) },
    { name: 'w', dtype: 'float32', shape: [5, 2], data: Float32Array.from(sequence(10)) },
    { name: 'flags', dtype: 'bool', shape: [2], data: [1, 0] },
  ],
  [
    quantized('u8', 'float32', Uint8Array.of(0, 1, 255), { dtype: 'uint8', scale: 0.5, min: -1 }),
    quantized('u16', 'float32', Uint16Array.of(65535), { dtype: 'uint16', scale: 2, min: 1 }),
    quantized('f16', 'float32', Uint16Array.of(0xc000), { dtype: 'float16' }),
    quantized('rounded', 'int32', Uint8Array.of(0, 1, 2, 4), { dtype: 'uint8', scale: 1.5, min: -3.5 }),
  ],
]);
const JSON_OF_MODEL = JSON.parse(Buffer.from(FILES['model.json']));
const EXPECTED = {
  w: sequence(10),
  flags: [1, 0],
  u8: [-1, -0.5, 126.5],
  u16: [131071],
  f16: [-2],
  rounded: [-3, -2, 0, 3],
};

test('a model or a bare manifest opens from a folder, a file, a list, bytes and a URL', async (t) => {
  const { 'model.json': json, ...shards } = FILES;
  const folder = populate(temporaryFolder(t), { ...FILES, 'metadata.json': jsonBytes({}) });
  const site = await serve(t, FILES);
  for (const model of await Promise.all([
    openModelFile(folder),
    openModelFile(join(folder, 'model.json')),
    openModel({ files: { ...shards, 'net-weights_manifest.json': jsonBytes(JSON_OF_MODEL.weightsManifest) } }),
    openModel(concat([[0xef, 0xbb, 0xbf], json]), { externalData: shards }),
    openModel(site.url('model.json')),
  ])) {
    assert.equal(model.format, 'tfjs');
    for (const [name, values] of Object.entries(EXPECTED)) await assertValues(model.get(name), values);
    for (const name of ['words', 'pair']) await assertRefused(model.get(name).readFloat32(), /not supported/);
  }
});

test('quantized weights read as codes with a scale and an offset, and rounded integers as themselves', async () => {
  const model = await openModel({ files: FILES });
  assert.deepEqual(model.metadata, { format: 'graph-model' });
  const { data, scale, offset } = await model.get('u8').read();
  assert.deepEqual([data, toArray(scale), toArray(offset)], [Uint8Array.of(0, 1, 255), 0.5, -1]);
  assert.deepEqual((await model.get('rounded').read()).data, Int32Array.from(EXPECTED.rounded));
});

test('a shard that is missing, short, long or not data is refused by name', async () => {
  const name = 'group1-shard2.bin';
  const { [name]: shard, ...others } = FILES;
  const openWith = (bytes) => openModel({ files: { ...others, [name]: bytes } });
  await assertRefused(openModel({ files: others }), /"group1-shard2.bin" is missing/);
  await assertRefused(openWith(shard.subarray(1)), /shard "group1-shard2.bin" is 1 bytes too short/);
  await assertRefused(openWith(concat([shard, [0, 0]])), /shard "group1-shard2.bin" is 2 bytes too long/);
  await assertRefused(openWith(bytesOf('<!DOCTYPE html>\n')), /"group1-shard2.bin" is an HTML/);
  await assertRefused(
    openWith(bytesOf('version https://git-lfs.github.com/spec/v1')),
    /"group1-shard2.bin" is a Git LFS/,
  );
});

test('a manifest that is not understood is refused', async () => {
  const open = (weight, paths = ['data']) =>
    openModel({
      files: {
        'model.json': jsonBytes([{ paths, weights: [{ name: 'w', shape: [1], ...weight }] }]),
        data: Uint8Array.of(1),
      },
    });
  await assertRefused(open({ dtype: 'int4' }), /unknown dtype "int4"/);
  await assertRefused(open({ dtype: 'bool', shape: [-1] }), /shape of "w"/);
  await assertRefused(open({ dtype: 'string', shape: [2 ** 39] }), /too short/);
  await assertRefused(open({ dtype: 'bool' }, ['../data']), /outside the model's folder/);
  const unscaled = await open({ dtype: 'float32', quantization: { dtype: 'uint8', min: 0 } });
  await assertRefused(unscaled.get('w').readFloat32(), /lacks a scale/);
});

test('a graph with more values than a JSON file may have is passed over', async () => {
  const json = bytesOf(JSON.stringify({ ...JSON_OF_MODEL, modelTopology: Array(2 ** 18).fill({}) }));
  await assertValues((await openModel({ files: { ...FILES, 'model.json': json } })).get('w'), EXPECTED.w);
});
