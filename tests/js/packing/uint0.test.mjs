import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cast, dequantize, PackStream, pack, pad, quantize, UnpackStream, unpack } from 'tensorbits';
import * as bitsAlone from 'tensorbits/bits';
import { refuses } from '../support/checks.mjs';
import { PACKED_USES } from '../support/packed-uses.mjs';
import { through } from '../support/streams.mjs';
import { countOf, fromPatterns, sameTensor } from '../support/tensors.mjs';

const constant = (shape) => ({ data: new Uint8Array(0), dtype: 'uint0', shape, bitOrder: 'lsb' });

test('a field of 0 bits is its offset', () => {
  assert.deepEqual(dequantize(constant([3]), { scale: 1, offset: 273.5 }).data, Float32Array.of(273.5, 273.5, 273.5));
  assert.deepEqual(dequantize(constant([2]), { scale: 2, codebook: [4] }).data, Float32Array.of(8, 8));
});

test('unpacking writes the zeros, at any offset and row padding', () => {
  for (const layout of [{}, { data: new Uint8Array(9).fill(255), rowBytes: 3, bitOffset: 5, bitOrder: 'msb' }]) {
    const out = new Uint8Array(3 * 40_000).fill(7);
    assert.ok(unpack({ ...constant([3, 40_000]), ...layout }, { out }).data.every((value) => value === 0));
  }
  assert.deepEqual(bitsAlone.unpack(constant([2])).data, new Uint8Array(2));
});

test('only zeros can be packed', async () => {
  for (const values of [[0, 0], new Uint8Array(2), new Int8Array(2)]) sameTensor(pack(values, 'uint0'), constant([2]));
  sameTensor(pack([5, -5], 'uint0', { overflow: 'clamp' }), constant([2]));
  assert.equal(pack([[0], [0]], 'uint0', { rowAlignment: 4 }).data.length, 0);
  assert.deepEqual(await through(new PackStream('uint0'), [[0, 0], [0]]), []);
  refuses('VALUE', () => pack(Uint8Array.of(0, 1), 'uint0'), /1 at index 1.*from 0 to 0/);
  refuses('VALUE', () => cast([1], 'uint0'));
  refuses('VALUE', () => pad(constant([2]), [[1, 1]], { fill: 1 }));
});

test('what 0 bits cannot give is refused', () => {
  refuses('SHAPE', () => unpack({ data: new Uint8Array(0), dtype: 'uint0' }), /expected a shape/);
  refuses('SHAPE', () => cast({ ...constant([2]), data: new Uint8Array(1) }, 'uint8'), /expected 0/);
  refuses('DTYPE', () => pack([0], 'int0'));
  refuses('DTYPE', () => new UnpackStream('uint0', { count: 3 }), /unpack\(\)/);
  refuses('ARGUMENT', () => quantize([1, 2], 'uint0'), /expected a scale/);
});

for (const [name, use] of Object.entries(PACKED_USES)) {
  test(`${name} gives for uint0 what it gives for zeros of uint1`, () => {
    for (const shape of [
      [5, 7],
      [3, 24_999],
    ]) {
      const zeros = fromPatterns(new Array(countOf(shape)).fill(0), { dtype: 'uint1', bitOrder: 'lsb' }, shape);
      assert.deepEqual(use(constant(shape)), use(zeros));
    }
  });
}
