import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import {
  concat,
  densify,
  flatten,
  fromCoo,
  fromCsr,
  reshape,
  slice,
  sparsify,
  take,
  toArray,
  toCoo,
  toCsc,
  toCsr,
  transpose,
} from 'tensorbits';
import { anyType, SCALES, seed } from '../support/arbitraries.mjs';
import { forAll, refuses } from '../support/checks.mjs';
import { fillOf, layoutsNear, randomMove, referenceDensify } from '../support/sparse.mjs';
import { countOf, fromPatterns, randomPatterns, randomSource, sameTensor } from '../support/tensors.mjs';

const formatsOf = ({ levels }) => levels.map(({ format }) => format);
const bytesOf = ({ levels, values }) =>
  levels.reduce(
    (sum, { segments, indices }) => sum + (segments?.byteLength ?? 0) + (indices?.byteLength ?? 0),
    values.data.byteLength,
  );

/** The entries as `[...coordinates, value]`, in row-major order. */
function entriesOf(sparse) {
  const { indices, values, shape } = toCoo(sparse);
  return Array.from(values.data, (value, i) => [
    ...Array.from(indices.data.subarray(i * shape.length, (i + 1) * shape.length), Number),
    value,
  ]);
}

const fromEntries = (shape, entries) =>
  fromCoo({
    shape,
    coordinates: shape.map((_, axis) => entries.map((entry) => entry[axis])),
    values: entries.map((entry) => entry.at(-1)),
  });

for (const [scale, shapes, runs] of SCALES) {
  test(`${scale} sparse tensors in any layout move as their dense elements do`, () => {
    const check = (type, { shape, ...options }, density, seed) => {
      const [fill, absent] = fillOf(type);
      const random = randomSource(seed + 1);
      const patterns = randomPatterns(type.dtype, countOf(shape), seed).map((p) => (random() < density ? p : absent));
      let dense = fromPatterns(patterns, type, shape);
      let sparse = sparsify(dense, { ...options, fill });
      // The second move takes what the first has made, such as indices that fall.
      for (let round = 0; round < 2 && dense.shape.length > 0 && dense.data.length > 0; round++) {
        const move = randomMove(dense.shape, random);
        [dense, sparse] = [move(dense), move(sparse)];
        assert.equal(sparse.fill, fill);
        sameTensor(referenceDensify(sparse, absent), dense);
      }
    };
    forAll([anyType, shapes.chain(layoutsNear), fc.constantFrom(0.3, 0.02, 1, 0), seed], check, 2 * runs);
  });
}

test('rows and columns of CSR and CSC keep their layout and their fill', () => {
  const dense = [
    [6, -1, 9, 8],
    [-1, -1, -1, -1],
    [5, -1, -1, 7],
  ];
  const rows = sparsify(dense, { fill: -1 });
  const { levels, values, fill } = take(rows, [2, 1, -3]);
  assert.deepEqual(levels[1], {
    format: 'csr',
    size: 4,
    segments: Int32Array.of(0, 2, 2, 5),
    indices: Int32Array.of(0, 3, 0, 2, 3),
  });
  assert.deepEqual([[...values.data], fill], [[5, 7, 6, 9, 8], -1]);
  const columns = transpose(rows);
  assert.deepEqual([columns.shape, columns.traversalOrder, columns.levels], [[4, 3], [1, 0], rows.levels]);
  assert.deepEqual(slice(columns, [[2, 4]]).traversalOrder, [1, 0]);
  assert.deepEqual(concat([columns, columns], { axis: 1 }).traversalOrder, [1, 0]);
  assert.deepEqual(toArray(take(columns, [3, 0])), [
    [8, -1, 7],
    [6, -1, 5],
  ]);
  assert.equal(toArray(take(take(rows, 1), 2)), -1);
  refuses('INDEX', () => take(rows, [0, 3]), /indices has 3 at index 1/);
  refuses('INDEX', () => take(rows, [0.5], { axis: 1 }));
  refuses('INDEX', () => take(rows, BigUint64Array.of(2n ** 64n - 1n)));
});

test('a range of columns keeps runs of entries, within a row and across rows', () => {
  const [rows, columns] = [900, 200];
  // Most entries lie in the narrow range, so it keeps far more than its share.
  const dense = Array.from({ length: rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) =>
      (column >= 50 && column < 50 + (row % 41)) || (row % 7 === 0 && column % 3 === 0)
        ? row * columns + column + 1
        : 0,
    ),
  );
  const sparse = sparsify({ data: Float32Array.from(dense.flat()), shape: [rows, columns] });
  for (const [begin, end] of [
    [50, 90],
    [57, 66],
    [1, 199],
  ])
    assert.deepEqual(
      toArray(slice(sparse, [null, [begin, end]])),
      dense.map((row) => row.slice(begin, end)),
    );
});

test('a column of a 3,000,000 x 2,000,000 CSR matrix follows the entries and the pointers', () => {
  const rowPointers = new Int32Array(3_000_001).fill(2, 6).fill(3, 1_000_001).fill(4, 3_000_000);
  const matrix = fromCsr({ shape: [3e6, 2e6], rowPointers, columnIndices: [7, 1_999_999, 7, 7], values: [1, 2, 3, 4] });
  for (const column of [
    take(matrix, [7], { axis: 1 }),
    slice(matrix, [
      [0, 3e6],
      [7, 8],
    ]),
  ]) {
    assert.deepEqual(column.shape, [3e6, 1]);
    assert.deepEqual(entriesOf(column), [
      [5, 0, 1],
      [1e6, 0, 3],
      [2_999_999, 0, 4],
    ]);
  }
  const flat = flatten(matrix);
  assert.deepEqual(entriesOf(flat), [
    [10_000_007, 1],
    [11_999_999, 2],
    [2e12 + 7, 3],
    [6e12 - 2e6 + 7, 4],
  ]);
  assert.deepEqual(entriesOf(reshape(flat, [3e6, -1])), entriesOf(matrix));
  refuses('LIMIT', () => densify(matrix));
});

test('shapes whose positions fit 63 bits take memory by their entries', () => {
  const long = 2 ** 52;
  for (const shape of [
    [long, 2000],
    [2000, long],
    [2 ** 31, 2 ** 31],
    [2 ** 28, 3],
  ]) {
    const [height, width] = shape;
    const entries = [
      [0, width - 1, 1],
      [1, 0, 2],
      [height - 1, 1, 3],
      [height - 1, width - 1, 4],
    ];
    const sparse = fromEntries(shape, entries.toReversed());
    assert.ok(bytesOf(sparse) < 200);
    assert.deepEqual(entriesOf(sparse), entries);
    assert.deepEqual(entriesOf(take(sparse, [-1, 0, -1], { axis: 1 })), [
      [0, 0, 1],
      [0, 2, 1],
      [1, 1, 2],
      [height - 1, 0, 4],
      [height - 1, 2, 4],
    ]);
    assert.deepEqual(entriesOf(take(sparse, [height - 1])), [
      [0, 1, 3],
      [0, width - 1, 4],
    ]);
    assert.deepEqual(
      entriesOf(
        slice(sparse, [
          [1, height],
          [1, width],
        ]),
      ),
      [
        [height - 2, 0, 3],
        [height - 2, width - 2, 4],
      ],
    );
    assert.deepEqual(entriesOf(transpose(sparse)), [
      [0, 1, 2],
      [1, height - 1, 3],
      [width - 1, 0, 1],
      [width - 1, height - 1, 4],
    ]);
    assert.deepEqual(entriesOf(concat([slice(sparse, [[0, 1]]), slice(sparse, [[1, height]])])), entries);
  }
  refuses('LIMIT', () => fromEntries([2 ** 32, 2 ** 32], [[0, 0, 1]]));
  refuses('LIMIT', () => flatten(fromEntries([2 ** 31 - 1, 2 ** 31 - 1], [[0, 0, 1]])));
  refuses('LIMIT', () => toCsr(fromEntries([long, 2], [[0, 0, 1]])), /toCoo/);
});

test('an axis past 2^53 is exact or refused', () => {
  const side = 2 ** 30;
  const last = [side - 1, side - 1, 7];
  const flat = flatten(fromEntries([side, side], [last]));
  assert.deepEqual(flat.shape, [2 ** 60]);
  assert.deepEqual(toCoo(flat).indices.data, BigInt64Array.of(2n ** 60n - 1n));
  assert.deepEqual(entriesOf(reshape(flat, [side, -1])), [last]);
  assert.deepEqual(toArray(take(flat, [2n ** 60n - 2n, 2n ** 60n - 1n])), [0, 7]);
  assert.deepEqual(toArray(slice(flat, [[-2]])), [0, 7]);
  refuses('LIMIT', () => slice(flat, [[1]]), /exactly/);
  refuses('LIMIT', () => slice(flat, [[2n ** 60n - 2n]]), /exactly/);
  for (const size of [2n ** 53n + 1n, 2 ** 62, 1e300]) refuses('LIMIT', () => fromEntries([size], [[0, 1]]));
});

test('fromCoo keeps a pointer for each row of an ordinary matrix', () => {
  assert.deepEqual(formatsOf(fromEntries([1_000_000, 1_000_000], [[5, 5, 1]])), ['dense', 'csr']);
  assert.deepEqual(formatsOf(fromEntries([2 ** 28, 4], [[5, 3, 1]])), ['csr', 'csr']);
  assert.deepEqual(entriesOf(fromEntries([2 ** 28, 4], [])), []);
});

test('an axis past 32 bits has its indices checked like any other', () => {
  const vector = (indices) => ({
    values: [1, 2, 3],
    levels: [{ format: 'csr', size: 2 ** 40, segments: [0, 3], indices }],
  });
  assert.deepEqual(entriesOf(vector([2 ** 32 + 1, 1, 2 ** 40 - 1])), [
    [1, 2],
    [2 ** 32 + 1, 1],
    [2 ** 40 - 1, 3],
  ]);
  for (const indices of [
    [0, 1, 2 ** 40],
    [0, 1, -1],
    [0, 1, 2.5],
    [2 ** 33, 1, 2 ** 33],
    BigUint64Array.of(0n, 1n, 2n ** 63n),
  ]) {
    refuses('FORMAT', () => toCoo(vector(indices)), /indices has/);
    refuses('FORMAT', () => slice(vector(indices), [[1, 5]]), /indices has/);
  }
});

test('rows that are taken are checked, and others are not read', () => {
  const damaged = (segments, indices) => ({
    values: [1, 2, 3, 4, 5],
    levels: [
      { format: 'dense', size: 3 },
      { format: 'csr', size: 4, segments, indices },
    ],
  });
  for (const [sparse, message] of [
    [damaged([0, 2, 3, 5], [0, 1, 2, 3, 4]), /indices has 4 at index 4/],
    [damaged([0, 2, 3, 5], [0, 1, 2, -1, 3]), /indices has -1 at index 3/],
    [damaged([0, 2, 3, 5], [0, 1, 2, 3, 3]), /twice in segment 2/],
    [damaged([0, 2, 3, 6], [0, 1, 2, 0, 3]), /segments has 6 at index 3/],
    [damaged([0, 2, -1, 5], [0, 1, 2, 0, 3]), /segments has -1 at index 2/],
  ]) {
    assert.deepEqual(toArray(take(sparse, [0])), [[1, 2, 0, 0]]);
    for (const move of [
      () => take(sparse, [0, 2]),
      () => slice(sparse, [[2, 3]]),
      () => take(sparse, [0], { axis: 1 }),
      () => transpose(sparse),
      () => flatten(sparse),
      () => concat([sparse, sparse]),
      () => toCsc(sparse),
    ])
      refuses('FORMAT', move, message);
  }
});
