import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bundleProgram } from '../../scripts/lib/bundle.mjs';
import { sequence, temporaryFolder } from './helpers.mjs';
import { writeHollowModel } from './writers/hollow.mjs';
import { FORMATS, writeFloatModel } from './writers/index.mjs';
import { writeSafetensors } from './writers/safetensors.mjs';

// The program of `npm start`, without the build before it, which would empty dist/ under the other tests.
const program = await bundleProgram('examples/model-report.ts');
const start = (...args) => spawnSync(process.execPath, [program, ...args], { encoding: 'utf8' });

function startOn(context, bytes) {
  const path = join(temporaryFolder(context), 'model');
  writeFileSync(path, bytes);
  return start(path);
}

test('reports on the sample in one screen', () => {
  const { status, stdout, stderr } = start();
  assert.deepEqual([status, stderr], [0, '']);
  assert.match(stdout, /Densified 46 sparse tensors in [\d.]+ ms: 70.0% zeros/);
  assert.match(stdout, /Quantized 92 weight tensors to 4 bits/);
  assert.ok(stdout.split('\n').length <= 24);
});

for (const format of FORMATS) {
  test(`reports on a ${format} file`, (t) => {
    // A quarter are zeros, and 4 bits hold the rest exactly.
    const data = Float32Array.from(sequence(128, (i) => [0, 7, -3, 1][i % 4]));
    const { status, stdout } = startOn(t, writeFloatModel(format, [{ name: 'w', shape: [4, 32], data }]));
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`^model: ${format}, 1 tensor\n`));
    assert.match(stdout, /4x32 +float32 +1 +25.0% +512 B +16 B +80 B +0.0%/);
  });
}

test('carries on past tensors that are unreadable, empty or not finite', (t) => {
  const tensors = [
    { name: 'x\x1b.qweight', dtype: 'I32', shape: [1], data: Int32Array.of(1) },
    { name: 'empty', dtype: 'F32', shape: [3, 0], data: [] },
    { name: 'nan', dtype: 'F32', shape: [1, 1], data: Float32Array.of(Number.NaN) },
  ];
  const { status, stdout } = startOn(t, writeSafetensors(tensors));
  assert.equal(status, 0);
  assert.match(stdout, /Could not read 1 tensor.*\n.*GPTQ/);
  assert.ok(!stdout.includes('\x1b'));
});

test('shows progress on a large file', (t) => {
  const { status, stderr } = start(writeHollowModel(join(temporaryFolder(t), 'large'), 'gguf', [4096, 4096]));
  assert.equal(status, 0);
  assert.match(stderr, /Reading 64.0 MiB: 0%\n.*100%\n$/s);
});

test('a bad file, path or option gives one line and exit code 1', (t) => {
  const runs = [
    [startOn(t, '<html>'), /HTML/],
    [start('no such model'), /no such file/],
    [start('--fast'), /--fast/],
    [start('a', 'b'), /expected one/],
  ];
  for (const [{ status, stdout, stderr }, message] of runs) {
    assert.deepEqual([status, stdout], [1, '']);
    assert.match(stderr, /^Error: .*\n$/);
    assert.match(stderr, message);
  }
});

test('--help shows the usage', () => {
  const { status, stdout } = start('--help');
  assert.equal(status, 0);
  assert.match(stdout, /^Usage: npm start/);
});
