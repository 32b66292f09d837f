import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as bits from 'tensorbits';
import { refuses } from '../support/checks.mjs';

const ones = (rank) => Array(rank).fill(1);
const byte = Uint8Array.of(7);
const emptyLevel = (size, parents) => ({ format: 'csr', size, segments: Array(parents + 1).fill(0), indices: [] });
const emptySparse = (shape) => ({ values: [], levels: shape.map((size, i) => emptyLevel(size, i === 0 ? 1 : 0)) });

test('rank 32 works, with a block on every axis too', () => {
  const shape = [2, ...ones(30), 3];
  const source = { data: Uint8Array.of(1, 2, 3, 4, 5, 6), dtype: 'uint8', shape };
  assert.deepEqual(bits.transpose(source).data, Uint8Array.of(1, 4, 2, 5, 3, 6));
  assert.deepEqual(bits.densify(bits.sparsify(source)), source);
  const levels = ones(64).map((size) => ({ format: 'dense', size }));
  assert.deepEqual(bits.densify({ values: byte, levels, blockMap: [...ones(32).keys()] }).shape, ones(32));
  const parameter = { data: Float32Array.of(2), shape: ones(32) };
  const parameters = { scale: parameter, zeroPoint: parameter, offset: parameter, blockSize: ones(32) };
  assert.deepEqual([...bits.dequantize({ data: byte, shape: ones(32) }, parameters).data], [12]);
});

test('a higher rank is a LIMIT', () => {
  for (const rank of [33, 65, 100_000]) {
    const shape = ones(rank);
    refuses('LIMIT', () => bits.tensor(byte, { shape }), /32/);
    refuses('LIMIT', () => bits.reshape(byte, shape), /32/);
    refuses('LIMIT', () => bits.tensor(shape.reduce((inner) => [inner], 1)), /32/);
    refuses('LIMIT', () => bits.densify(emptySparse(shape)), /32/);
    refuses('LIMIT', () => bits.fromCoo({ shape, indices: [], values: [] }), /32/);
    refuses('LIMIT', () => new bits.VariableStore().readValue('h', { dtype: 'int8', shape }), /32/);
  }
});

test('more than 2^40 elements is a LIMIT, also where the product wraps in 32, 53 or 64 bits', () => {
  const shapes = [
    [2 ** 20, 2 ** 20 + 1],
    [2 ** 27 + 1, 2 ** 27 + 1],
    [2 ** 32, 2 ** 32],
    [2 ** 16, 2 ** 16, 2 ** 16, 2 ** 16],
    [2 ** 53, 1],
    [2n ** 64n + 1n],
    [1e300],
  ];
  for (const shape of shapes) {
    refuses('LIMIT', () => bits.unpack({ data: byte, dtype: 'uint1', shape }));
    refuses('LIMIT', () => bits.reshape(byte, shape));
    refuses('LIMIT', () => bits.densify(emptySparse(shape)));
    refuses('LIMIT', () => bits.dequantizeGgml(new Uint8Array(18), 'Q4_0', { shape }));
    refuses('LIMIT', () => new bits.VariableStore().readValue('h', { dtype: 'int8', shape }));
  }
});

test('a count that wraps in 32 bits is not taken for a small one', () => {
  refuses('SHAPE', () => bits.tensor(byte, { shape: [641, 6700417] }));
  refuses('SHAPE', () => bits.tensor(new Uint8Array(0), { shape: [2 ** 16, 2 ** 16] }));
  refuses('SHAPE', () => bits.tensor(new Uint8Array(2), { shape: [2, 1], rowBytes: 2 ** 32 + 1 }));
});

test('a result that cannot be allocated is a LIMIT', () => {
  refuses('LIMIT', () => bits.densify(emptySparse([2 ** 20, 2 ** 20])), /cannot be allocated/);
  refuses('LIMIT', () => bits.pack([1], 'uint1', { rowAlignment: 2 ** 50 }));
});

test('more working memory than the heap holds is a LIMIT, and the next call works', () => {
  const mask = { data: new Uint8Array(2 ** 29), dtype: 'uint1', shape: [2 ** 16, 2 ** 16] };
  refuses('LIMIT', () => bits.transpose(mask), /working memory/);
  assert.deepEqual(bits.unpack({ data: byte, dtype: 'uint4' }).data, Uint8Array.of(7, 0));
});

test('toCsr gives indices of up to 2^32 - 2 columns', () => {
  const row = (size) => bits.toCsr(bits.fromCoo({ shape: [1, size], indices: [size - 1], values: byte }));
  assert.deepEqual(row(2 ** 32 - 2).columnIndices, Uint32Array.of(2 ** 32 - 3));
  refuses('LIMIT', () => row(2 ** 32 - 1), /4294967294/);
});

test('a 3 GiB result works', (t) => {
  const [rows, columns] = [3 * 2 ** 10, 2 ** 20];
  try {
    new Uint8Array(rows * columns);
  } catch (error) {
    return t.skip(`this engine cannot allocate 3 GiB: ${error.message}`);
  }
  const indices = [0, 2 ** 31 - 1, 2 ** 31, rows * columns - 1];
  const { data } = bits.densify(bits.fromCoo({ shape: [rows, columns], indices, values: Uint8Array.of(1, 2, 3, 4) }));
  assert.equal(data.length, 3 * 2 ** 30);
  assert.deepEqual(
    [...indices, 1, 2 ** 31 + 1].map((at) => data[at]),
    [1, 2, 3, 4, 0, 0],
  );
  const column = { data, shape: [rows, 1], rowBytes: columns };
  assert.equal(bits.cast(column, 'int32').data[2 ** 11], 3);
});
