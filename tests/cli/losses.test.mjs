// What the command must not lose: files, numbers and secrets.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, statSync, watch, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { openModelFile } from 'tensorbits/node';
import { answer, serve } from '../models/server.mjs';
import { writeHollowModel } from '../models/writers/hollow.mjs';
import { float32s, writeNpy, writeNpz, writeZip } from '../models/writers/numpy.mjs';
import { call, dict, writePyTorch } from '../models/writers/pytorch.mjs';
import { wavy, written } from '../models/writing/support.mjs';
import { COMMAND, workspace } from './support.mjs';

const POSIX = { skip: process.platform === 'win32' && 'it needs signals and a shell' };
/** Long enough for threads to start. */
const large = (value) => ({ data: new Float32Array(2 ** 22).fill(value), shape: [1024, 4096] });
const namesIn = ({ tensors }) => tensors.map(({ name }) => name);

test('a file that exists is replaced only with --force', async (context) => {
  const { path, fails, text } = await workspace(context, { 'a.gguf': { w: [1] } });
  writeFileSync(path('b.gguf'), 'old', { mode: 0o444 });
  await fails(/"b.gguf": it exists.*--force/, 'convert', 'a.gguf', 'b.gguf');
  assert.equal(readFileSync(path('b.gguf'), 'utf8'), 'old');
  await fails(/a file of the input/, 'convert', 'a.gguf', 'a.gguf', '--force');
  await text('convert', 'a.gguf', 'b.gguf', '--force');
  assert.deepEqual(readFileSync(path('b.gguf')), readFileSync(path('a.gguf')));
});

test('a file that another run makes meanwhile is not replaced', async (context) => {
  const { path, fails, folder } = await workspace(context);
  const site = await serve(context, { 'a.gguf': await written('gguf', { w: large(1) }) }, (...exchange) => {
    if (readdirSync(folder).length === 1) writeFileSync(path('b.gguf'), 'other');
    answer(...exchange);
  });
  await fails(/it exists/, 'convert', site.url('a.gguf'), 'b.gguf');
  assert.deepEqual([readdirSync(folder), readFileSync(path('b.gguf'), 'utf8')], [['b.gguf'], 'other']);
});

test('a source that is replaced or damaged is refused at any thread count', async (context) => {
  const { path, fails, folder } = await workspace(context, { 'a.npz': { w: large(1) } });
  const damaged = readFileSync(path('a.npz'));
  damaged[2 ** 23] ^= 1;
  writeFileSync(path('a.npz'), damaged);
  const [a, b] = [large(1), large(2)];
  const versions = [await written('gguf', { a, b }), await written('gguf', { b, a })];
  for (const threads of ['1', '2']) {
    const site = await serve(context, {}, (request, response) => {
      const version = Number(site.requests.length > 2);
      answer(request, response, versions[version], { etag: `"${version}"` });
    });
    await fails(/changed/, 'convert', site.url('a.gguf'), 'b.gguf', '--to', 'Q8_0', '--threads', threads);
    await fails(/^(?!.*b\.gguf).*CRC/, 'convert', 'a.npz', 'b.gguf', '--to', 'Q8_0', '--threads', threads);
    await fails(/CRC/, 'compare', 'a.npz', 'a.npz', '--threads', threads);
  }
  assert.deepEqual(readdirSync(folder), ['a.npz']);
});

test('threads read no byte twice', async (context) => {
  const { text } = await workspace(context);
  const file = await written('gguf', { a: large(1), b: large(2) });
  const site = await serve(context, { 'a.gguf': file });
  await text('convert', site.url('a.gguf'), 'b.safetensors', '--to', 'uint4', '--threads', '8');
  const asked = site.requests
    .map(({ headers }) => headers.range.match(/\d+/g))
    .reduce((sum, [first, last]) => sum + (last - first), 0);
  assert.ok(asked < 1.05 * file.length, `${asked} of ${file.length} bytes`);
});

test('a tolerance of 0 means equal', async (context) => {
  const { json, run } = await workspace(context, {
    'a.npz': {
      ids: BigInt64Array.of(2n ** 53n),
      far: Float64Array.of(1e300, 1e-30),
      mixed: Float64Array.of(2 ** 63),
      same: BigInt64Array.of(2n ** 60n),
    },
    'b.npz': {
      ids: BigInt64Array.of(2n ** 53n + 1n),
      far: Float64Array.of(1e300, 2e-30),
      mixed: BigUint64Array.of(2n ** 63n + 2n),
      same: Float32Array.of(2 ** 60),
    },
  });
  const { tensors } = await json('compare', 'a.npz', 'b.npz');
  assert.deepEqual(
    tensors.map(({ maxError }) => maxError),
    [1, 1e-30, 2, 0],
  );
  const statusOf = async (name) => (await run('compare', 'a.npz', 'b.npz', '--tolerance', '0', '--match', name)).status;
  assert.deepEqual(await Promise.all(['ids', 'far', 'same'].map(statusOf)), [1, 1, 0]);
});

test('patterns add up, and another option is refused when it comes twice', async (context) => {
  const { json, fails } = await workspace(context, { 'a.npz': { x: [[1]], y: [[2]], z: [[3]] } });
  for (const args of [
    ['list', 'a.npz'],
    ['compare', 'a.npz', 'a.npz'],
    ['convert', 'a.npz', 'b.npz'],
  ])
    assert.deepEqual(namesIn(await json(...args, '--match', 'x', '--match', 'y')), ['x', 'y']);
  const { tensors } = await json('convert', 'a.npz', 'c.npz', '--to', 'float16', '--keep', 'x', '--keep', 'z');
  assert.deepEqual(
    tensors.map(({ to }) => to),
    ['float32', 'float16', 'float32'],
  );
  await fails(/--to is given twice/, 'convert', 'a.npz', 'd.npz', '--to', 'float16', '--to=float32');
  await fails(/matches \/w\//, 'convert', 'a.npz', 'd.npz', '--to', 'float16', '--keep', 'x', '--keep', 'w');
});

test('a header goes to one origin', async (context) => {
  const { text, fails } = await workspace(context);
  const files = { 'a.gguf': await written('gguf', { w: [1] }) };
  const sites = [await serve(context, files), await serve(context, files)];
  const [a, b] = sites.map((site) => site.url('a.gguf'));
  const seen = () =>
    sites.map(({ requests }) => [...new Set(requests.splice(0).map(({ headers }) => headers.authorization))]);
  await fails(/different origins.*--header-a/, 'compare', a, b, '--header', 'Authorization: secret');
  assert.deepEqual(seen(), [[], []]);
  await text('compare', a, b, '--header-b', 'Authorization: secret');
  assert.deepEqual(seen(), [[undefined], ['secret']]);
  await text('compare', a, a, '--header', 'Authorization: secret');
  assert.deepEqual(seen(), [['secret'], []]);
});

/** A limit on the size of files, in blocks of 512 bytes, fails a write as a full disk does. */
const runWithFileLimit = (blocks, cwd, line) =>
  spawnSync('/bin/sh', ['-c', `ulimit -f ${blocks}; exec "$@" ${line}`, 'sh', process.execPath, COMMAND], {
    cwd,
    encoding: 'utf8',
  });

test('output that is cut short is an error', POSIX, async (context) => {
  const { folder } = await workspace(context, { 'a.gguf': { ...Array(40).fill([1]) } });
  const { status, stderr } = runWithFileLimit(1, folder, 'list a.gguf --json > list.json');
  assert.deepEqual([status, /cannot be written/.test(stderr)], [2, true]);
});

test('a run that is killed leaves a visible file, which the next run names', POSIX, async (context) => {
  const { folder, path, text } = await workspace(context, { 'small.gguf': { w: [1] } });
  writeHollowModel(path('a.gguf'), 'gguf', [2 ** 18, 4096]);
  const watcher = watch(folder);
  const child = spawn(process.execPath, [COMMAND, 'convert', 'a.gguf', 'b.gguf', '--to', 'Q4_K'], {
    cwd: folder,
    stdio: 'ignore',
  });
  const [, left] = await once(watcher, 'change');
  watcher.close();
  child.kill('SIGKILL');
  await once(child, 'exit');
  assert.match(left, /^b\.gguf\.\w+\.partial$/);
  assert.ok((await text('convert', 'small.gguf', 'b.gguf')).includes(`${left} is another run's unfinished file`));
});

test('parts are written all or none', POSIX, async (context) => {
  const tensors = { a: wavy(100), b: wavy(100), c: wavy(100), d: wavy(5000) };
  const { folder, path, text, fails } = await workspace(
    context,
    { 'a.gguf': tensors },
    { metadata: { 'general.alignment': 64 } },
  );
  const parts = [1, 2, 3].map((number) => `m-0000${number}-of-00003.gguf`);
  const args = ['convert', 'a.gguf', 'm.gguf', '--split-size', '1.2K'];
  const assertUntouched = () =>
    assert.deepEqual([readdirSync(folder), readFileSync(path(parts[1]), 'utf8')], [['a.gguf', parts[1]], 'old']);
  writeFileSync(path(parts[1]), 'old');
  await fails(/00002.*it exists/, ...args);
  assertUntouched();
  assert.equal(runWithFileLimit(8, folder, `${args.join(' ')} --force`).status, 2);
  assertUntouched();

  assert.match(await text(...args, '--force'), /over the size.*: d\n/);
  assert.deepEqual(readdirSync(folder), ['a.gguf', ...parts]);
  assert.deepEqual(
    parts.map((name) => statSync(path(name)).size <= 1200),
    [true, true, false],
  );
  for (const tensor of (await openModelFile(path(parts[0]), { allParts: true })).tensors)
    assert.deepEqual(await tensor.read(), tensors[tensor.name]);
  await text('convert', parts[2], 'joined.gguf');
  assert.deepEqual(readFileSync(path('joined.gguf')), readFileSync(path('a.gguf')));
  await fails(/a file of the input/, 'convert', parts[0], ...args.slice(2), '--force');
  await fails(/--split-size is '2 T'/, 'convert', 'a.gguf', 'n.gguf', '--split-size', '2 T');
  await fails(/--split-size goes with/, 'convert', 'a.gguf', 'n.npz', '--split-size', '2G');
});

test('parts that have taken their places give them back if a later one cannot', async (context) => {
  const { folder, path, fails } = await workspace(context);
  const parts = [1, 2, 3].map((number) => `m-0000${number}-of-00003.gguf`);
  writeFileSync(path(parts[0]), 'old');
  const site = await serve(
    context,
    { 'a.gguf': await written('gguf', { a: large(1), b: large(2), c: large(3) }) },
    (...exchange) => {
      if (readdirSync(folder).length > 1) mkdirSync(path(parts[2]), { recursive: true });
      answer(...exchange);
    },
  );
  await fails(/00003.*cannot be written/, 'convert', site.url('a.gguf'), 'm.gguf', '--split-size', '20M', '--force');
  assert.deepEqual([readdirSync(folder), readFileSync(path(parts[0]), 'utf8')], [[parts[0], parts[2]], 'old']);
});

test('the summary names tensors too small for the type, and metadata that is not carried', async (context) => {
  const tensors = { tiny: { data: new Float32Array(32).fill(1e-6), shape: [1, 32] } };
  const { text } = await workspace(context, { 'a.gguf': tensors }, { metadata: { author: 'a' } });
  assert.match(await text('convert', 'a.gguf', 'b.gguf', '--to', 'Q8_0'), /Converted no tensor.*so small.*: tiny\n/s);
  assert.match(await text('convert', 'a.gguf', 'b.npz'), /Metadata .* npz: author\n/);
});

test('the summary names what an archive or a checkpoint holds besides its tensors', async (context) => {
  const { path, text } = await workspace(context);
  const members = {
    'w.npy': writeNpy(float32s([1])),
    'notes.txt': Uint8Array.of(97),
    '__MACOSX/._w.npy': Uint8Array.of(0),
  };
  writeFileSync(path('a.npz'), writeZip(Object.entries(members).map(([name, bytes]) => ({ name, bytes }))));
  assert.match(await text('convert', 'a.npz', 'b.npz'), /not carried to npz: notes\.txt\n/);
  const mean = call('numpy.core.multiarray._reconstruct');
  writeFileSync(
    path('a.pt'),
    writePyTorch((file) => dict({ w: file.tensor(Float32Array.of(1)), stats: dict({ mean }) })),
  );
  assert.match(await text('convert', 'a.pt', 'b.safetensors'), /not carried to safetensors: stats\.mean\n/);
});

test('an array of text does not vanish', async (context) => {
  const { path, fails, run, text } = await workspace(context);
  writeFileSync(
    path('a.npz'),
    writeNpz({ w: float32s([1]), labels: { descr: '<U1', shape: [1], data: Uint32Array.of(97) } }),
  );
  await fails(/"labels".*no numbers.*--match/, 'convert', 'a.npz', 'b.npz');
  await text('convert', 'a.npz', 'b.npz', '--match', '^(?!labels$)');
  const { status, stdout } = await run('compare', 'a.npz', 'b.npz', '--tolerance', '0');
  assert.deepEqual([status, /labels \(only in A/.test(stdout)], [1, true]);
});

test('following the advice on each tensor without numbers leaves them all out', async (context) => {
  const { path, run, json } = await workspace(context);
  const text = { descr: '<U1', shape: [1], data: Uint32Array.of(97) };
  writeFileSync(path('a.npz'), writeNpz({ a: text, w: float32s([1]), b: text }));
  const advice = async (...args) =>
    /(--match) '(.*)'/.exec((await run('convert', 'a.npz', 'b.npz', ...args)).stderr).slice(1);
  assert.deepEqual(namesIn(await json('convert', 'a.npz', 'b.npz', ...(await advice(...(await advice()))))), ['w']);
});

test('a float64 scale of a format that computes in float32 gives float32, and its copies compare equal', async (context) => {
  const { path, json } = await workspace(context);
  const weights = [
    { name: 'w', shape: [2], dtype: 'float32', quantization: { dtype: 'uint8', scale: 0.1, min: -0.3 } },
  ];
  writeFileSync(
    path('model.json'),
    JSON.stringify({ modelTopology: {}, weightsManifest: [{ paths: ['w.bin'], weights }] }),
  );
  writeFileSync(path('w.bin'), Uint8Array.of(7, 201));
  for (const [out, type] of Object.entries({ 'b.npz': 'float32', 'b.safetensors': 'quantized uint8' })) {
    assert.equal((await json('convert', 'model.json', out)).tensors[0].to, type);
    assert.equal((await json('compare', 'model.json', out, '--tolerance', '0')).isWithin, true);
  }
});
