import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { linkSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { cast, quantize, quantizeGgml } from 'tensorbits';
import { openModelFile, saveModelFile } from 'tensorbits/node';
import { floatsOf } from '../models/helpers.mjs';
import { writeGguf } from '../models/writers/gguf.mjs';
import { writeHollowModel } from '../models/writers/hollow.mjs';
import { writeNpy } from '../models/writers/numpy.mjs';
import { ONNX, writeOnnx } from '../models/writers/onnx.mjs';
import { exact, wavy } from '../models/writing/support.mjs';
import { COMMAND, workspace } from './support.mjs';

const typesOf = ({ tensors }) => Object.fromEntries(tensors.map(({ name, stored }) => [name, stored.dtype]));

test('tensors that should not or cannot take the type stay, and the summary names them', async (context) => {
  const mask = { data: new Float32Array(64).fill(-Infinity), shape: [2, 32] };
  const tensors = {
    w: wavy(2, 64),
    bias: wavy(64),
    ids: cast(exact(2, 32), 'int32'),
    ragged: wavy(2, 33),
    mask,
    v: wavy(1, 32),
  };
  const { text, path } = await workspace(
    context,
    { 'a.gguf': tensors },
    { metadata: { 'general.file_type': 0, eps: Float32Array.of(1) } },
  );
  const summary = await text('convert', 'a.gguf', 'b.gguf', '--to', 'q8_0');
  for (const line of [
    /Converted 2 tensors to Q8_0, 1 tensor to float16/,
    /vectors.*: bias/,
    /integers.*: ids/,
    /blocks of 32.*: ragged/,
    /cannot hold.*: mask/,
  ])
    assert.match(summary, line);
  const model = await openModelFile(path('b.gguf'));
  assert.deepEqual(typesOf(model), {
    w: 'Q8_0',
    bias: 'float32',
    ids: 'int32',
    ragged: 'float16',
    mask: 'float32',
    v: 'Q8_0',
  });
  assert.deepEqual(model.metadata, { eps: [1], 'general.file_type': 7, 'general.quantization_version': 2 });
  assert.deepEqual(await model.get('w').readBytes(), quantizeGgml(tensors.w, 'Q8_0').data);
});

test('a value too large for float16 keeps its tensor as it is', async (context) => {
  const { json } = await workspace(context, { 'a.npz': { big: [[1e6]], infinite: [[Infinity]], bias: [1] } });
  const { tensors } = await json('convert', 'a.npz', 'b.safetensors', '--to', 'float16');
  assert.deepEqual(
    tensors.map(({ to }) => to),
    ['float32', 'float16', 'float16'],
  );
});

test('pieces and threads give the bytes of one call', async (context) => {
  const tensors = { w: wavy(3, 1025, 768), odd: wavy(3, 3), v: wavy(700, 768) };
  const { text, path } = await workspace(context, { 'a.safetensors': tensors });
  const convert = (out, threads, ...args) =>
    text('convert', 'a.safetensors', out, '--threads', threads, '--to', ...args);
  await Promise.all([
    convert('1.gguf', '1', 'Q4_K'),
    convert('3.gguf', '3', 'Q4_K'),
    convert('b.safetensors', '2', 'uint3', '--block-size', '3'),
  ]);
  assert.ok(readFileSync(path('1.gguf')).equals(readFileSync(path('3.gguf'))));
  assert.ok(
    Buffer.from(quantizeGgml(tensors.w, 'Q4_K').data).equals(
      await (await openModelFile(path('3.gguf'))).get('w').readBytes(),
    ),
  );
  for (const tensor of (await openModelFile(path('b.safetensors'))).tensors) {
    const { data, scale, zeroPoint } = await tensor.read();
    const expected = quantize(tensors[tensor.name], 'uint3', { blockSize: 3 });
    assert.deepEqual([data, scale, zeroPoint], [expected.data, expected.scale, expected.zeroPoint]);
  }
  const [one, three] = await Promise.all(
    ['1', '3'].map((threads) => text('compare', 'a.safetensors', '1.gguf', '--json', '--threads', threads)),
  );
  assert.equal(one, three);
});

test('decoded weights get their plain names, without their scales', async (context) => {
  // Each word holds the codes 0 to 7 of one output. The zero point is 1, stored as one less, and the scale is 2.
  const gptq = {
    'x.qweight': { data: new Int32Array(8).fill(0x76543210), shape: [1, 8] },
    'x.qzeros': { data: Int32Array.of(0), shape: [1, 1] },
    'x.g_idx': new Int32Array(8),
    'x.scales': cast([Array(8).fill(2)], 'float16'),
  };
  const { text, path, json } = await workspace(context, { 'model.safetensors': gptq });
  writeFileSync(
    path('config.json'),
    JSON.stringify({ quantization_config: { quant_method: 'gptq', bits: 4, group_size: 8 } }),
  );
  assert.match(await text('convert', '.', 'b.npz'), /x.qweight to x.weight/);
  const model = await openModelFile(path('b.npz'));
  assert.deepEqual(typesOf(model), { 'x.weight': 'float32' });
  assert.deepEqual(await floatsOf(model.tensors[0], { rows: [0, 1] }), [-2, 0, 2, 4, 6, 8, 10, 12]);
  assert.equal((await json('compare', 'model.safetensors', 'b.npz', '--tolerance', '0')).isWithin, true);
});

test('a name that would leave an archive is changed, and the summary says so', async (context) => {
  const { text } = await workspace(context, { 'a.gguf': { '/a/../b': [1] } });
  assert.match(await text('convert', 'a.gguf', 'b.npz'), /\/a\/..\/b to _a_.._b/);
});

test('no file of the input is overwritten', async (context) => {
  const [first, second] = [1, 2].map((part) => `m-0000${part}-of-00002.safetensors`);
  const { path, fails, json } = await workspace(context, { [first]: { a: [1] }, [second]: { b: [2] } });
  linkSync(path(first), path('link.npz'));
  for (const out of [first, `./${second}`, 'link.npz']) await fails(/a file of the input/, 'convert', first, out);
  await fails(/there is no folder/, 'convert', first, `none/../${second}`);
  await fails(/^/, 'convert', first, `${second}/`);
  assert.equal((await json('list', second)).tensors.length, 2);
});

test('GGUF metadata keeps its types where it lies in a file without tensors', async (context) => {
  const { path, text } = await workspace(context);
  const metadata = [
    ['base', 'float32', 10000],
    ['count', 'uint64', 3n],
  ];
  const split = (number) => [
    ['split.no', 'uint16', number],
    ['split.count', 'uint16', 2],
    ['split.tensors.count', 'int32', 1],
  ];
  const tensors = [{ name: 'w', type: 0, shape: [8], data: new Float32Array(8) }];
  writeFileSync(path('m-1-of-2.gguf'), writeGguf([], { metadata: [...metadata, ...split(0)] }));
  writeFileSync(path('m-2-of-2.gguf'), writeGguf(tensors, { metadata: split(1) }));
  const joined = Buffer.from(writeGguf(tensors, { metadata }));
  await text('convert', 'm-2-of-2.gguf', 'joined.gguf');
  assert.deepEqual(readFileSync(path('joined.gguf')), joined);

  const model = await openModelFile(path('m-1-of-2.gguf'), { allParts: true });
  await saveModelFile(path('copy.gguf'), model.tensors, { metadata: { ...model.metadata } });
  assert.deepEqual(readFileSync(path('copy.gguf')), joined);
  await saveModelFile(path('more.gguf'), [...model.tensors, ['extra', [1]]], { metadata: model.metadata });
  assert.deepEqual((await openModelFile(path('more.gguf'))).metadata, { base: 10000, count: 3 });

  const bare = Buffer.from(writeGguf([], { metadata }));
  writeFileSync(path('bare.gguf'), bare);
  await text('convert', 'bare.gguf', 'again.gguf');
  assert.deepEqual(readFileSync(path('again.gguf')).subarray(0, bare.length), bare);
});

test("keys that only GGUF gives a meaning stay in safetensors' metadata", async (context) => {
  const metadata = { 'split.name': 'train', 'general.alignment': 'good' };
  const { path, text } = await workspace(context, { 'a.safetensors': { w: [1] } }, { metadata });
  await text('convert', 'a.safetensors', 'b.safetensors');
  assert.deepEqual((await openModelFile(path('b.safetensors'))).metadata, metadata);
});

test('options that cannot be met are refused before any work', async (context) => {
  const { fails, folder } = await workspace(context, { 'a.gguf': { w: wavy(1, 32), v: [1] } });
  await fails(/--to is 'IQ2_S'/, 'convert', 'a.gguf', 'b.gguf', '--to', 'IQ2_S');
  await fails(/\.safetensors file/, 'convert', 'a.gguf', 'b.gguf', '--to', 'int8');
  await fails(/\.safetensors file/, 'convert', 'a.gguf', 'b.npz', '--to', 'bfloat16');
  await fails(/--block-size/, 'convert', 'a.gguf', 'b.gguf', '--to', 'Q4_0', '--block-size', '64');
  await fails(/does not say its format/, 'convert', 'a.gguf', 'b.tflite');
  await fails(/cannot become ONNX/, 'convert', 'a.gguf', 'b.onnx');
  await fails(/there is no folder/, 'convert', 'a.gguf', 'none/b.npz');
  await fails(/holds one.*--match/, 'convert', 'a.gguf', 'b.npy');
  await fails(/matches/, 'convert', 'a.gguf', 'b.npz', '--match', 'z');
  assert.deepEqual(readdirSync(folder), ['a.gguf']);
});

test('Ctrl-C leaves no partial file', { skip: process.platform === 'win32' }, async (context) => {
  const { folder, path } = await workspace(context);
  writeHollowModel(path('a.gguf'), 'gguf', [2 ** 18, 4096]);
  const watcher = watch(folder);
  const child = spawn(process.execPath, [COMMAND, 'convert', 'a.gguf', 'b.gguf', '--to', 'Q4_K'], {
    cwd: folder,
    stdio: 'ignore',
  });
  await once(watcher, 'change');
  watcher.close();
  child.kill('SIGINT');
  assert.deepEqual([await once(child, 'exit'), readdirSync(folder)], [[130, null], ['a.gguf']]);
});

test('the summary says what took another type, and what llama.cpp will not open', async (context) => {
  const tensors = { ids: Uint32Array.of(2 ** 24 + 1), mask: Uint8Array.of(1), ['n'.repeat(64)]: wavy(1, 1, 1, 1, 2) };
  const { text } = await workspace(context, { 'a.npz': tensors });
  const summary = await text('convert', 'a.npz', 'b.gguf', '--to', 'float16');
  for (const line of [/Written as int64.*: ids/, /Written as float32.*: mask/, /4 axes: n/, /63 bytes: n/])
    assert.match(summary, line);
  assert.doesNotMatch(summary, /Kept/);
});

test('the summary names a matrix without rows, on which llama.cpp divides by zero', async (context) => {
  const empty = (...shape) => ({ data: new Float32Array(0), dtype: 'float32', shape });
  const { text } = await workspace(context, { 'a.npz': { flat: empty(0, 4), thin: empty(4, 0), none: empty(0) } });
  assert.match(await text('convert', 'a.npz', 'b.gguf'), /without rows: flat\n/);
});

test('float64 is rounded once, and stays if it is too large', async (context) => {
  // By way of float32 this lies halfway between two float16 values, and goes to the even one.
  const tensors = { w: Float64Array.of(1 + 2 ** -11 + 2 ** -40), big: Float64Array.of(1e300) };
  const { text, path } = await workspace(context, { 'a.npz': tensors });
  assert.match(await text('convert', 'a.npz', 'b.npz', '--to', 'float32'), /cannot hold.*: big/);
  await text('convert', 'a.npz', 'b.npz', '--to', 'float16', '--force');
  assert.deepEqual(await floatsOf((await openModelFile(path('b.npz'))).get('w')), [1 + 2 ** -10]);
});

test('integers in Fortran order are integers', async (context) => {
  const { json, path } = await workspace(context);
  const data = Int32Array.of(2 ** 24 + 1, 2, 3, 4);
  writeFileSync(path('a.npy'), writeNpy({ descr: '<i4', shape: [2, 2], fortran: true, data }));
  assert.equal((await json('convert', 'a.npy', 'b.gguf', '--to', 'bfloat16')).tensors[0].to, 'int32');
  assert.deepEqual((await json('show', 'a.npy')).first, [2 ** 24 + 1, 3, 2, 4]);
});

test('codes that are not decoded keep their scales as they are, or can be left out', async (context) => {
  const tensors = { 'x.weight': cast(exact(1, 32), 'int8'), 'x.odd_scales': wavy(1, 32), w: wavy(1, 32) };
  const { json, fails } = await workspace(context, { 'a.safetensors': tensors });
  const typesFrom = async (...args) => (await json('convert', 'a.safetensors', ...args)).tensors.map(({ to }) => to);
  assert.deepEqual(await typesFrom('b.safetensors', '--to', 'Q8_0'), ['int8', 'float32', 'Q8_0']);
  await fails(/add --match '\^\(\?!x.weight\$\)'/, 'convert', 'a.safetensors', 'b.npz');
  assert.deepEqual(await typesFrom('b.npz', '--match', '^(?!x.weight$)'), ['float32', 'float32']);
  const [codes, scales] = await json('show', 'a.safetensors', '--match', 'x');
  assert.deepEqual([/not decoded/.test(codes.reason), scales.count], [true, 32]);
});

test("an ONNX model's external data is not overwritten", async (context) => {
  const { path, fails } = await workspace(context);
  const external = { location: 'data.safetensors' };
  writeFileSync(path('a.onnx'), writeOnnx({ initializers: [{ type: ONNX.float32, shape: [2], external }] }));
  writeFileSync(path(external.location), Float32Array.of(1, 2));
  await fails(/a file of the input/, 'convert', 'a.onnx', external.location);
});
