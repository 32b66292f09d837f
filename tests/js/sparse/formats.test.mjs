import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import {
  densify,
  fromBitmask,
  fromCoo,
  fromCsc,
  fromCsr,
  pack,
  sparsify,
  tensor,
  toCoo,
  toCsc,
  toCsr,
} from 'tensorbits';
import { SCALES, seed } from '../support/arbitraries.mjs';
import { forAll, refuses, sameList } from '../support/checks.mjs';
import { layoutsNear } from '../support/sparse.mjs';
import { coordinatesOf, countOf, randomSource, range } from '../support/tensors.mjs';

const matrix = { data: Int16Array.of(6, 0, 9, 8, 0, 0, 0, 0, 5, 0, 0, 7), dtype: 'int16', shape: [3, 4] };
const vector = (...numbers) => ({ data: Int16Array.from(numbers), dtype: 'int16', shape: [numbers.length] });
const summed = (values) =>
  fromCoo({ shape: [1], indices: Array(values.data.length).fill(0), values, duplicates: 'sum' }).values.data;

test('toCsr, toCsc and toCoo list a matrix in any layout', () => {
  for (const options of [{}, { traversalOrder: [1, 0] }, { formats: ['csr', 'csr'] }]) {
    const sparse = sparsify(matrix, options);
    const common = { shape: [3, 4], values: vector(6, 9, 8, 5, 7), fill: 0 };
    assert.deepEqual(toCsr(sparse), {
      ...common,
      rowPointers: Int32Array.of(0, 3, 3, 5),
      columnIndices: Int32Array.of(0, 2, 3, 0, 3),
    });
    assert.deepEqual(toCsc(sparse), {
      ...common,
      columnPointers: Int32Array.of(0, 2, 2, 3, 5),
      rowIndices: Int32Array.of(0, 2, 0, 0, 2),
      values: vector(6, 5, 9, 8, 7),
    });
    assert.deepEqual(toCoo(sparse), {
      ...common,
      indices: { data: Int32Array.of(0, 0, 0, 2, 0, 3, 2, 0, 2, 3), dtype: 'int32', shape: [5, 2] },
    });
  }
  assert.deepEqual(toCsr(sparsify(matrix, { blockShape: [1, 2] })).values, vector(6, 0, 9, 8, 5, 0, 0, 7));
  refuses('SHAPE', () => toCsr(sparsify([1, 2])), /toCoo/);
});

test('the fill and the scale survive the way out and back', () => {
  const dense = { ...matrix, scale: 0.5, zeroPoint: 9 };
  const { fill, ...unfilled } = sparsify(dense);
  assert.equal(fill, 9);
  for (const sparse of [unfilled, sparsify(dense, { fill: 8 })]) {
    for (const back of [fromCsr(toCsr(sparse)), fromCsc(toCsc(sparse)), fromCoo(toCoo(sparse))])
      assert.deepEqual(densify(back), tensor(dense));
  }
});

test('memory and time follow the entries, and not the shape', () => {
  const last = 2 ** 32 - 3;
  const wide = { shape: [1, last + 1], rowPointers: [0, 3], columnIndices: [last, 5, 1], values: [1, 2, 3] };
  const before = process.resourceUsage().maxRSS;
  assert.deepEqual(toCsr(fromCsr(wide)).columnIndices, Uint32Array.of(1, 5, last));
  refuses('FORMAT', () => fromCsr({ ...wide, columnIndices: [5, last, 5] }), /columnIndices has 5 at index 2/);
  const levels = [
    { format: 'csr', size: 2 ** 20, segments: [0, 2], indices: [9, 2] },
    { format: 'csr', size: 2 ** 20, segments: [0, 1, 2], indices: [4, 3] },
  ];
  assert.deepEqual([...toCoo({ levels, values: [1, 2] }).indices.data], [2, 3, 9, 4]);
  assert.ok(process.resourceUsage().maxRSS - before < 50_000);
});

test('toCoo widens its coordinates for a long axis', () => {
  const levels = [
    { format: 'csr', size: 2 ** 31, segments: [0, 1], indices: [2 ** 31 - 1] },
    { format: 'csr', size: 4, segments: [0, 1], indices: [3] },
  ];
  assert.deepEqual(toCoo({ levels, blockMap: [0], values: [1] }).indices.data, BigInt64Array.of(2n ** 33n - 1n));
});

test('a position given twice is refused with advice, or summed', () => {
  const [shape, values] = [
    [2, 2],
    [1, 1, 1],
  ];
  const calls = [
    [fromCoo, { coordinates: [Int32Array.of(0, 1, 1), BigInt64Array.of(1n, 0n, 0n)] }],
    [fromCoo, { indices: [2, 1, 2] }],
    [fromCsr, { rowPointers: [0, 1, 3], columnIndices: [1, 0, 0] }],
    [fromCsc, { columnPointers: [0, 2, 3], rowIndices: [1, 1, 0] }],
  ];
  for (const [from, given] of calls) {
    for (const duplicates of [undefined, 'throw'])
      refuses('FORMAT', () => from({ shape, values, ...given, duplicates }), /duplicates: 'sum'/);
    assert.deepEqual([...densify(from({ shape, values, ...given, duplicates: 'sum' })).data], [0, 1, 2, 0]);
    refuses('ARGUMENT', () => from({ shape, values, ...given, duplicates: 'add' }), /duplicates/);
  }
  const blocks = { shape: [1, 4], blockShape: [1, 2], rowPointers: [0, 3], columnIndices: [1, 0, 1] };
  assert.deepEqual([...densify(fromCsr({ ...blocks, values: range(6), duplicates: 'sum' })).data], [2, 3, 4, 6]);
});

test('a matrix of one column has its repeats summed too', () => {
  const column = { shape: [2, 1], rowPointers: [0, 2, 3], columnIndices: [0, 0, 0], values: [1, 2, 4] };
  assert.deepEqual(densify(fromCsr({ ...column, duplicates: 'sum' })).data, Float32Array.of(3, 4));
});

test('entries by columns come out as from any other order', () => {
  const check = (height, width, density, asPairs, seed) => {
    const random = randomSource(seed);
    const entries = range(height * width)
      .filter(() => random() < density)
      .map((at) => [at % height, Math.floor(at / height), at]);
    const values = Int32Array.from(entries, ([, , value]) => value);
    const placed = asPairs
      ? {
          indices: {
            data: Int32Array.from(entries.flatMap((entry) => entry.slice(0, 2))),
            shape: [entries.length, 2],
          },
        }
      : { coordinates: [0, 1].map((axis) => Int32Array.from(entries, (entry) => entry[axis])) };
    // Flat positions are sorted by digits, and these coordinates by counting.
    const shape = [height, width];
    const byPositions = fromCoo({ shape, indices: entries.map(([row, column]) => row * width + column), values });
    assert.deepEqual(fromCoo({ shape, ...placed, values }), byPositions);
    sameList(toCsc(byPositions).values.data, values);
  };
  const length = fc.constantFrom(1, 2, 17, 300);
  forAll([length, length, fc.constantFrom(0.01, 0.5, 1), fc.boolean(), seed], check, 40);
});

test('sums are made one by one, in the dtype', () => {
  assert.deepEqual(summed({ data: [2 ** 24, 1, 1] }), Float32Array.of(2 ** 24));
  assert.deepEqual(summed({ data: [1, 1, 2 ** 24] }), Float32Array.of(2 ** 24 + 2));
  assert.deepEqual(summed({ data: [2048, 1, 1], dtype: 'float16' }), Uint16Array.of(0x6800));
  assert.deepEqual(summed({ data: BigInt64Array.of(2n ** 62n, 1n) }), BigInt64Array.of(2n ** 62n + 1n));
  assert.deepEqual(summed({ data: Uint8Array.of(1, 1), dtype: 'bool' }), Uint8Array.of(1));
  assert.deepEqual(summed({ data: Int8Array.of(1, 2), scale: 3, zeroPoint: 0 }), Int8Array.of(3));
  refuses('VALUE', () => summed({ data: Uint8Array.of(200, 56) }), /sum that uint8 holds/);
  for (const shift of [{ zeroPoint: 1 }, { offset: 1 }])
    refuses('ARGUMENT', () => summed({ data: Int8Array.of(1, 2), scale: 3, ...shift }), /dequantize/);
});

test('fromCoo refuses coordinates that do not fit', () => {
  const from = (given) => () => fromCoo({ shape: [2, 3], values: [1, 2], ...given });
  const rows = [0, 1];
  refuses('FORMAT', from({ coordinates: [rows] }), /one for each axis/);
  refuses('FORMAT', from({ coordinates: [rows, [0]] }), /coordinates\[1\]/);
  refuses('FORMAT', from({ coordinates: [rows, [0, 3]] }), /coordinates\[1\] has 3 at index 1/);
  refuses('DTYPE', from({ coordinates: [rows, Float32Array.of(0, 1)] }));
  refuses('ARGUMENT', from({ coordinates: [rows, rows], indices: rows }), /both/);
  refuses('ARGUMENT', from({}), /neither/);
});

test('fromCsr takes tensors as indices', () => {
  const { columnIndices, rowPointers, ...rest } = toCsr(sparsify(matrix));
  const sparse = fromCsr({ ...rest, rowPointers: tensor(rowPointers), columnIndices: tensor(columnIndices) });
  assert.equal(sparse.levels[1].indices, columnIndices);
  assert.deepEqual(densify(fromCsr({ ...rest, rowPointers, columnIndices: pack(columnIndices, 'uint2') })), matrix);
});

test('fromBitmask refuses a mask that does not fit', () => {
  const mask = { data: Uint8Array.of(0b101), dtype: 'uint1', shape: [3] };
  refuses('FORMAT', () => fromBitmask({ mask, values: [1, 2, 3] }), /3 elements; expected 2/);
  refuses('DTYPE', () => fromBitmask({ mask: Uint8Array.of(1, 0), values: [1] }), /uint1 or bool/);
  refuses('SHAPE', () => fromBitmask({ mask: { ...mask, shape: [] }, values: [1] }));
  refuses('VALUE', () => fromBitmask({ mask, values: Int8Array.of(1, 2), fill: 0.5 }), /fill/);
});

for (const [scale, shapes, runs] of SCALES) {
  test(`${scale} tensors go from a mask, through any layout, to their coordinates`, () => {
    const check = ({ shape, ...options }, density, bitOrder, seed) => {
      const random = randomSource(seed);
      const data = Int32Array.from({ length: countOf(shape) }, (_, i) => (random() < density ? i + 1 : 0));
      const bits = { data: Uint8Array.from(data, Math.sign), dtype: 'bool', shape };
      const mask = bitOrder ? pack(bits, 'uint1', { bitOrder, rowAlignment: 1 }) : bits;
      const present = data.filter(Boolean);
      if (shape.length > 0) sameList(densify(fromBitmask({ mask, values: present })).data, data);

      const { indices, values } = toCoo(sparsify({ data, shape }, options));
      const rank = shape.length;
      sameList(values.data.filter(Boolean), present);
      sameList(
        indices.data.filter((_, i) => values.data[Math.floor(i / rank)] !== 0),
        [...present].flatMap((value) => coordinatesOf(value - 1, shape)),
      );
    };
    const bitOrders = fc.constantFrom(undefined, 'lsb', 'msb');
    forAll([shapes.chain(layoutsNear), fc.constantFrom(0.3, 0.01, 1, 0), bitOrders, seed], check, runs / 2);
  });
}

test('codes whose zero point is -0 can be summed', () => {
  const values = { data: Int8Array.of(1, 2), scale: 2, zeroPoint: -0 };
  const sparse = fromCoo({ shape: [2], indices: [1, 1], values, duplicates: 'sum' });
  assert.deepEqual(densify(sparse).data, Int8Array.of(0, 3));
});
