import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { densify, fromCoo, fromCsc, fromCsr, sparsify } from 'tensorbits';
import { anyType, SCALES, seed, size } from '../support/arbitraries.mjs';
import { forAll, refuses } from '../support/checks.mjs';
import { fillOf, layoutsNear, referenceDensify } from '../support/sparse.mjs';
import {
  coordinatesOf,
  countOf,
  fromPatterns,
  randomPatterns,
  randomSource,
  range,
  sameTensor,
} from '../support/tensors.mjs';

const matrix = { data: Float32Array.of(6, 0, 9, 8, 0, 0, 0, 0, 5, 0, 0, 7), dtype: 'float32', shape: [3, 4] };
const csr = (change = {}) => ({
  values: [6, 9, 8, 5, 7],
  levels: [
    { format: 'dense', size: 3 },
    { format: 'csr', size: 4, segments: [0, 3, 3, 5], indices: [0, 2, 3, 0, 3], ...change },
  ],
});

test('densify expands CSR', () => {
  assert.deepEqual(densify(csr()), matrix);
});

test('indices may be unsorted, in any integer array, and a shape may stand in for sizes', () => {
  for (const type of [Uint8Array, Int16Array, Uint32Array, BigInt64Array]) {
    const of = (list) => type.from(list, type === BigInt64Array ? BigInt : Number);
    const sparse = csr({ size: undefined, segments: of([0, 3, 3, 5]), indices: of([3, 0, 2, 3, 0]) });
    assert.deepEqual(densify({ ...sparse, values: [8, 6, 9, 7, 5], shape: [3, 4] }), matrix);
  }
});

test('an index past its axis does not land in another row', () => {
  refuses('FORMAT', () => densify(csr({ indices: [0, 2, 4, 0, 3] })), /levels\[1\].* 4 at index 2/);
});

test('inconsistent metadata is refused', () => {
  const levels = [
    { segments: [0, 4, 3, 5] },
    { segments: [0, 9, 9, 5] },
    { segments: [1, 3, 3, 5] },
    { segments: [0, 3, 3, 4] },
    { segments: [0, 3, 5] },
    { segments: undefined },
    { indices: [0, 2, 2, 0, 3] },
    { indices: [2, 0, 2, 0, 3] },
    { indices: [0, 2, -1, 0, 3] },
    { indices: [0, 2, 2.5, 0, 3] },
    { indices: BigInt64Array.of(0n, 2n, 2n ** 32n + 3n, 0n, 3n) },
    { size: undefined },
    { size: -4 },
    { format: 'coo' },
  ];
  for (const change of levels) refuses('FORMAT', () => densify(csr(change)));
  const wholes = [
    { values: [1, 2] },
    { traversalOrder: [0, 0] },
    { traversalOrder: [0] },
    { blockMap: [1] },
    { shape: [3, 5] },
  ];
  for (const change of wholes) refuses('FORMAT', () => densify({ ...csr(), ...change }));
});

test('three block dimensions in a rotated order keep their own sizes', () => {
  // One block of 2 x 3 x 4, stored with its axes in the order 1, 2, 0.
  const levels = [1, 1, 1, 3, 4, 2].map((size) => ({ format: 'dense', size }));
  const dense = densify({ values: range(24), levels, traversalOrder: [0, 1, 2, 4, 5, 3], blockMap: [0, 1, 2] });
  assert.deepEqual(dense.shape, [2, 3, 4]);
  assert.deepEqual([...dense.data], [...range(12).map((i) => 2 * i), ...range(12).map((i) => 2 * i + 1)]);
});

test('blockMap may be in any order', () => {
  const levels = [1, 1, 3, 2].map((size) => ({ format: 'dense', size }));
  assert.deepEqual(densify({ values: range(6), levels, blockMap: [1, 0] }), {
    data: Float32Array.of(0, 2, 4, 1, 3, 5),
    dtype: 'float32',
    shape: [2, 3],
  });
});

test('fill is a number of the dtype', () => {
  const levels = [{ format: 'csr', size: 2, segments: [0, 1], indices: [1] }];
  const filled = (dtype, fill) => densify({ values: { data: [2], dtype }, levels, fill }).data;
  assert.deepEqual(filled('float16', 1), Uint16Array.of(0x3c00, 0x4000));
  assert.deepEqual(filled('int4', -1), Uint8Array.of(0x2f));
  assert.deepEqual(filled('uint64', 2n ** 64n - 1n), BigUint64Array.of(2n ** 64n - 1n, 2n));
  for (const fill of [8, 0.5, NaN, 2n ** 64n]) refuses('VALUE', () => filled('int4', fill), /fill/);
});

test('sparsify makes CSR by default', () => {
  assert.deepEqual(sparsify(matrix), {
    values: { data: Float32Array.of(6, 9, 8, 5, 7), dtype: 'float32', shape: [5] },
    levels: csr({ segments: Int32Array.of(0, 3, 3, 5), indices: Int32Array.of(0, 2, 3, 0, 3) }).levels,
    traversalOrder: [0, 1],
    blockMap: [],
    shape: [3, 4],
    fill: 0,
  });
});

test('sparsify compares bits, so it keeps -0 and can drop NaN', () => {
  assert.deepEqual([...sparsify([0, -0, NaN]).values.data], [-0, NaN]);
  const values = new Float32Array(Uint32Array.of(0, 0x7fc00000).buffer);
  assert.deepEqual([...sparsify(values, { fill: NaN }).values.data], [0]);
});

test('sparsify refuses a layout that does not fit', () => {
  for (const options of [{ blockShape: [2, 2] }, { blockShape: [1] }, { blockShape: [0, 1] }])
    refuses('SHAPE', () => sparsify(matrix, options));
  refuses('ARGUMENT', () => sparsify(matrix, { formats: ['dense', 'coo'] }), /formats\[1\]/);
});

for (const [scale, shapes, runs] of SCALES) {
  test(`${scale} tensors come back from any layout bit for bit`, () => {
    const check = (type, { shape, ...options }, density, seed) => {
      const [fill, absent] = fillOf(type);
      const random = randomSource(seed + 1);
      const patterns = randomPatterns(type.dtype, countOf(shape), seed).map((p) => (random() < density ? p : absent));
      const dense = fromPatterns(patterns, type, shape);
      const sparse = sparsify(dense, { ...options, fill });
      sameTensor(referenceDensify(sparse, absent), dense);
      sameTensor(densify(sparse), dense);
      if (options.formats.at(-1) === 'csr')
        assert.equal(countOf(sparse.values.shape), patterns.filter((pattern) => pattern !== absent).length);
    };
    forAll([anyType, shapes.chain(layoutsNear), fc.constantFrom(0.3, 0.02, 0.001, 1, 0), seed], check, 2 * runs);
  });

  test(`${scale} tensors come from coordinates or positions in any order`, () => {
    const check = (type, shape, tenths, seed) => {
      const [fill, absent] = fillOf(type);
      const random = randomSource(seed + 1);
      const positions = range(countOf(shape))
        .map((position) => [random(), position])
        .filter(([key]) => key < tenths / 10)
        .sort(([a], [b]) => a - b)
        .map(([, position]) => position);
      const stored = randomPatterns(type.dtype, positions.length, seed);
      const dense = Array(countOf(shape)).fill(absent);
      for (const [i, position] of positions.entries()) dense[position] = stored[i];
      const coordinates = Int32Array.from(positions.flatMap((position) => coordinatesOf(position, shape)));
      for (const indices of [positions, { data: coordinates, shape: [positions.length, shape.length] }]) {
        const sparse = fromCoo({ shape, indices, values: fromPatterns(stored, type), fill });
        sameTensor(densify(sparse), fromPatterns(dense, type, shape));
      }
    };
    forAll([anyType, shapes, size(0, 5), seed], check, runs / 2);
  });
}

test('fromCsr and fromCsc wrap the arrays of SciPy without copying', () => {
  const values = Float32Array.of(6, 9, 8, 5, 7);
  const columnIndices = Int32Array.of(0, 2, 3, 0, 3);
  const sparse = fromCsr({ shape: [3, 4], rowPointers: [0, 3, 3, 5], columnIndices, values });
  assert.equal(sparse.values.data, values);
  assert.equal(sparse.levels[1].indices, columnIndices);
  assert.deepEqual(densify(sparse), matrix);
  const columns = { columnPointers: [0, 2, 2, 3, 5], rowIndices: [0, 2, 0, 0, 2], values: [6, 5, 9, 8, 7] };
  assert.deepEqual(densify(fromCsc({ shape: [3, 4], ...columns })), matrix);
});

test('an odd count of packed values needs no shape', () => {
  const values = { data: Uint8Array.of(0xf7), dtype: 'int4' };
  const sparse = fromCsr({ shape: [1, 2], rowPointers: [0, 1], columnIndices: [1], values });
  assert.deepEqual(densify(sparse).data, Uint8Array.of(0x70));
  assert.deepEqual(densify({ ...sparse, values }).data, Uint8Array.of(0x70));
});

test('fromCsr takes BSR', () => {
  const block = [
    [1, 2],
    [3, 4],
  ];
  const bsr = { shape: [2, 4], blockShape: [2, 2], rowPointers: [0, 1], columnIndices: [1], values: [block] };
  assert.deepEqual([...densify(fromCsr({ ...bsr, fill: 9 })).data], [9, 9, 1, 2, 9, 9, 3, 4]);
  refuses('SHAPE', () => fromCsr({ ...bsr, blockShape: [2, 3] }), /blockShape/);
  refuses('SHAPE', () => fromCsr({ ...bsr, shape: [8] }));
  refuses('FORMAT', () => fromCsr({ ...bsr, columnIndices: [2] }), /columnIndices/);
});

test('fromCoo refuses a position that is out of range or given twice', () => {
  for (const indices of [[1, 1], [0, 4], [-1, 0], [0]])
    refuses('FORMAT', () => fromCoo({ shape: [2, 2], indices, values: [1, 2] }));
  refuses('FORMAT', () => fromCoo({ shape: [2, 2], indices: [[0, 2]], values: [1] }));
});

test('a column-major matrix of many megabytes densifies, for each element size', () => {
  const [rows, columns] = [2500, 2000];
  const rowsOf = (column) => [column % 7, 700 + (column % 900), rows - 1 - (column % 5)];
  const rowIndices = Array.from({ length: columns }, (_, column) => rowsOf(column)).flat();
  const columnPointers = Array.from({ length: columns + 1 }, (_, column) => 3 * column);
  for (const Type of [Uint8Array, Int16Array, Float32Array, Float64Array]) {
    const values = Type.from(rowIndices, (_, i) => 1 + (i % 250));
    const expected = new Type(rows * columns);
    for (const [i, row] of rowIndices.entries()) expected[row * columns + Math.floor(i / 3)] = values[i];
    const { data } = densify(fromCsc({ shape: [rows, columns], columnPointers, rowIndices, values }));
    assert.ok(Buffer.from(data.buffer).equals(Buffer.from(expected.buffer)), Type.name);
  }
});

test('a fault deep within a large matrix is found', () => {
  const [rows, each] = [3000, 40];
  const segments = Int32Array.from({ length: rows + 1 }, (_, row) => each * row);
  const indices = Int32Array.from({ length: rows * each }, (_, i) => 2 * (i % each));
  const faults = [
    [{ indices: indices.with(100_001, 0) }, /twice in segment 2500/],
    [{ indices: indices.with(100_039, 100) }, /100 at index 100039/],
    [{ segments: segments.with(2900, 7) }, /7 at index 2900/],
    [{ segments: segments.with(rows, rows * each - 1) }, /at index 3000/],
  ];
  for (const [fault, message] of faults) {
    const levels = [
      { format: 'dense', size: rows },
      { format: 'csr', size: 100, segments, indices, ...fault },
    ];
    refuses('FORMAT', () => densify({ values: new Float32Array(rows * each), levels }), message);
  }
});
