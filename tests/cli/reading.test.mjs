import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { quantize, quantizeGgml } from 'tensorbits';
import { serve } from '../models/server.mjs';
import { wavy } from '../models/writing/support.mjs';
import { COMMAND, workspace } from './support.mjs';

test('list gives each tensor, the totals and the bits per weight', async (context) => {
  const { text, json } = await workspace(context, { 'a.gguf': { w: quantizeGgml(wavy(3, 32), 'Q4_0'), b: wavy(4) } });
  assert.match(
    await text('list', 'a.gguf'),
    /^w +3x32 +Q4_0 +54 B +4.50\nb +4 +float32 +16 B +32.00\n\ngguf: 2 tensors, 100 weights, 70 B, 5.60 bits per weight\n$/m,
  );
  assert.deepEqual((await json('list', '.', '--match', '^w')).totals, {
    tensors: 1,
    weights: 96,
    byteLength: 54,
    bitsPerWeight: 4.5,
  });
});

test('scales count as bytes and not as weights', async (context) => {
  const { json } = await workspace(context, {
    'a.safetensors': { 'x.weight': { data: new Int8Array(8), shape: [2, 4] }, 'x.weight_scale': [2] },
  });
  assert.deepEqual((await json('list', 'a.safetensors')).totals, {
    tensors: 2,
    weights: 8,
    byteLength: 12,
    bitsPerWeight: 12,
  });
});

test('show gives the figures of the finite values, and counts the others', async (context) => {
  const tensors = {
    w: [0, -1, 9, NaN, Infinity, 0],
    ids: BigInt64Array.of(2n ** 24n + 1n, 2n ** 60n + 1n),
    none: [],
    one: 3,
  };
  const { text, json, fails } = await workspace(context, { 'a.safetensors': tensors });
  const { min, max, mean, zeros, nans, infinities, histogram, first } = await json('show', 'a.safetensors', 'w');
  assert.deepEqual(
    [min, max, mean, zeros, nans, infinities, first],
    [-1, 9, 2, 2, 1, 1, [0, -1, 9, 'NaN', 'Infinity', 0]],
  );
  assert.deepEqual(
    histogram.map(({ count }) => count),
    [1, 2, 0, 0, 0, 0, 0, 0, 0, 1],
  );
  assert.match(
    await text('show', 'a.safetensors', 'ids'),
    /range +16777217 to .*first +16777217, 1152921504606846977\n/s,
  );
  assert.deepEqual((await json('show', 'a.safetensors', '--match', 'one')).map(({ mean }) => mean).sort(), [3, null]);
  await fails(/no tensor is named "v"/, 'show', 'a.safetensors', 'v');
  await fails(/TENSOR is missing/, 'show', 'a.safetensors');
});

test('compare measures each tensor, and its status says whether all are within the tolerance', async (context) => {
  const { run, json } = await workspace(context, {
    'a.npz': { w: [3, 4], same: [NaN, Infinity], ids: Int32Array.of(2 ** 24), extra: [1], shape: [1, 2] },
    'b.gguf': { same: [NaN, Infinity], w: [3, 4.5], ids: Int32Array.of(2 ** 24 + 1), shape: [[1, 2]] },
  });
  const { tensors, unmatched } = await json('compare', 'a.npz', 'b.gguf');
  assert.deepEqual(
    tensors.map(({ name, maxError, relativeError }) => [name, maxError, relativeError]),
    [
      ['w', 0.5, 0.1],
      ['same', 0, 0],
      ['ids', 1, 2 ** -24],
    ],
  );
  assert.deepEqual(unmatched, [
    { name: 'extra', reason: 'only in A' },
    { name: 'shape', reason: '2 in A, 1x2 in B' },
  ]);
  const statusOf = async (...args) => (await run('compare', 'a.npz', 'b.gguf', '--tolerance', ...args)).status;
  assert.deepEqual(
    await Promise.all([
      statusOf('0.1', '--match', 'w'),
      statusOf('0.09', '--match', 'w'),
      statusOf('9'),
      statusOf('5%'),
    ]),
    [0, 1, 1, 2],
  );
});

test('compare measures float64 values whose squares are out of range', async (context) => {
  const pair = (unit, second) => Float64Array.of(3 * unit, second * unit);
  const model = (second) => ({ huge: pair(2 ** 1000, second), tiny: pair(2 ** -1000, second) });
  const { json } = await workspace(context, { 'a.npz': model(4), 'b.npz': model(4.5) });
  const { tensors } = await json('compare', 'a.npz', 'b.npz');
  assert.deepEqual(
    tensors.map(({ relativeError }) => relativeError.toFixed(12)),
    ['0.100000000000', '0.100000000000'],
  );
});

test('a full disk fails the output, and a closed pipe does not', {
  skip: !existsSync('/dev/full'),
}, async (context) => {
  const { path } = await workspace(context, { 'a.gguf': { w: [1] } });
  const list = (stdout) =>
    spawn(process.execPath, [COMMAND, 'list', path('a.gguf')], { stdio: ['ignore', stdout, stdout] });
  const full = openSync('/dev/full', 'w');
  context.after(() => closeSync(full));
  assert.deepEqual(await once(list(full), 'exit'), [2, null]);
  const piped = list('pipe');
  piped.stdout.destroy();
  assert.deepEqual(await once(piped, 'exit'), [0, null]);
});

test('control characters in names never reach the terminal', async (context) => {
  const name = 'a\x1b[2J\x9b\u202e\nb';
  const { text, json, fails } = await workspace(context, { 'a.gguf': { [name]: [1] } });
  for (const args of [
    ['list', 'a.gguf'],
    ['show', 'a.gguf', name],
    ['compare', 'a.gguf', 'a.gguf'],
    ['convert', 'a.gguf', 'b.gguf', '--to', 'Q8_0', '--force'],
  ]) {
    assert.ok((await text(...args)).includes('a\\u001b[2J\\u009b\\u202e\\u000ab'), args[0]);
    assert.match(await text(...args, '--json'), /^[\n -~]*$/);
  }
  assert.equal((await json('list', 'a.gguf')).tensors[0].name, name);
  await fails(/named/, 'show', 'a.gguf', `${name}!`);
});

test('a URL is read with the given header', async (context) => {
  const { path, json, fails } = await workspace(context, { 'a.gguf': { w: [1] } });
  const server = createServer(({ headers }, response) =>
    response.writeHead(headers.authorization === 'Bearer a:b' ? 200 : 401).end(readFileSync(path('a.gguf'))),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  context.after(() => server.close());
  const url = `http://127.0.0.1:${server.address().port}/a.gguf`;
  assert.equal((await json('list', url, '--header', 'Authorization: Bearer a:b')).tensors[0].name, 'w');
  await fails(/401.*--header/, 'list', url);
  await fails(/^(?!.*secret).*--header/, 'list', url, '--header', 'secret');
});

test('a URL that holds no model is named, without its query', async (context) => {
  const { fails } = await workspace(context, { 'a.gguf': { w: [1] } });
  const site = await serve(context, { 'b.gguf': Buffer.from('<html>') });
  await fails(/\/b\.gguf": .*HTML/, 'compare', 'a.gguf', site.url('b.gguf?token=secret'));
});

test('every command has help, and a mistake is one line', async (context) => {
  const { text, fails } = await workspace(context);
  for (const name of ['list', 'show', 'convert', 'compare'])
    assert.match(await text(name, '--help'), new RegExp(`^Usage: tensorbits ${name} .*--match`, 's'));
  assert.match(await text('--help'), /list MODEL.*compare A B/s);
  assert.match(await text('--version'), /^\d+\.\d+\.\d+\n$/);
  await fails(/command is missing/);
  await fails(/'ls' is not a command/, 'ls');
  await fails(/OUT is missing/, 'convert', 'a');
  await fails(/no such file/, 'list', 'a');
  await fails(/--to/, 'list', 'a', '--to', 'x');
  await fails(/regular expression/, 'list', 'a', '--match', '(');
  await fails(/--threads is '0'/, 'compare', 'a', 'b', '--threads', '0');
});

test("scales without a row of their own count in their weight's size", async (context) => {
  const { json } = await workspace(context, {
    'a.safetensors': { w: quantize(wavy(2, 64), 'int4', { blockSize: 32 }) },
  });
  const { tensors, totals } = await json('list', 'a.safetensors');
  assert.deepEqual([tensors[0].bitsPerWeight, totals.bitsPerWeight], [5, 5]);
});

test('compare finds a tensor whose name was lost in an .npy or changed in an .npz', async (context) => {
  const { json } = await workspace(context, {
    'a.gguf': { '/w': [1], v: [2] },
    'b.npz': { _w: [1], v: [2] },
    'v.npy': { v: [2] },
  });
  for (const args of [['b.npz'], ['v.npy', '--match', 'v']])
    assert.equal((await json('compare', 'a.gguf', ...args, '--tolerance', '0')).isWithin, true);
});
