import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import * as bits from 'tensorbits';
import { PackStream, pack, UnpackStream, unpack } from 'tensorbits';
import * as bitsAlone from 'tensorbits/bits';
import { seed, size } from '../support/arbitraries.mjs';
import { CAMERA_TYPES, cameraBytes, cameraFrame } from '../support/cameras.mjs';
import { forAll, refuses, sameList } from '../support/checks.mjs';
import { PACKED_USES } from '../support/packed-uses.mjs';
import { cut, fails, through } from '../support/streams.mjs';
import { fromPatterns, randomPatterns, sameTensor } from '../support/tensors.mjs';

const cameraType = fc.constantFrom(...CAMERA_TYPES);
const RAW10 = { dtype: 'uint10', bitOrder: 'mipi' };

test('RAW10 and Mono12Packed bytes give their pixels, in both entries', () => {
  for (const entry of [bits, bitsAlone]) {
    const raw10 = Uint8Array.of(0xff, 0x00, 0x80, 0x55, 0x97);
    assert.deepEqual(entry.unpack({ data: raw10, ...RAW10 }).data, Uint16Array.of(1023, 1, 513, 342));
    assert.deepEqual(entry.pack([1023, 1, 513, 342], 'uint10', { bitOrder: 'mipi' }).data, raw10);
    const mono12 = { data: Uint8Array.of(0x21, 0x43, 0x65), dtype: 'uint12', bitOrder: 'gige' };
    assert.deepEqual(entry.unpack(mono12).data, Uint16Array.of(0x213, 0x654));
  }
});

test('the spare bits of Mono10Packed are ignored', () => {
  const data = Uint8Array.of(0x80, 0b1110_1101, 0x01);
  assert.deepEqual(unpack({ data, dtype: 'uint10', bitOrder: 'gige' }).data, Uint16Array.of(0x201, 0x006));
});

test('any count of pixels is whole groups', () => {
  forAll([cameraType, size(0, 200), seed], (type, count, from) => {
    const pixels = randomPatterns(type.dtype, count, from);
    const data = cameraBytes(pixels, type);
    sameTensor(pack(Uint16Array.from(pixels), type.dtype, { bitOrder: type.bitOrder }), {
      data,
      ...type,
      shape: [count],
    });
    sameList(unpack({ data: cameraBytes(pixels, type, 1023), ...type, shape: [count] }).data, pixels);
  });
});

function checkFrame(type, shape, rowAlignment, from) {
  const pixels = randomPatterns(type.dtype, shape[0] * shape[1], from);
  const packed = pack({ data: Uint16Array.from(pixels), shape }, type.dtype, { bitOrder: type.bitOrder, rowAlignment });
  sameTensor(packed, cameraFrame(pixels, type, shape, rowAlignment));
  sameList(unpack(cameraFrame(pixels, type, shape, rowAlignment, true)).data, pixels);
}

test('each padded row is whole groups', () => {
  forAll([cameraType, size(1, 9), size(1, 70), fc.constantFrom(1, 4, 32), seed], (type, height, width, ...rest) =>
    checkFrame(type, [height, width], ...rest),
  );
});

test('a group may straddle two windows', () => {
  for (const type of CAMERA_TYPES)
    for (const shape of [
      [35, 1003],
      [2, 33001],
      [11001, 3],
    ])
      checkFrame(type, shape, 16, 1);
});

test('a value that does not fit is refused, clamped or wrapped wherever it lies in a group', () => {
  for (const count of [1, 3, 4, 102]) {
    const pixels = new Uint16Array(count).fill(1025, -1);
    refuses('VALUE', () => pack(pixels, 'uint10', { bitOrder: 'mipi' }), new RegExp(`1025 at index ${count - 1}`));
    for (const [overflow, last] of [
      ['clamp', 1023],
      ['wrap', 1],
    ])
      sameList(pack(pixels, 'uint10', { bitOrder: 'mipi', overflow }).data, cameraBytes(pixels.with(-1, last), RAW10));
  }
});

test('a frame may follow a header', () => {
  const data = Uint8Array.of(9, 9, 0xff, 0x00, 0x80, 0x55, 0x97, 9);
  sameList(unpack({ data, ...RAW10, shape: [3], bitOffset: 16 }).data, [1023, 1, 513]);
  refuses('SHAPE', () => unpack({ data, ...RAW10, shape: [3], bitOffset: 10 }), /multiple of 8/);
});

test('other dtypes and cut groups are refused', () => {
  refuses('DTYPE', () => pack([1], 'int12', { bitOrder: 'mipi' }), /uint10, uint12 or uint14/);
  refuses('DTYPE', () => unpack({ data: new Uint8Array(7), dtype: 'uint14', bitOrder: 'gige' }), /uint10 or uint12/);
  refuses('DTYPE', () => new UnpackStream('uint16', { bitOrder: 'mipi' }));
  refuses('SHAPE', () => new UnpackStream('uint10', { bitOrder: 'mipi', bitOffset: 12 }), /multiple of 8/);
  refuses('SHAPE', () => unpack({ data: new Uint8Array(4), ...RAW10, shape: [3] }), /expected 5/);
  refuses('SHAPE', () => unpack({ data: new Uint8Array(8), ...RAW10, shape: [2, 3], rowBytes: 4 }), /at least 5/);
});

test('the streams take chunks that are cut inside groups', async () => {
  for (const type of CAMERA_TYPES) {
    const { dtype, bitOrder } = type;
    for (const count of [0, 1, 64, 67]) {
      const pixels = randomPatterns(dtype, count, count);
      const data = cameraBytes(pixels, type);
      for (const lengths of [[1], [3, 0, 11], [8]]) {
        sameList(await through(new PackStream(dtype, { bitOrder }), cut(Uint16Array.from(pixels), lengths)), data);
        const stream = new UnpackStream(dtype, { bitOrder, count, bitOffset: 16 });
        sameList(await through(stream, cut(Uint8Array.of(7, 7, ...data, 7), lengths)), pixels);
      }
    }
    const twoGroups = cameraBytes([1, 2, 3, 4, 5, 6, 7, 8], type);
    sameList(await through(new UnpackStream(dtype, { bitOrder }), cut(twoGroups, [2])), [1, 2, 3, 4, 5, 6, 7, 8]);
    await fails('SHAPE', through(new UnpackStream(dtype, { bitOrder }), [twoGroups.subarray(0, -1)]), /the input ends/);
  }
});

for (const [name, use] of Object.entries(PACKED_USES)) {
  test(`${name} gives for a camera's frame what it gives for the same pixels in a bit stream`, () => {
    for (const type of CAMERA_TYPES) {
      for (const shape of [
        [5, 7],
        [6, 8],
        [3, 4999],
      ]) {
        const pixels = randomPatterns(type.dtype, shape[0] * shape[1], 2).map((pixel, i) => (i % 3 ? pixel : 0));
        const expected = use(fromPatterns(pixels, { dtype: type.dtype, bitOrder: 'lsb' }, shape));
        assert.deepEqual(use(cameraFrame(pixels, type, shape, 4, true)), expected);
        assert.deepEqual(use({ data: cameraBytes(pixels, type, 1023), ...type, shape }), expected);
      }
    }
  });
}
