// JavaScript's own numbers are the reference: each operator is one float64 step, and Math.fround makes it a float32 one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { dequantize, pack, quantize, slice, toArray } from 'tensorbits';
import { seed, size } from '../support/arbitraries.mjs';
import { forAll, refuses, sameList } from '../support/checks.mjs';
import { roundHalfToEven } from '../support/floats.mjs';
import { groupingsOf, groupOf, groupShapeOf, integerType } from '../support/groups.mjs';
import { bitsOf, countOf, integersOf, randomSource, randomTensor } from '../support/tensors.mjs';

const grouped = fc
  .array(size(1, 40), { minLength: 1, maxLength: 2 })
  .chain((shape) => fc.tuple(fc.constant(shape), groupingsOf(shape)));

function randomOf(Type, shape, from, lowest, highest) {
  const random = randomSource(from);
  return { data: Type.from({ length: countOf(shape) }, () => lowest + random() * (highest - lowest)), shape };
}

test("a point cloud's coordinates keep their digits, both ways", () => {
  const options = { scale: 0.01, offset: 4e6 };
  assert.deepEqual(
    dequantize(Int32Array.of(51234561), { ...options, dtype: 'float64' }).data,
    Float64Array.of(4512345.61),
  );
  const stored = quantize(Float64Array.of(4512345.61), 'int32', options);
  assert.deepEqual(stored.data, Int32Array.of(51234561));
  assert.deepEqual([stored.scale.data, stored.offset.data], [Float64Array.of(0.01), Float64Array.of(4e6)]);
  assert.deepEqual(toArray(stored), [4512345.61]);
});

test('plain numbers are exact wherever the arithmetic is float64', () => {
  const wanted = [51234561 * 0.01 + 0.1];
  const scale = Float64Array.of(0.01);
  sameList(dequantize({ data: [51234561], scale: 0.01, offset: 0.1 }, { dtype: 'float64' }).data, wanted);
  sameList(toArray(slice({ data: Int32Array.of(7, 51234561), scale, offset: 0.1 }, [[1]])), wanted);
  sameList(quantize(wanted, 'int32', { scale, offset: 0.1 }).data, [51234561]);
  sameList(
    dequantize(pack([-1, 0], 'int1'), { scale: 1, codebook: [0.1, 1e300], dtype: 'float64' }).data,
    [1e300, 0.1],
  );
});

test('all else keeps its float32 bits', () => {
  const codes = Int32Array.of(51234561);
  const wanted = [Math.fround(Math.fround(51234561) * Math.fround(0.01))];
  sameList(toArray({ data: codes, scale: 0.01 }), wanted);
  sameList(dequantize(codes, { scale: Float64Array.of(0.01) }).data, wanted);
  sameList(quantize([16777217], 'int32', { scale: 1 }).data, [16777216]);
  assert.equal(quantize(Float64Array.of(1, 2), 'int8').scale.dtype, 'float32');
});

test('the difference of 64-bit integers is rounded once', () => {
  const options = { scale: 1, zeroPoint: BigInt64Array.of(2n ** 62n), dtype: 'float64' };
  sameList(dequantize(BigInt64Array.of(2n ** 62n + 3n, -(2n ** 63n)), options).data, [3, -1.5 * 2 ** 63]);
});

test('dequantize to float64 agrees under any grouping', () => {
  forAll([integerType(32), grouped, seed], (type, [shape, grouping], from) => {
    const codes = randomTensor(type, shape, from);
    const [scale, zeroPoint, offset] = [1, 2, 3].map((i) =>
      randomOf(Float64Array, groupShapeOf(shape, grouping), from + i, -9, 9),
    );
    const expected = integersOf(codes).map((code, i) => {
      const group = groupOf(i, shape, grouping);
      return (code - zeroPoint.data[group]) * scale.data[group] + offset.data[group];
    });
    sameList(dequantize(codes, { scale, zeroPoint, offset, ...grouping, dtype: 'float64' }).data, expected);
  });
});

test('quantize with an offset agrees under any grouping, in either arithmetic', () => {
  const floats = fc.constantFrom(Float32Array, Float64Array);
  forAll([integerType(32), grouped, floats, floats, seed], (type, [shape, grouping], Values, Scales, from) => {
    const Arithmetic = Values === Float32Array && Scales === Float32Array ? Float32Array : Float64Array;
    const step = Arithmetic === Float32Array ? Math.fround : (number) => number;
    const span = 2 ** bitsOf(type.dtype);
    const lowest = type.dtype.startsWith('int') ? -span / 2 : 0;
    const groupShape = groupShapeOf(shape, grouping);
    const values = randomOf(Values, shape, from, -span, span);
    const scale = randomOf(Scales, groupShape, from + 1, 0.5, 2);
    const offset = randomOf(Arithmetic, groupShape, from + 2, -span / 4, span / 4);
    const zeroPoint = lowest + (from % 2 ? 1 : 0);
    const expected = Array.from(values.data, (value, i) => {
      const group = groupOf(i, shape, grouping);
      const whole = roundHalfToEven(step(step(value - offset.data[group]) / scale.data[group]));
      return Math.min(Math.max(whole + zeroPoint, lowest), lowest + span - 1) + 0;
    });
    const result = quantize(values, type.dtype, { scale, offset, zeroPoint, bitOrder: type.bitOrder, ...grouping });
    sameList(integersOf(result), expected);
    assert.deepEqual([result.scale.data, result.offset.data], [Arithmetic.from(scale.data), offset.data]);
  });
});

test('embeddings are calibrated by a minimum and a step for each dimension', () => {
  const embeddings = [
    [-1, 10],
    [1.5, 2000],
  ];
  const stored = quantize(embeddings, 'uint8', { offset: [-1, 10], scale: [0.5, 2], axis: 1 });
  assert.deepEqual(stored.data, Uint8Array.of(0, 0, 5, 255));
  assert.deepEqual(toArray(stored), [
    [-1, 10],
    [1.5, 520],
  ]);
});

test('float64 values go to small floats with one rounding, and to a stated scaleDtype', () => {
  // Just above the tie between 16 and 18, where float32 would land on it.
  sameList(toArray(quantize(Float64Array.of(18 + 1e-9, 1e300), 'float8e4m3fn', { scale: 1, offset: 1 })), [19, 449]);
  // 1.003 is 1 as bfloat16.
  const stored = quantize(Float64Array.of(100.5 + 1e-9), 'int8', { scale: 1.003, scaleDtype: 'bfloat16' });
  assert.deepEqual([stored.data, stored.scale.data], [Int8Array.of(101), Uint16Array.of(0x3f80)]);
  sameList(quantize(Float64Array.of(3e-300, 1, -Infinity), 'int8', { scale: 1e-300 }).data, [3, 127, -128]);
});

test('bad offsets, scales and values are refused in either arithmetic', () => {
  for (const values of [Float32Array.of(1, 2), Float64Array.of(1, 2)]) {
    refuses('ARGUMENT', () => quantize(values, 'int8', { offset: 1 }), /offset was given without scale/);
    refuses('SHAPE', () => quantize(values, 'int8', { scale: 1, offset: [1, 2, 3] }), /offset has the shape/);
    refuses('VALUE', () => quantize(values, 'int8', { scale: 1, offset: [0, Infinity] }), /offset has .* at index 1/);
    refuses('VALUE', () => quantize(values, 'int8', { scale: [1, 0] }), /scale has 0 at index 1/);
    refuses('VALUE', () => quantize(values.with(1, NaN), 'int8', { scale: 1, offset: 1 }), /NaN at index 1/);
  }
});
