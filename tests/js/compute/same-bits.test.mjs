// The calls of tests/cpp/compute/same_bits_test.cpp, which the native builds are held to.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { nearest, sparsify, summarize } from 'tensorbits';
import { bitsOf, bytesOf } from '../support/tensors.mjs';

const shape = [9, 768];
const COUNT = 9 * 768;
const BITS_FOR_EACH = { Q4_0: 4.5, Q4_K: 4.5, Q6_K: 6.5625, MXFP4: 4.25 };

function bytesFrom(seed, length) {
  let state = seed;
  return Uint8Array.from({ length }, () => {
    state = Math.imul(state, 1664525) + 1013904223;
    return (state >>> 24) & 0xbf;
  });
}

const floatsFrom = (seed, length) => Float32Array.from(bytesFrom(seed, length), (byte) => (byte - 90) / 70);

function tableNamed(name) {
  const dense = { data: floatsFrom(1, COUNT), shape };
  if (name === 'float32' || name === 'csr') return name === 'csr' ? sparsify(dense) : dense;
  if (name in BITS_FOR_EACH) return { data: bytesFrom(1, (COUNT * BITS_FOR_EACH[name]) / 8), ggmlType: name, shape };
  const scale = { data: floatsFrom(2, COUNT / 32), shape: [9, 24] };
  const offset = name.startsWith('int') ? undefined : scale;
  return { data: bytesFrom(1, (COUNT * bitsOf(name)) / 8), dtype: name, shape, scale, offset, blockSize: 32 };
}

function hashOfResults(table) {
  const results = [1, 6].flatMap((count) => {
    const queries = { data: floatsFrom(3, count * 768), shape: [count, 768] };
    return ['dot', 'cosine', 'euclidean'].map((metric) => nearest(queries, table, { metric }).scores.data);
  });
  const { mean, deviation } = summarize(table);
  const bytes = [...results, Float64Array.of(mean, deviation)].flatMap((array) => [...bytesOf(array)]);
  return bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193) >>> 0, 0x811c9dc5);
}

test('WebAssembly gives the bits of the native build', () => {
  const source = readFileSync(new URL('../../cpp/compute/same_bits_test.cpp', import.meta.url), 'utf8');
  const native = Object.fromEntries(
    [...source.matchAll(/(0x\w+)U\); +\/\/ (\w+)/g)].map(([, hash, name]) => [name, +hash]),
  );
  const names = Object.keys(native);
  assert.equal(names.length, 10);
  assert.deepEqual(Object.fromEntries(names.map((name) => [name, hashOfResults(tableNamed(name))])), native);
});
