// Every form, at sizes that cross windows, against float64 loops over its numbers. tests/cpp/compute has the odd layouts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as bits from 'tensorbits';
import { seed, size } from '../support/arbitraries.mjs';
import { closeList, forAll, sameList } from '../support/checks.mjs';
import { randomFloats, randomSource, range } from '../support/tensors.mjs';

const { cast, dequantize, densify, linear, nearest, quantize, quantizeGgml, sparsify, summarize, topK } = bits;

const pruned = ({ data, shape }, fill = 0) => ({
  data: data.map((value) => (Math.abs(value) > 3 ? value : fill)),
  shape,
});
const withValues = (sparse, change) => ({ ...sparse, values: change(sparse.values) });

function indexed(dense) {
  const [rows, columns] = dense.shape;
  const groupIndex = Int32Array.from({ length: columns }, (_, k) => (k * 7) % 3);
  return { ...quantize(dense, 'int4'), scale: { data: randomFloats(rows * 3, 5), shape: [rows, 3] }, groupIndex };
}

const FORMS = {
  ...Object.fromEntries(
    ['float32', 'float64', 'float16', 'bfloat16', 'float8e4m3fn', 'int8', 'int32', 'int5'].map((dtype) => [
      dtype,
      (dense) => cast(dense, dtype),
    ]),
  ),
  ...Object.fromEntries(
    ['Q4_0', 'Q5_1', 'Q8_0', 'Q4_K', 'Q5_K', 'Q6_K', 'MXFP4'].map((type) => [
      type,
      (dense) => quantizeGgml(dense, type),
    ]),
  ),
  bits: (dense) => bits.pack(dense, 'uint1', { threshold: 0, bitOrder: 'msb' }),
  'int4 in blocks': (dense) => quantize(dense, 'int4', { blockSize: 32, scaleDtype: 'float16' }),
  'uint4 in blocks': (dense) => quantize(dense, 'uint4', { blockSize: 128 }),
  'uint4 with offsets': (dense) => ({ ...quantize(dense, 'uint4', { blockSize: 64 }), offset: -0.3 }),
  'int8 by row': (dense) => quantize(dense, 'int8', { axis: 0 }),
  'uint8 by column': (dense) => quantize(dense, 'uint8', { axis: 1 }),
  nf4: (dense) => quantize(dense, 'nf4', { blockSize: 64 }),
  'int4 with a group index': indexed,
  CSR: (dense) => sparsify(pruned(dense)),
  CSC: (dense) => sparsify(pruned(dense), { traversalOrder: [1, 0] }),
  'block-sparse rows': (dense) => sparsify(pruned(dense), { blockShape: [2, 4] }),
  'CSR with a fill': (dense) => sparsify(pruned(dense, 0.5), { fill: 0.5 }),
  'CSR of quantized values': (dense) =>
    withValues(sparsify(pruned(dense)), (values) => quantize(values, 'int4', { blockSize: 16 })),
  'CSR with a scale by row': (dense) => ({
    ...sparsify(cast(pruned(dense), 'int8')),
    scale: randomFloats(dense.shape[0], 9),
    axis: 0,
  }),
};

function numbersOf(t) {
  const scaled = t.ggmlType || t.scale || t.values?.scale ? dequantize(t) : t;
  return cast(scaled.levels ? densify(scaled) : scaled, 'float64').data;
}

/** What an offset may add to the size of a weight in the bound. */
const offsetOf = (name) => ({ 'uint4 with offsets': 0.6, Q4_K: 8, Q5_K: 8 })[name] ?? 0;

function scoreOf(metric, x, w, offset) {
  let [product, terms, weights, largest, xSquares, wSquares, distance] = [0, 0, 0, 0, 0, 0, 0];
  for (let k = 0; k < x.length; k++) {
    product += x[k] * w[k];
    terms += Math.abs(x[k]) * (Math.abs(w[k]) + offset);
    weights += Math.abs(w[k]) + offset;
    largest = Math.max(largest, Math.abs(x[k]));
    xSquares += x[k] ** 2;
    wSquares += w[k] ** 2;
    distance += (x[k] - w[k]) ** 2;
  }
  const bound = 2 ** -18 * terms + 2 ** -26 * largest * weights;
  if (metric === 'euclidean') return [Math.sqrt(distance), 2 ** -18 * Math.sqrt(distance)];
  const lengths = metric === 'dot' ? 1 : Math.sqrt(xSquares * wSquares) || Number.POSITIVE_INFINITY;
  return [product / lengths, (metric === 'dot' ? bound : 2 * bound) / lengths];
}

function assertScore(actual, ...reference) {
  const [expected, bound] = scoreOf(...reference);
  if (Number.isFinite(expected))
    assert.ok(Math.abs(actual - expected) <= bound, `${actual} is not ${expected} ± ${bound}`);
  else assert.equal(actual, expected);
}

const largestFirst = (numbers) => range(numbers.length).sort((i, j) => numbers[j] - numbers[i] || i - j);
const rowOf = (data, columns, row) => data.subarray(row * columns, (row + 1) * columns);

for (const [name, make] of Object.entries(FORMS)) {
  const step = /^Q|^MX/.test(name) ? 256 : 4;
  const shapes = fc.tuple(size(10, 40), size(1, 1024 / step)).map(([rows, steps]) => [2 * rows, step * steps]);
  const forTables = (check) =>
    forAll(
      [shapes, seed],
      (shape, source) => {
        const table = make({ data: randomFloats(shape[0] * shape[1], source), shape });
        check(table, numbersOf(table), shape, source);
      },
      3,
    );

  test(`linear and nearest by ${name} are as accurate as float32, with outliers and infinities`, () => {
    forTables((table, numbers, [rows, columns], source) => {
      const random = randomSource(source);
      for (const count of [1, 3, 5]) {
        const x = { data: randomFloats(count * columns, source + 1), shape: [count, columns] };
        x.data[Math.floor(random() * columns)] *= 10 ** Math.floor(8 * random());
        if (count === 3 && !table.levels) x.data[columns + Math.floor(random() * columns)] = Number.NEGATIVE_INFINITY;
        const products = linear(x, table).data;
        products.forEach((product, i) => {
          assertScore(
            product,
            'dot',
            rowOf(x.data, columns, Math.floor(i / rows)),
            rowOf(numbers, columns, i % rows),
            offsetOf(name),
          );
        });
        const order = largestFirst(products.subarray(0, rows)).slice(0, 10);
        const found = nearest(x, table);
        sameList(found.indices.data.subarray(0, 10), order);
        sameList(
          found.scores.data.subarray(0, 10),
          order.map((row) => products[row]),
        );
      }

      const query = Float32Array.from(rowOf(numbers, columns, 7));
      for (const metric of ['cosine', 'euclidean']) {
        const { indices, scores } = nearest(query, table, { metric, k: rows });
        sameList(indices.data.toSorted(), range(rows));
        scores.data.forEach((score, i) => {
          assertScore(score, metric, query, rowOf(numbers, columns, indices.data[i]), offsetOf(name));
          if (i > 0) assert.ok(metric === 'cosine' ? score <= scores.data[i - 1] : score >= scores.data[i - 1]);
        });
      }
    });
  });

  test(`topK and summarize of ${name} follow its numbers`, () => {
    forTables((table, numbers, [rows, columns]) => {
      const top = topK(table, 3);
      const expected = range(rows).flatMap((row) => largestFirst(rowOf(numbers, columns, row)).slice(0, 3));
      sameList(top.indices.data, expected);
      sameList(
        numbersOf(top.values),
        expected.map((column, i) => numbers[Math.floor(i / 3) * columns + column]),
      );

      const { count, zeros, min, max, mean, deviation } = summarize(table);
      const sorted = numbers.toSorted();
      const average = (of) => numbers.reduce((sum, number) => sum + of(number), 0) / numbers.length;
      closeList(
        [count, zeros, min, max],
        [numbers.length, numbers.filter((number) => number === 0).length, sorted[0], sorted.at(-1)],
        0,
      );
      closeList([mean, deviation], [average(Number), Math.sqrt(average((number) => (number - mean) ** 2))], 1e-10);
    });
  });
}

test('a distance keeps the digits of a float64 scale', () => {
  const points = { data: Int32Array.of(51234560, 51234561), shape: [2, 1], scale: Float64Array.of(0.01), offset: 4e6 };
  const { indices, scores } = nearest([4512346], points, { metric: 'euclidean' });
  sameList(indices.data, [1, 0]);
  closeList(scores.data, [0.39, 0.4], 1e-7);
});
