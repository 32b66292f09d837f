import assert from 'node:assert/strict';
import { isAscii } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import * as bits from 'tensorbits';
import * as core from 'tensorbits/core';
import { bundleOf, downloadSizes } from '../../../scripts/lib/download-sizes.mjs';
import { runProgram } from '../support/child.mjs';

const require = createRequire(import.meta.url);
const load = (scenario) => runProgram('loading', [scenario]);
const DOCS = new URL('../../../docs/', import.meta.url);
const PACKED = 0x87;

function assertRefusal(outcome, code, message) {
  assert.deepEqual([outcome.name, outcome.code], ['TensorError', code]);
  assert.match(outcome.message, message);
}

test('the entries export what is documented, and no more', () => {
  const [overview, ...pages] = ['api.md', ...readdirSync(new URL('api', DOCS)).map((page) => `api/${page}`)].map(
    (page) => readFileSync(new URL(page, DOCS), 'utf8'),
  );
  const table = overview.match(/^\|.*/gm).join('');
  const listed = [...table.matchAll(/`(\w+)`/g)].map(([, name]) => name);
  for (const name of listed)
    assert.match(pages.join(''), new RegExp(`^#+ .*\\b${name}\\b`, 'm'), `${name} has no section`);
  const names = [...listed, 'TensorError'].sort();
  for (const entry of [bits, require('tensorbits')]) assert.deepEqual(Object.keys(entry).sort(), names);
  for (const entry of [core, require('tensorbits/core')])
    assert.deepEqual(Object.keys(entry).sort(), [...names, 'init'].sort());
});

test('exports have their own names', async () => {
  for (const entry of [bits, await import('tensorbits/bits')]) {
    for (const [name, exported] of Object.entries(entry)) assert.equal(exported.name, name);
  }
});

test('all entries throw the same TensorError', async () => {
  for (const entry of [core, require('tensorbits'), require('tensorbits/core')]) {
    assert.equal(entry.TensorError, bits.TensorError);
    assert.throws(() => entry.pack([2], 'uint1'), bits.TensorError);
  }
  for (const models of [await import('tensorbits/models'), require('tensorbits/models')])
    await assert.rejects(models.openModel(new Uint8Array(0)), bits.TensorError);
});

test('all entries share one instance, made on first use', () => {
  assert.deepEqual(load('instances'), { onImport: 0, results: Array(4).fill(PACKED), afterCalls: 1 });
});

test('tensorbits/models/core works after init, and not before', () => {
  const [before, ...after] = load('modelsAroundInit');
  assertRefusal(before, 'STATE', /await init/);
  assert.deepEqual(after, [1, 1]);
});

test('init takes bytes, a module, a Response or a URL', () => {
  const sources = [
    'bytes',
    'buffer',
    'module',
    'response',
    'httpUrl',
    ...(process.getBuiltinModule ? ['fileUrl'] : []),
  ];
  for (const source of sources) assert.equal(load(source), PACKED, source);
});

test('init says why a source is of no use', () => {
  assertRefusal(load('missingUrl'), 'STATE', /404/);
  assertRefusal(load('html'), 'STATE', /tensorbits\.wasm/);
  assertRefusal(load('emptyModule'), 'STATE', /tensorbits\.wasm/);
  assertRefusal(load('number'), 'ARGUMENT', /^init: source is 7/);
});

test('tensorbits/core before init is a STATE error', () => {
  assertRefusal(load('noInit'), 'STATE', /^pack: .*await init/);
});

test('without WebAssembly the import works, and the first call says what is needed', () => {
  assertRefusal(load('noWebAssembly'), 'STATE', /WebAssembly SIMD/);
});

test('where compiling is forbidden, the advice in the error works', () => {
  const [refusal, ...afterInit] = load('compilingForbidden');
  assertRefusal(refusal, 'STATE', /wasm-unsafe-eval.*init\(\)/);
  assert.deepEqual(afterInit, [PACKED, PACKED]);
});

test('the embedded module is the file, byte for byte', () => {
  assert.equal(load('embeddedEqualsFile'), true);
});

test('the entries are ASCII, so a script served with no charset keeps its module', () => {
  for (const entry of ['index', 'bits', 'cjs/index', 'cjs/bits']) {
    const bytes = readFileSync(new URL(`../../../dist/${entry}.js`, import.meta.url));
    assert.ok(isAscii(bytes) && !bytes.includes(0) && !bytes.includes('\r'), entry);
  }
});

test('no download grows past its limit', async () => {
  for (const { name, size, budget } of await downloadSizes()) assert.ok(size < budget, `${name} is ${size} kB gzipped`);
});

test('the default entry holds no model reader', async () => {
  assert.doesNotMatch(await bundleOf('tensorbits'), /safetensors|TFL3|openModel/);
});

test('the core entries do not carry the module', async () => {
  for (const entry of ['tensorbits/core', 'tensorbits/models/core'])
    assert.doesNotMatch(await bundleOf(entry), /byteOfCode/);
  assert.match(await bundleOf('tensorbits'), /byteOfCode/);
});
