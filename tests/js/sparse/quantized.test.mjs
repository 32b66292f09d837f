import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import {
  concat,
  densify,
  dequantize,
  flatten,
  fromBitmask,
  fromCoo,
  fromCsc,
  fromCsr,
  quantize,
  slice,
  sparsify,
  take,
  toArray,
  toCoo,
  toCsc,
  toCsr,
  transpose,
} from 'tensorbits';
import { SCALES, seed } from '../support/arbitraries.mjs';
import { forAll, refuses, sameList } from '../support/checks.mjs';
import { groupingsOf, groupOf, groupShapeOf } from '../support/groups.mjs';
import { layoutsNear, randomMove, referenceDensify } from '../support/sparse.mjs';
import { countOf, randomSource, range } from '../support/tensors.mjs';

const numbersOf = (sparse) => referenceDensify(dequantize(sparse), 0).data;
const csr = { shape: [2, 3], rowPointers: [0, 2, 3], columnIndices: [0, 2, 1] };
const perRow = () => ({
  ...fromCsr({ ...csr, values: Uint8Array.of(3, 5, 0) }),
  scale: [0.5, 2],
  zeroPoint: [1, 4],
  axis: 0,
});
const inBlocks = (blockSize) => ({
  data: Uint8Array.of(3, 5, 0),
  scale: [0.5, 2].slice(0, Math.ceil(3 / blockSize)),
  zeroPoint: 1,
  blockSize,
});

for (const [scale, shapes, runs] of SCALES) {
  test(`${scale} sparse tensors with groups of the dense shape keep their numbers`, () => {
    const check = ([{ shape, ...options }, grouping], seed) => {
      const random = randomSource(seed);
      const groupShape = groupShapeOf(shape, grouping);
      const scales = Float32Array.from(range(countOf(groupShape)), () => Math.ceil(64 * random()) / 8);
      const zeroPoints = Int8Array.from(scales, () => 20 * random() - 10);
      const codes = Int8Array.from(range(countOf(shape)), () => (random() < 0.3 ? 256 * random() : 0));
      const plain = sparsify({ data: codes, shape }, options);
      const isStored = referenceDensify(
        { ...plain, values: { ...plain.values, data: plain.values.data.map(() => 1) } },
        0,
      ).data;
      const data = Float32Array.from(codes, (code, i) => {
        const group = groupOf(i, shape, grouping);
        return isStored[i] ? (code - zeroPoints[group]) * scales[group] : 0;
      });
      const sparse = {
        ...plain,
        ...grouping,
        scale: { data: scales, shape: groupShape },
        zeroPoint: { data: zeroPoints, shape: groupShape },
      };
      assert.deepEqual(dequantize(sparse).levels, plain.levels);
      sameList(numbersOf(sparse), data);
      sameList(dequantize(densify(sparse)).data, data);
      sameList(densify(dequantize(sparse, { dtype: 'float64' })).data, data);

      const move = randomMove(shape, random);
      let moved;
      try {
        moved = move(sparse);
      } catch (error) {
        assert.match(error.message, /(dequantize|densify)\(\) first/);
        return;
      }
      sameList(numbersOf(moved), move({ data, shape }).data);
    };
    const layouts = shapes
      .chain(layoutsNear)
      .chain((layout) => fc.tuple(fc.constant(layout), groupingsOf(layout.shape)));
    forAll([layouts, seed], check, runs);
  });
}

test('densify keeps the groups, and gives absent elements the zero point of theirs', () => {
  const dense = densify(perRow());
  assert.deepEqual([[...dense.data], [...dense.scale.data], dense.axis], [[3, 1, 5, 4, 0, 4], [0.5, 2], 0]);
  assert.deepEqual(toArray(perRow()), [
    [1, 0, 2],
    [0, -8, 0],
  ]);
  assert.deepEqual(toArray(take(perRow(), [1])), [[0, -8, 0]]);
});

test('absent elements are 0 under an offset too, which densify cannot always store', () => {
  const shifted = { ...perRow(), offset: 0.25 };
  assert.deepEqual(toArray(shifted), [
    [1.25, 0, 2.25],
    [0, -7.75, 0],
  ]);
  refuses('ARGUMENT', () => densify(shifted), /dequantize\(\) first/);
  assert.deepEqual([...densify({ ...perRow(), offset: -2 }).data], [3, 5, 5, 5, 0, 5]);
});

test('under groups, a fill is 0 or the one zero point', () => {
  assert.deepEqual(toArray({ ...perRow(), zeroPoint: 4, fill: 4 }), [
    [-0.5, 0, 0.5],
    [0, -8, 0],
  ]);
  refuses('ARGUMENT', () => dequantize({ ...perRow(), fill: 4 }), /fill/);
  refuses('ARGUMENT', () => fromCsr({ ...csr, values: inBlocks(2), fill: 7 }), /fill/);
});

test('one scale on the tensor survives the way out and back', () => {
  for (const parameters of [
    { scale: 0.5, zeroPoint: 1 },
    { scale: 0.5, offset: -0.5 },
  ]) {
    const sparse = { ...fromCsr({ ...csr, values: Uint8Array.of(3, 5, 0) }), ...parameters };
    for (const back of [sparse, fromCsr(toCsr(sparse)), fromCsc(toCsc(sparse)), fromCoo(toCoo(sparse))])
      assert.deepEqual(toArray(back), [
        [1, 0, 2],
        [0, -0.5, 0],
      ]);
  }
});

test('with one scale on the values, the fill is a code and is dequantized', () => {
  const sparse = fromCsr({ ...csr, values: { data: Uint8Array.of(3, 5, 0), scale: 0.5, zeroPoint: 1 }, fill: 9 });
  const numbers = dequantize(sparse, { dtype: 'float16' });
  assert.deepEqual([numbers.fill, numbers.values.dtype, numbers.values.scale], [4, 'float16', undefined]);
  assert.deepEqual(toArray(sparse), [
    [1, 4, 2],
    [4, -0.5, 4],
  ]);
});

test('values in blocks follow the entries, even where one block holds them all', () => {
  const mask = { data: Uint8Array.of(1, 0, 1, 0, 1, 0), dtype: 'bool', shape: [2, 3] };
  for (const [blockSize, last] of [
    [2, -2],
    [32, -0.5],
  ]) {
    const values = inBlocks(blockSize);
    const replaced = { ...fromCsr({ ...csr, values: [1, 1, 1] }), values };
    for (const sparse of [fromCsr({ ...csr, values }), fromBitmask({ mask, values }), replaced]) {
      assert.deepEqual(toArray(sparse), [
        [1, 0, 2],
        [0, last, 0],
      ]);
      assert.deepEqual(toArray(transpose(sparse)), [
        [1, 0],
        [0, last],
        [2, 0],
      ]);
      for (const move of [flatten, (t) => slice(t, [[0, 1]]), (t) => take(t, [0]), (t) => concat([t, t])])
        refuses('ARGUMENT', () => move(sparse), /dequantize\(\) first/);
      for (const convert of [densify, (t) => fromCsr(toCsr(t)), (t) => fromCsc(toCsc(t)), (t) => fromCoo(toCoo(t))]) {
        if (blockSize === 32) assert.deepEqual(toArray(convert(sparse)), toArray(sparse));
        else refuses('ARGUMENT', () => convert(sparse), /dequantize\(\) first/);
      }
    }
  }
});

test('a pruned matrix holds its values as int4 in blocks', () => {
  const random = randomSource(3);
  const data = Float32Array.from(range(300 * 200), () => (random() < 0.2 ? random() - 0.5 : 0));
  const pruned = sparsify({ data, shape: [300, 200] });
  const values = quantize(pruned.values, 'int4', { blockSize: 32 });
  const expected = referenceDensify({ ...pruned, values: dequantize(values) }, 0).data;
  sameList(numbersOf({ ...pruned, values }), expected);
});

test('what cannot keep several groups names the call to make first', () => {
  for (const call of [toCsr, toCsc, toCoo]) refuses('ARGUMENT', () => call(perRow()), /dequantize\(\) first/);
  refuses('ARGUMENT', () => fromCoo({ shape: [6], indices: [4, 0, 2], values: inBlocks(2) }), /dequantize\(\) first/);
  const repeated = { ...csr, columnIndices: [2, 2, 1], values: inBlocks(2), duplicates: 'sum' };
  refuses('ARGUMENT', () => fromCsr(repeated), /dequantize\(\) first/);
  refuses('ARGUMENT', () => sparsify(perRow()), /densify\(\) first/);
});

test('dequantize refuses damaged indices', () => {
  for (const sparse of [perRow(), fromCsr({ ...csr, values: inBlocks(2) })]) {
    sparse.levels[1].indices = [0, 3, 1];
    refuses('FORMAT', () => dequantize(sparse), /indices has 3/);
  }
});
