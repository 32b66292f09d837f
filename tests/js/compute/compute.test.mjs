import assert from 'node:assert/strict';
import { test } from 'node:test';
import {
  cast,
  concat,
  fromCoo,
  linear,
  nearest,
  pack,
  quantize,
  quantizeGgml,
  sparsify,
  summarize,
  toArray,
  topK,
} from 'tensorbits';
import { closeList, refuses, sameList } from '../support/checks.mjs';
import { runProgram } from '../support/child.mjs';
import { randomFloats, randomSource, range } from '../support/tensors.mjs';

const INF = Number.POSITIVE_INFINITY;
const NAN = Number.NaN;
const TABLE = [
  [1, 0],
  [0, 2],
  [1, 0],
  [-3, -4],
  [0, 0],
];
const found = ({ indices, scores }) => [toArray(indices), toArray(scores)];
const best = ({ values, indices }) => [toArray(values), toArray(indices)];
const empty = (...shape) => ({ data: new Float32Array(0), shape });

test('linear keeps the leading axes, adds the bias and fills out', () => {
  const out = new Float32Array(10);
  const result = linear([[[1, 2]], [[3, 4]]], TABLE, { bias: [0, 0, 10, 0, -1], out });
  assert.equal(result.data, out);
  assert.deepEqual(toArray(result), [[[1, 4, 11, -11, -1]], [[3, 8, 13, -25, -1]]]);
  assert.deepEqual(toArray(linear(empty(0), empty(2, 0), { bias: [1, 2] })), [1, 2]);
  assert.deepEqual(linear(empty(0, 2), TABLE).shape, [0, 5]);
  assert.deepEqual(linear([1, 2], empty(0, 2)).shape, [0]);
});

test('the most extreme codes and queries do not overflow, and whole numbers come out exact', () => {
  const block = Uint8Array.of(0x00, 0x3c, ...Array(32).fill(0x80));
  for (const x of [-(2 ** 24) + 1, -(2 ** 24) + 2 ** 14, -(2 ** 24), 2 ** 24 - 1, 127]) {
    for (const weights of [{ data: block, ggmlType: 'Q8_0' }, { data: new Int8Array(32).fill(-128) }])
      assert.equal(linear(new Float32Array(32).fill(x), { ...weights, shape: [1, 32] }).data[0], -4096 * x);
  }
});

test('a long sum does not drift', () => {
  const length = 300_001;
  const tenths = new Float32Array(length).fill(0.1);
  const exact = length * tenths[0] ** 2;
  closeList(linear(tenths, { data: tenths, shape: [1, length] }).data, [exact], exact * 2 ** -18);
});

test('terms past the range of float32 still give a result within it', () => {
  assert.deepEqual(toArray(linear([2 ** 127, 2 ** 127], [[4, -3.5]])), [2 ** 126]);
  assert.deepEqual(
    toArray(linear(Float64Array.of(2 ** 600), { data: Float64Array.of(2 ** -599), shape: [1, 1] })),
    [2],
  );
  for (const size of [2 ** 100, 2 ** -100]) {
    const row = [[3 * size, 4 * size]];
    assert.deepEqual(found(nearest([0, 0], row, { metric: 'euclidean' })), [[0], [5 * size]]);
    assert.deepEqual(found(nearest([size, 0], row, { metric: 'cosine' })), [[0], [Math.fround(0.6)]]);
  }
});

test('NaN and infinities spread as in a plain loop', () => {
  const x = [1, ...Array(31).fill(0)];
  const codes = (first) => ({ data: Int8Array.of(first, ...Array(31).fill(100)), shape: [1, 32] });
  assert.deepEqual(toArray(linear(x, { ...codes(1), scale: 1e37 })), [NAN]);
  assert.deepEqual(toArray(linear(Array(32).fill(1), { ...codes(1), scale: INF })), [INF]);
  assert.deepEqual(toArray(linear(Array(32).fill(1), { ...codes(0), scale: INF })), [NAN]);
  assert.deepEqual(toArray(linear([INF, 1], TABLE)), [INF, NAN, INF, -INF, NAN]);
  assert.deepEqual(toArray(linear([INF, 1], sparsify(TABLE))), [INF, 2, INF, -INF, 0]);
  assert.deepEqual(
    toArray(
      linear(
        [1, 1],
        sparsify(
          [
            [1, 2],
            [NAN, 2],
          ],
          { fill: NAN },
        ),
      ),
    ),
    [3, NAN],
  );
});

test('nearest puts ties in the order of the rows, and NaN last', () => {
  assert.deepEqual(found(nearest([1, 0], TABLE)), [
    [0, 2, 1, 4, 3],
    [1, 1, 0, 0, -3],
  ]);
  assert.deepEqual(found(nearest([0, 5], TABLE, { metric: 'cosine', k: 3 })), [
    [1, 0, 2],
    [1, 0, 0],
  ]);
  assert.deepEqual(
    found(
      nearest(
        [
          [0, 0],
          [-3, -4],
        ],
        TABLE,
        { metric: 'euclidean', k: 2 },
      ),
    ),
    [
      [
        [4, 0],
        [3, 4],
      ],
      [
        [0, 1],
        [0, 5],
      ],
    ],
  );
  assert.deepEqual(found(nearest([1], [[NAN], [-INF], [1]])), [
    [2, 1, 0],
    [1, -INF, NAN],
  ]);
  assert.deepEqual(found(nearest([1], [[NAN], [-INF], [1]], { metric: 'euclidean' })), [
    [2, 1, 0],
    [0, INF, NAN],
  ]);
});

test('a distance is accurate between rows that float32 cannot tell apart', () => {
  const table = { data: Int32Array.of(2 ** 24, 2 ** 24 + 1), shape: [2, 1] };
  assert.deepEqual(found(nearest(Int32Array.of(2 ** 24 + 1), table, { metric: 'euclidean' })), [
    [1, 0],
    [0, 1],
  ]);
  assert.equal(nearest(Float64Array.of(1 + 2 ** -40), [[1]], { metric: 'euclidean' }).scores.data[0], 2 ** -40);
});

test('a plain copy of a row equals that row, however fine the table is', () => {
  const grid = { data: Int32Array.of(51234560, 51234561), scale: Float64Array.of(0.01), offset: 4e6 };
  for (const [table, query] of [
    [{ data: Float64Array.of(48.8583701, 48.8583702) }, 48.8583702],
    [{ data: Int32Array.of(2 ** 24, 2 ** 24 + 1) }, 2 ** 24 + 1],
    [grid, 51234561 * 0.01 + 4e6],
    [{ data: Float32Array.of(0.3, 0.1) }, 0.1],
    [{ data: [0.3, 0.1] }, 0.1],
  ])
    assert.deepEqual(found(nearest([query], { ...table, shape: [2, 1] }, { k: 1, metric: 'euclidean' })), [[1], [0]]);
});

test('topK ranks numbers under a float64 scale before it rounds them', () => {
  const grid = { scale: Float64Array.of(0.01), offset: 4e6 };
  const codes = { data: Int32Array.of(51234560, 51234562, 51234561, 0), shape: [4, 1] };
  const rounded = Math.fround(4512345.61);
  for (const tensor of [codes, sparsify(codes)]) {
    const { values, indices } = topK({ ...tensor, ...grid }, 3, { axis: 0 });
    assert.deepEqual([values.data, indices.data], [Float32Array.of(rounded, rounded, rounded), Int32Array.of(1, 2, 0)]);
  }
});

test('summarize takes plain numbers exactly beside a shape too, but not a plain scale', () => {
  const { min, max } = summarize({ data: [2 ** 24 + 1, 1e300], shape: [1, 2] });
  assert.deepEqual([min, max], [2 ** 24 + 1, 1e300]);
  assert.equal(summarize({ data: [1], scale: 0.1 }).max, Math.fround(0.1));
});

test('among limits the rows, and k with them', () => {
  assert.deepEqual(found(nearest([1, 0], TABLE, { among: [false, false, true, true, false] })), [
    [2, 3],
    [1, -3],
  ]);
  const rows = 10_000;
  const table = quantize({ data: randomFloats(rows * 40, 1), shape: [rows, 40] }, 'int8', { axis: 0 });
  const query = randomFloats(40, 2);
  const isChosen = (row) => row % 997 < 3;
  const { indices } = nearest(query, table, { among: pack(range(rows).map(isChosen), 'uint1') });
  sameList(indices.data, nearest(query, table, { k: rows }).indices.data.filter(isChosen).subarray(0, 10));
});

test('Hamming distance ignores bit order and padding', () => {
  const table = {
    data: Uint8Array.of(0b10111111, 0xff, 0b01000000, 0),
    dtype: 'uint1',
    bitOrder: 'msb',
    shape: [2, 3],
    rowBytes: 2,
  };
  for (const query of [[true, false, true], pack([1, 0, 1], 'uint1'), { data: Uint8Array.of(7, 0, 2), dtype: 'bool' }])
    assert.deepEqual(found(nearest(query, table, { metric: 'hamming' })), [
      [0, 1],
      [0, 3],
    ]);
});

test('an empty table and a k of 0 give empty results', () => {
  assert.deepEqual(nearest([1, 2], empty(0, 2)).indices.shape, [0]);
  assert.deepEqual(nearest([1, 2], empty(0, 2), { among: [] }).indices.shape, [0]);
  assert.deepEqual(nearest([[1, 2]], TABLE, { k: 0 }).scores.shape, [1, 0]);
  assert.deepEqual(topK(TABLE, 0).values.shape, [5, 0]);
});

test('topK of 1 finds the first largest of rows of any length, with ties, zeros of both signs and NaN', () => {
  const numbers = [NAN, -Infinity, -2, -0, 0, 1.5, Infinity];
  const random = randomSource(1);
  for (const length of [1, 2, 3, 5, 11, 12, 21, 33, 1000, 20000]) {
    const rows = Array.from({ length: Math.ceil(50000 / length) }, () => {
      // Each row draws from a few neighbours, so that some have only NaN and many have none.
      const [lowest, kinds] = [Math.floor(random() * 5), 1 + Math.floor(random() * 3)];
      return Array.from({ length }, () => numbers[lowest + Math.floor(random() * kinds)]);
    });
    const expected = rows.map((row) => {
      const largest = Math.max(...row.filter((number) => !Number.isNaN(number)));
      return Math.max(0, row.indexOf(largest));
    });
    for (const dtype of ['float32', 'float16', 'float64']) {
      const { values, indices } = topK(
        cast({ data: Float32Array.from(rows.flat()), shape: [rows.length, length] }, dtype),
        1,
      );
      assert.deepEqual([...indices.data], expected);
      assert.deepEqual(
        [...cast(values, 'float32').data],
        rows.map((row, i) => row[expected[i]]),
      );
    }
  }
});

test('topK works along any axis, keeps the dtype, and ranks NaN last either way', () => {
  assert.deepEqual(best(topK(TABLE, 2, { axis: 0 })), [
    [
      [1, 2],
      [1, 0],
    ],
    [
      [0, 1],
      [2, 0],
    ],
  ]);
  assert.deepEqual(best(topK([NAN, 0, -0, -1], 4)), [
    [0, -0, -1, NAN],
    [1, 2, 3, 0],
  ]);
  assert.deepEqual(best(topK([NAN, 0, -0, -1], 4, { largest: false })), [
    [-1, 0, -0, NAN],
    [3, 1, 2, 0],
  ]);
  assert.deepEqual(
    topK(BigInt64Array.of(2n ** 60n, 2n ** 60n + 1n, -1n), 1).values.data,
    BigInt64Array.of(2n ** 60n + 1n),
  );
  assert.deepEqual(
    topK(pack([1, -3, 2], 'int3', { bitOrder: 'msb' }), 2).values,
    pack([2, 1], 'int3', { bitOrder: 'msb' }),
  );
});

test('summarize counts all elements, and measures the finite ones without overflow', () => {
  const none = { min: NAN, max: NAN, mean: NAN, deviation: NAN };
  assert.deepEqual(summarize([NAN, INF, -INF, 0, 4]), {
    count: 5,
    zeros: 1,
    nans: 1,
    infinities: 2,
    min: 0,
    max: 4,
    mean: 2,
    deviation: 2,
  });
  assert.deepEqual(summarize([]), { count: 0, zeros: 0, nans: 0, infinities: 0, ...none });
  for (const size of [2 ** 1023, 2 ** -1000]) {
    const { mean, deviation, histogram } = summarize(new Float64Array(8192).fill(size).fill(-size, 4096), { bins: 2 });
    assert.deepEqual([mean, deviation, ...histogram], [0, size, 4096, 4096]);
  }
  const { mean, deviation } = summarize(Float32Array.from({ length: 10_000 }, (_, i) => 2 ** 23 + (i % 2)));
  assert.deepEqual([mean, deviation], [2 ** 23 + 0.5, 0.5]);
});

test("a histogram has NumPy's edges", () => {
  // From numpy.histogram. Its edges 0.30000000000000004, 0.6000000000000001 and 0.7000000000000001 are just too high.
  const tenths = range(11).map((i) => i / 10);
  sameList(summarize(tenths, { bins: 10 }).histogram, [1, 1, 2, 0, 1, 2, 1, 0, 1, 2]);
  sameList(summarize([5, 5], { bins: 3 }).histogram, [0, 2, 0]);
  sameList(summarize([-1, 0, 1, 2, 3, NAN], { bins: 2, range: [0, 2] }).histogram, [1, 2]);
});

test('onto adds pieces up to the summary of the whole', () => {
  const pieces = [randomFloats(5000, 1), Float32Array.of(NAN), randomFloats(30, 2).map((value) => value + 100)];
  const options = { bins: 4, range: [-4, 200] };
  const { mean, deviation, ...rest } = pieces.reduce(
    (onto, piece) => summarize(piece, { ...options, onto }),
    undefined,
  );
  const { mean: wholeMean, deviation: wholeDeviation, ...whole } = summarize(concat(pieces), options);
  assert.deepEqual(rest, whole);
  closeList([mean, deviation], [wholeMean, wholeDeviation], 1e-12);
});

test('a vast sparse matrix costs what its entries do', () => {
  const shape = [300_000, 2_000_000];
  const matrix = fromCoo({
    shape,
    indices: [
      [5, 1],
      [5, 1_999_999],
      [299_999, 0],
    ],
    values: [3, 4, -12],
  });
  const { count, zeros, min, max } = summarize(matrix);
  assert.deepEqual([count, zeros, min, max], [6e11, 6e11 - 3, -12, 4]);
  const x = new Float32Array(shape[1]).fill(1);
  assert.deepEqual(found(nearest(x, matrix, { k: 2 })), [
    [5, 0],
    [7, 0],
  ]);
  assert.deepEqual(found(nearest(x, { ...matrix, fill: 1 }, { k: 2 })), [
    [5, 0],
    [2_000_005, 2_000_000],
  ]);
  sameList(topK(matrix, 3).indices.data.subarray(15, 18), [1_999_999, 1, 0]);
});

test('bad input is refused by its cause', () => {
  refuses('SHAPE', () => linear([1, 2, 3], TABLE), /x has the shape \[3\]; expected a last axis of 2/);
  refuses('SHAPE', () => linear([1, 2], [1, 2]), /weights has the shape \[2\]/);
  refuses('SHAPE', () => linear([1, 2], TABLE, { bias: [1] }), /bias/);
  refuses('ARGUMENT', () => linear(quantize([1, 2], 'int8'), TABLE), /dequantize/);
  refuses('SHAPE', () => nearest([[[1, 2]]], TABLE), /queries/);
  refuses('SHAPE', () => nearest([1, 2], TABLE, { among: [true] }), /among/);
  refuses('DTYPE', () => nearest([1, 2], TABLE, { among: Int32Array.of(0, 1, 2, 3, 4) }), /among is int32/);
  refuses('DTYPE', () => nearest([true, true], TABLE, { metric: 'hamming' }), /table is float32/);
  refuses('DTYPE', () => nearest([1], [[true]], { metric: 'hamming' }), /queries is float32/);
  refuses('DTYPE', () => nearest(Array(32).fill(true), quantizeGgml([range(32)], 'Q8_0'), { metric: 'hamming' }));
  refuses('ARGUMENT', () => nearest([1, 2], TABLE, { metric: 'l1' }), /'cosine'/);
  for (const k of [-1, 1.5, NAN]) {
    refuses('ARGUMENT', () => nearest([1, 2], TABLE, { k }), /k is/);
    refuses('ARGUMENT', () => topK(TABLE, k), /k is/);
  }
  refuses('SHAPE', () => topK(TABLE, 3), /k is 3; expected at most 2/);
  refuses('SHAPE', () => topK(TABLE, 1, { axis: 2 }));
  for (const options of [
    { bins: 0 },
    { range: [0, 1] },
    { bins: 1, range: [1, 0] },
    { bins: 1, range: [0, INF] },
    { bins: 1, range: [0] },
  ])
    refuses('ARGUMENT', () => summarize(TABLE, options), /bins|range/);
  refuses('LIMIT', () => summarize(TABLE, { bins: 2 ** 40 }));
  refuses('ARGUMENT', () => summarize(TABLE, { bins: 2, onto: summarize(TABLE, { bins: 2 }) }), /range/);
  refuses('ARGUMENT', () => summarize(TABLE, { onto: { ...summarize(TABLE), nans: 99 } }), /counts/);
});

test('damaged sparse indices are FORMAT', () => {
  const csr = (segments, indices) => ({
    values: Float32Array.of(1, 2, 3),
    levels: [
      { format: 'dense', size: 2 },
      { format: 'csr', size: 2, segments: Int32Array.from(segments), indices: Int32Array.from(indices) },
    ],
  });
  assert.deepEqual(toArray(linear([1, 10], csr([0, 2, 3], [1, 0, 1]))), [12, 30]);
  for (const matrix of [
    csr([0, 2, 3], [0, 2, 1]),
    csr([0, 2, 3], [-1, 0, 1]),
    csr([0, 2, 3], [1, 1, 0]),
    csr([0, 4, 3], [0, 1, 1]),
  ]) {
    for (const call of [
      () => linear([1, 2], matrix),
      () => nearest([1, 2], matrix, { metric: 'cosine' }),
      () => topK(matrix, 1),
      () => summarize(matrix),
    ])
      refuses('FORMAT', call);
  }
});

for (const form of ['int8', 'blocks', 'csr']) {
  test(`a 128 MiB table of ${form} takes under 16 MiB more to multiply, search and summarize`, () => {
    const taken = runProgram('compute-memory', [form]);
    assert.ok(taken < 16, `it took ${taken} MiB`);
  });
}
