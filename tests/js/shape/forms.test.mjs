// GGML blocks and codes with a group index move as their numbers do, and a form that does not fit names the call to make.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as bits from 'tensorbits';
import {
  cast,
  concat,
  dequantize,
  dequantizeGgml,
  flatten,
  pad,
  quantizeGgml,
  reshape,
  slice,
  sparsify,
  take,
  tensor,
  toArray,
  transpose,
} from 'tensorbits';
import { permutation, seed, size } from '../support/arbitraries.mjs';
import { forAll, refuses } from '../support/checks.mjs';
import { countOf, randomFloats, range } from '../support/tensors.mjs';

const floats = (shape, seed = 1) => ({ data: randomFloats(countOf(shape), seed), dtype: 'float32', shape });
const BLOCK_VALUES = { Q4_0: 32, Q8_0: 32, MXFP4: 32, Q4_K: 256 };
const outerShape = fc.array(size(1, 4), { maxLength: 2 });
const draws = fc.array(size(0, 999), { minLength: 8, maxLength: 8 });

/** Each operation, with arguments that keep runs of `block` elements whole on the axis `tied`, and that axis in `order`. */
function movesOf(shape, tied, block, order, numbers) {
  const units = shape.map((length, axis) => (axis === tied ? length / block : length));
  const step = (axis) => (axis === tied ? block : 1);
  const ranges = units.map((count, axis) =>
    [numbers[axis] % count, 1 + (numbers[axis + 3] % count)].sort().map((bound) => bound * step(axis)),
  );
  const axis = numbers[6] % shape.length;
  const picks = numbers
    .slice(0, 3)
    .flatMap((pick) => range(step(axis)).map((i) => ((pick % (2 * units[axis])) - units[axis]) * step(axis) + i));
  const fused = [countOf(shape.slice(0, tied)), shape[tied], ...(block === 1 ? [-1] : [])];
  return [
    (t) => slice(t, ranges),
    (t) => take(t, picks, { axis }),
    (t) => concat([t, slice(t, [...Array(axis).fill(null), ranges[axis]]), t], { axis }),
    (t) => transpose(t, order),
    (t) => reshape(t, fused),
    (t) => reshape(t, fused, { copy: true }),
    (t) => tensor(t),
  ];
}

test('GGML blocks that are moved are the blocks of the moved numbers, byte for byte', () => {
  const cases = outerShape.chain((outer) => fc.tuple(fc.constant(outer), permutation(outer.length)));
  forAll(
    [cases, fc.constantFrom(...Object.keys(BLOCK_VALUES)), size(1, 3), draws, seed],
    ([outer, order], type, blocks, numbers, seed) => {
      const dense = floats([...outer, blocks * BLOCK_VALUES[type]], seed);
      const encoded = quantizeGgml(dense, type);
      for (const move of [...movesOf(dense.shape, outer.length, BLOCK_VALUES[type], [...order, -1], numbers), flatten])
        assert.deepEqual(move(encoded), quantizeGgml(move(dense), type));
    },
    40,
  );
});

test('GGML blocks give their numbers to dequantize, in each dtype, and to toArray', () => {
  const blocks = quantizeGgml(floats([3, 64]), 'Q5_1');
  const numbers = dequantizeGgml(blocks.data, 'Q5_1', { shape: [3, 64] });
  assert.deepEqual(dequantize(blocks), numbers);
  for (const dtype of ['float16', 'bfloat16', 'float64'])
    assert.deepEqual(dequantize(blocks, { dtype }), cast(numbers, dtype));
  assert.deepEqual(toArray(blocks), toArray(numbers));
  refuses('ARGUMENT', () => dequantize(blocks, { scale: 2 }), /own scale/);
});

test('tensor and reshape wrap GGML blocks without a copy, and take fills out', () => {
  const blocks = quantizeGgml(floats([4, 32]), 'Q4_0');
  assert.equal(reshape(blocks, [2, 64]).data, blocks.data);
  assert.equal(tensor(blocks).data, blocks.data);
  assert.deepEqual(tensor(blocks.data.buffer, { ggmlType: 'Q4_0' }), { ...blocks, shape: [128] });
  const out = new Uint8Array(18);
  assert.equal(take(blocks, 3, { out }).data, out);
  assert.deepEqual(out, blocks.data.subarray(54));
  refuses('SHAPE', () => tensor({ ...blocks, shape: [3, 32] }), /128 elements/);
  refuses('SHAPE', () => tensor({ ...blocks, data: new Uint8Array(19) }), /whole Q4_0 blocks/);
  refuses('DTYPE', () => tensor({ ...blocks, ggmlType: 'Q9' }), /Q4_0/);
  for (const extra of [{ scale: 2 }, { rowBytes: 18 }])
    refuses('ARGUMENT', () => tensor({ ...blocks, ...extra }), /only their bytes/);
  assert.deepEqual(toArray({ data: Float32Array.of(1), ggmlType: 'Q4_0' }), [1]);
});

test('a call that would cut a GGML block names dequantize', () => {
  const blocks = quantizeGgml(floats([2, 64]), 'Q8_0');
  const before = structuredClone(blocks);
  const acrossRows = { ...blocks, shape: [8, 16] };
  for (const call of [
    () => slice(blocks, [null, [16, 48]]),
    () => slice(blocks, [null, [0, 33]]),
    () => take(blocks, 0, { axis: 1 }),
    () => take(blocks, range(32).reverse(), { axis: 1 }),
    () => take(blocks, range(33).slice(1), { axis: 1 }),
    () => transpose(blocks),
    () => reshape(blocks, [8, 16]),
    () => slice(acrossRows, [[0, 2]]),
    () => concat([blocks, floats([2, 64])]),
    () => concat([floats([2, 64]), blocks]),
  ])
    refuses('ARGUMENT', call, /dequantize\(\) first/);
  refuses('DTYPE', () => concat([blocks, quantizeGgml(floats([2, 64]), 'Q4_0')]), /dequantize\(\) first/);
  refuses('INDEX', () => take(blocks, range(96).slice(64), { axis: 1 }), /64 at index 0/);
  assert.deepEqual(reshape(acrossRows, [2, 64]), before);
});

function indexed(shape, axis, groups, seed) {
  const wholes = (ofShape, limit, salt) =>
    cast(
      { data: randomFloats(countOf(ofShape), seed + salt).map((x) => Math.abs(x * 1e4) % limit), shape: ofShape },
      'uint4',
    );
  const parameterShape = shape.with(axis, groups);
  return {
    ...wholes(shape, 16, 0),
    scale: floats(parameterShape, seed),
    zeroPoint: wholes(parameterShape, 16, 1),
    groupIndex: cast(wholes([shape[axis]], groups, 2), 'int32'),
    axis,
  };
}

test('a group index moves with its codes', () => {
  const cases = fc
    .array(size(1, 6), { minLength: 1, maxLength: 3 })
    .chain((shape) => fc.tuple(fc.constant(shape), size(0, shape.length - 1), permutation(shape.length)));
  forAll(
    [cases, size(1, 4), draws, seed],
    ([shape, axis, order], groups, numbers, seed) => {
      const codes = indexed(shape, axis, groups, seed);
      const { scale, zeroPoint, groupIndex, data, dtype } = codes;
      const dense = dequantize({ data, dtype, shape }, { scale, zeroPoint, groupIndex, axis });
      for (const move of movesOf(shape, axis, 1, order, numbers))
        assert.deepEqual(dequantize(move(codes)), move(dense));
    },
    150,
  );
});

test('a call that would lose a group index names dequantize, and a variable keeps it', () => {
  const codes = indexed([2, 4], 1, 2, 1);
  const reordered = { ...codes, groupIndex: codes.groupIndex.data.map((group) => 1 - group) };
  for (const call of [
    () => flatten(codes),
    () => pad(codes, [[0, 1]]),
    () => take(codes, 1, { axis: 1 }),
    () => concat([codes, reordered]),
    () => concat([codes, indexed([2, 4], 1, 2, 2)], { axis: 1 }),
    () => concat([codes, { ...codes, groupIndex: undefined, blockSize: 2 }]),
    () => bits.gatherElements(codes, [[0]]),
    () => sparsify(codes),
  ])
    refuses('ARGUMENT', call, /dequantize\(\)/);
  refuses('INDEX', () => slice({ ...codes, groupIndex: [0, 1, 2, 0] }, []), /groupIndex has 2 at index 2/);
  const store = new bits.VariableStore();
  store.assign('w', codes);
  assert.deepEqual(store.readValue('w'), codes);
});

test('a function that takes neither GGML blocks nor a sparse tensor names the call to make first', () => {
  const matrix = floats([1, 32]);
  const uses = [
    (t) => pad(t, []),
    (t) => cast(t, 'int8'),
    (t) => bits.pack(t, 'int8'),
    (t) => bits.unpack(t),
    (t) => bits.quantize(t, 'int8'),
    (t) => quantizeGgml(t, 'Q8_0'),
    (t) => sparsify(t),
    (t) => bits.gatherElements(t, [[0]]),
    (t) => bits.mvn(t, { axes: [1] }),
    (t) => bits.ctcGreedyDecode(t),
    (t) => bits.linear(t, matrix),
    (t) => take(matrix, t),
    (t) => new bits.VariableStore().assign('x', t),
  ];
  for (const use of uses) {
    refuses('ARGUMENT', () => use(quantizeGgml(matrix, 'Q8_0')), /dequantize\(\)/);
    refuses('ARGUMENT', () => use(sparsify(matrix)), /densify\(\)/);
  }
  for (const use of [bits.densify, bits.toCsr, bits.toCsc, bits.toCoo]) {
    refuses('ARGUMENT', () => use(matrix), /sparsify\(\)/);
    refuses('ARGUMENT', () => use(matrix.data), /sparsify\(\)/);
    refuses('ARGUMENT', () => use(quantizeGgml(matrix, 'Q8_0')), /sparsify\(\)/);
  }
});

test('long runs go from array to array, between short ones and padding', () => {
  for (const dtype of ['float32', 'uint4', 'uint12']) {
    const width = 8200;
    const numbers = range(3 * width).map((i) => i % 13);
    const matrix = cast({ data: numbers, shape: [3, width] }, dtype);
    const rows = range(3).map((row) => numbers.slice(row * width, (row + 1) * width));
    const edge = slice(matrix, [null, [0, 1]]);
    for (const [move, expected] of [
      [(options) => slice(matrix, [[1], [2, -3]], options), rows.slice(1).map((row) => row.slice(2, -3))],
      [(options) => take(matrix, [2, 0], options), [rows[2], rows[0]]],
      [(options) => pad(matrix, [null, [2, 1]], options), rows.map((row) => [0, 0, ...row, 0])],
      [
        (options) => concat([matrix, edge, matrix], { axis: 1, ...options }),
        rows.map((row) => [...row, row[0], ...row]),
      ],
    ]) {
      const fresh = move({});
      assert.deepEqual(toArray(fresh), expected);
      assert.deepEqual(move({ out: fresh.data.slice().fill(255) }), fresh);
    }
  }
});
