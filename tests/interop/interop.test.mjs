// Other tools open what the library writes, and get the same numbers.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { test } from 'node:test';
import { cast, densify, dequantizeGgml, quantize, quantizeGgml, sparsify } from 'tensorbits';
import { openModelFile, saveModelFile } from 'tensorbits/node';
import { nativePeers } from '../../scripts/lib/peers.mjs';
import { COMMAND } from '../cli/support.mjs';
import { ROOT, sequence, temporaryFolder } from '../models/helpers.mjs';
import { writeHollowModel } from '../models/writers/hollow.mjs';
import { describedKinds, exact, wavy } from '../models/writing/support.mjs';

const { bin, python, env } = nativePeers();
const NUMPY_DTYPES = 'float16 float32 float64 int8 int16 int32 int64 uint8 uint16 uint32 uint64'.split(' ');
const whole = { ...exact(2, 3), data: exact(2, 3).data.map(Math.abs) };
const plain = (dtypes) => Object.fromEntries(dtypes.map((dtype) => [dtype, cast(whole, dtype)]));
const described = (tensor) => ({ dtype: tensor.dtype, shape: tensor.shape, values: [...cast(tensor, 'float64').data] });
const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function output(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { env, encoding: 'utf8', maxBuffer: 2 ** 28 });
  assert.equal(status, 0, stderr);
  return stdout;
}

const readWith = (reader, path) => JSON.parse(output(python, join(ROOT, 'tests/interop/read.py'), reader, path));

async function saved(context, name, tensors, metadata) {
  const path = join(temporaryFolder(context), name);
  await saveModelFile(path, tensors, { metadata });
  return path;
}

test('safetensors reads plain tensors and metadata', async (context) => {
  const tensors = { ...plain(NUMPY_DTYPES), 'é "\n': cast(3, 'float32'), empty: exact(0, 2) };
  const read = readWith('safetensors', await saved(context, 'a.safetensors', tensors, { by: '😀\0' }));
  assert.deepEqual(read, { metadata: { by: '😀\0' }, tensors: mapValues(tensors, described) });
});

test('safetensors reads the parts of packed, quantized and sparse tensors', async (context) => {
  // NumPy has no float8.
  const { tiles: _, ...kinds } = describedKinds();
  const w = quantize([[-7, 2, 0.5, 3.5]], 'int4', { blockSize: 2 });
  const { metadata, tensors } = readWith('safetensors', await saved(context, 'a.safetensors', { w, ...kinds }));
  const [{ values, scale }] = JSON.parse(metadata.tensorbits).tensors;
  assert.deepEqual(
    [tensors[values.part].values, tensors[scale.part].values],
    [
      [0x29, 0x71],
      [1, 0.5],
    ],
  );
});

const GGML_TYPES = 'Q4_0 Q4_1 Q5_0 Q5_1 Q8_0 Q4_K Q5_K Q6_K'.split(' ');
const blocks = (types) => Object.fromEntries(types.map((type) => [type, quantizeGgml(wavy(3, 256), type)]));
const GGUF_DTYPES = NUMPY_DTYPES.filter((dtype) => !dtype.startsWith('u'));

test('gguf reads blocks, plain tensors and typed metadata', async (context) => {
  const metadata = {
    'general.alignment': 64,
    s: 'é',
    i: -1,
    f: 0.5,
    d: 0.1,
    b: true,
    n: 5n,
    words: ['a'],
    bytes: Uint8Array.of(1),
  };
  const read = readWith(
    'gguf',
    await saved(context, 'a.gguf', { ...blocks(GGML_TYPES), ...plain(GGUF_DTYPES) }, metadata),
  );
  assert.deepEqual(read.metadata, {
    'general.alignment': [['UINT32'], 64],
    s: [['STRING'], 'é'],
    i: [['INT32'], -1],
    f: [['FLOAT32'], 0.5],
    d: [['FLOAT64'], 0.1],
    b: [['BOOL'], true],
    n: [['UINT64'], 5],
    words: [['ARRAY', 'STRING'], ['a']],
    bytes: [['ARRAY', 'UINT8'], [1]],
  });
  const expected = { ...mapValues(blocks(GGML_TYPES), (tensor) => dequantizeGgml(tensor)), ...plain(GGUF_DTYPES) };
  assert.deepEqual(
    mapValues(read.tensors, ({ type: _, ...tensor }) => tensor),
    mapValues(expected, described),
  );
  for (const type of GGML_TYPES) assert.equal(read.tensors[type].type, type);
});

test("llama.cpp's reader finds each tensor's bytes, also in what the command writes", async (context) => {
  const tensors = { ...blocks([...GGML_TYPES, 'MXFP4']), ...plain([...GGUF_DTYPES, 'bfloat16']), weight: wavy(2, 256) };
  const source = await saved(context, 'a.gguf', tensors, { 'general.architecture': 'llama' });
  const converted = source.replace(/a\.gguf$/, 'b.gguf');
  output(process.execPath, COMMAND, 'convert', source, converted, '--to', 'Q4_K', '--match', '^w|int');
  const expected = { ...tensors, weight: quantizeGgml(tensors.weight, 'Q4_K') };
  for (const [path, given, count] of [
    [source, tensors, Object.keys(tensors).length],
    [converted, expected, 5],
  ]) {
    const hashes = [
      ...output(join(bin, 'llama-gguf-hash'), '--sha256', path).matchAll(/^sha256 +(\w+) .*\.gguf:(.*)$/gm),
    ];
    assert.equal(hashes.length, count);
    for (const [, hash, name] of hashes)
      assert.equal(hash, createHash('sha256').update(given[name].data).digest('hex'), name);
  }
});

test('NumPy reads .npy and .npz', async (context) => {
  const tensors = { ...plain(NUMPY_DTYPES), 'a/é': cast(3, 'float32'), empty: exact(0, 2), vector: exact(5) };
  assert.deepEqual(readWith('npz', await saved(context, 'a.npz', tensors)), mapValues(tensors, described));
  assert.deepEqual(readWith('npy', await saved(context, 'a.npy', { a: [[true, false]] })), {
    dtype: 'bool',
    shape: [1, 2],
    values: [true, false],
  });
});

test('SciPy reads a sparse matrix of any layout', async (context) => {
  const { csr, sparseBlocks } = describedKinds();
  for (const matrix of [csr, sparseBlocks, sparsify(cast(exact(3, 2), 'int8'), { traversalOrder: [1, 0] })])
    assert.deepEqual(readWith('scipy', await saved(context, 'a.npz', { matrix })), described(densify(matrix)));
});

test('NumPy reads an .npz of more than 65,535 arrays', async (context) => {
  const { damaged, sizes, last } = readWith(
    'zip',
    await saved(
      context,
      'a.npz',
      sequence(2 ** 16 + 1, (i) => [`${i}`, Int32Array.of(i)]),
    ),
  );
  assert.deepEqual([damaged, sizes.length, last.values], [null, 2 ** 16 + 1, [2 ** 16]]);
});

test('NumPy and the library read an .npz past 4 GiB', async (context) => {
  const hollow = writeHollowModel(join(temporaryFolder(context), 'a.gguf'), 'gguf', [2 ** 18 + 1, 4096]);
  const path = await saved(context, 'a.npz', { large: (await openModelFile(hollow)).tensors[0], after: [1, 2] });
  const { damaged, sizes, last } = readWith('zip', path);
  assert.deepEqual([damaged, sizes[0], last.values], [null, 128 + 2 ** 32 + 4 * 4096, [1, 2]]);
  assert.deepEqual([...(await (await openModelFile(path)).get('after').readFloat32()).data], [1, 2]);
});
