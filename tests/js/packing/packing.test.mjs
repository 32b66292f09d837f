import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { pack, unpack } from 'tensorbits';
import { integerType, layout, packedType, SCALES, seed, size } from '../support/arbitraries.mjs';
import { BIT_ORDERS, writeBits } from '../support/bits.mjs';
import { forAll, refuses, sameList } from '../support/checks.mjs';
import { laidOut } from '../support/layouts.mjs';
import {
  bitsOf,
  countOf,
  PACKED_DTYPES,
  randomFloats,
  randomTensor,
  range,
  sameTensor,
  unpackedOf,
  WIDE_DTYPES,
} from '../support/tensors.mjs';

function checkBothWays(packed) {
  const plain = unpackedOf(packed);
  sameTensor(unpack(packed), plain);
  sameTensor(pack(plain, packed.dtype, { bitOrder: packed.bitOrder }), packed);
}

test('the three bit orders lay out uint4 [7, 8]', () => {
  assert.deepEqual(pack([7, 8], 'uint4'), { data: Uint8Array.of(0x87), dtype: 'uint4', shape: [2], bitOrder: 'lsb' });
  assert.deepEqual(pack([7, 8], 'uint4', { bitOrder: 'msb' }).data, Uint8Array.of(0x78));
  assert.deepEqual(pack([7, 8], 'uint4', { bitOrder: 'mindspore' }).data, Uint8Array.of(0x1e));
});

test("0 to 7 in three bits are the bytes of Parquet's specification", () => {
  assert.deepEqual(pack(range(8), 'uint3').data, Uint8Array.of(0b10001000, 0b11000110, 0b11111010));
  assert.deepEqual(pack(range(8), 'uint3', { bitOrder: 'msb' }).data, Uint8Array.of(0b101, 0b00111001, 0b01110111));
});

test('msb makes whole-byte integers big-endian', () => {
  assert.deepEqual(pack([0x1234, -2], 'int16', { bitOrder: 'msb' }).data, Uint8Array.of(0x12, 0x34, 0xff, 0xfe));
});

test('every dtype and order agrees with the reference, whether or not the stream ends on a byte', () => {
  for (const dtype of [...PACKED_DTYPES, ...WIDE_DTYPES]) {
    for (const bitOrder of BIT_ORDERS) {
      for (const count of [0, 1, 7, 8, 16, 129, 256]) checkBothWays(randomTensor({ dtype, bitOrder }, [count], count));
    }
  }
});

for (const [scale, shapes, runs] of SCALES) {
  test(`${scale} tensors agree with the reference`, () => {
    forAll([integerType, shapes, seed], (type, shape, seed) => checkBothWays(randomTensor(type, shape, seed)), runs);
  });

  test(`${scale} tensors unpack from any offset and padding`, () => {
    const check = (type, shape, storage, seed) => {
      const packed = randomTensor(type, shape, seed);
      sameTensor(unpack(laidOut(packed, storage)), unpackedOf(packed));
    };
    forAll([integerType, shapes, layout, seed], check, runs);
  });

  test(`${scale} tensors pad and read rows`, () => {
    const check = (type, shape, rowAlignment, seed) => {
      const plain = unpackedOf(randomTensor(type, shape, seed));
      const columns = shape.at(-1);
      const bits = bitsOf(type.dtype);
      const rowBytes = Math.ceil((columns * bits) / 8 / rowAlignment) * rowAlignment;
      const rows = countOf(shape) / columns;
      const data = new Uint8Array(rows * rowBytes);
      for (const row of range(rows))
        data.set(
          writeBits(plain.data.subarray(row * columns, (row + 1) * columns), bits, type.bitOrder),
          row * rowBytes,
        );
      const padded = { data, ...type, shape, rowBytes };
      sameTensor(pack(plain, type.dtype, { bitOrder: type.bitOrder, rowAlignment }), padded);
      sameTensor(unpack(padded), plain);
    };
    forAll([integerType, shapes, size(1, 9), seed], check, runs);
  });
}

test('a value out of range is refused with its index, not wrapped', () => {
  refuses('VALUE', () => pack([1, 2, 16, 17], 'uint4'), /^pack: .*16 at index 2.*0 to 15/);
  refuses('VALUE', () => pack(Int8Array.of(7, 8), 'int4'), /8 at index 1.*-8 to 7/);
  refuses('VALUE', () => pack([-1], 'uint32'), /-1 at index 0/);
  refuses('VALUE', () => pack(BigInt64Array.of(2n ** 32n), 'uint8'), /4294967296/);
  const long = new Uint8Array(200_000).fill(16, 150_001);
  refuses('VALUE', () => pack(long, 'uint4'), /16 at index 150001\b/);
});

test('overflow clamps or keeps the low bits', () => {
  const check = ({ dtype, bitOrder }, values) => {
    const bits = bitsOf(dtype);
    const low = dtype.startsWith('int') ? -(2 ** (bits - 1)) : 0;
    const clamped = values.map((value) => Math.min(Math.max(value, low), low + 2 ** bits - 1));
    sameList(pack(values, dtype, { bitOrder, overflow: 'clamp' }).data, writeBits(clamped, bits, bitOrder));
    sameList(pack(values, dtype, { bitOrder, overflow: 'wrap' }).data, writeBits(values, bits, bitOrder));
  };
  forAll([packedType, fc.array(fc.oneof(size(-300, 300), fc.maxSafeInteger()), { maxLength: 70, size: 'max' })], check);
});

test('a fraction or NaN is refused whatever overflow says', () => {
  for (const overflow of ['throw', 'clamp', 'wrap']) {
    refuses('VALUE', () => pack([0, 1.5], 'uint4', { overflow }), /1\.5 at index 1/);
    refuses('VALUE', () => pack(Float32Array.of(NaN), 'uint4', { overflow }), /NaN at index 0/);
  }
});

test('plain numbers are packed exactly, not by way of float32', () => {
  assert.deepEqual(unpack(pack([2 ** 32 - 1, 2 ** 24 + 1], 'uint32')).data, Uint32Array.of(2 ** 32 - 1, 2 ** 24 + 1));
});

test('threshold sets the bits of values above it', () => {
  assert.deepEqual(pack([0.5, 0.75, NaN, Infinity, -1], 'uint1', { threshold: 0.5 }).data, Uint8Array.of(0b01010));
  assert.deepEqual(pack(Float32Array.of(0.1), 'uint1', { threshold: 0.1 }).data, Uint8Array.of(1));
  const values = randomFloats(50_001, 1);
  const above = values.map((value) => Number(value > 0.3));
  sameList(pack(values, 'uint1', { threshold: 0.3, bitOrder: 'msb' }).data, writeBits(above, 1, 'msb'));
  refuses('ARGUMENT', () => pack([1], 'uint2', { threshold: 0 }), /uint1/);
});

test('pack reads a packed input as its codes', () => {
  assert.deepEqual(pack({ data: Uint8Array.of(0x87), dtype: 'nf4' }, 'uint4', { bitOrder: 'msb' }).data[0], 0x78);
});

test('pack refuses dtypes that have no bit stream', () => {
  for (const dtype of ['float32', 'float8e5m2', 'bool', 'int0', 'uint65', 'u4'])
    refuses('DTYPE', () => pack([1], dtype), new RegExp(dtype));
});

test('without a shape, unpack gives every whole value', () => {
  assert.deepEqual(unpack({ data: Uint8Array.of(0xff), dtype: 'int3' }).data, Int8Array.of(-1, -1));
});

test('spare bits are ignored', () => {
  assert.deepEqual(unpack({ data: Uint8Array.of(0xf1), dtype: 'uint4', shape: [1] }).data, Uint8Array.of(1));
});

test('one byte is not repeated to make five uint4 values', () => {
  refuses('SHAPE', () => unpack({ data: Uint8Array.of(0x87), dtype: 'uint4', shape: [5] }), /1 byte.*expected 3/);
});

test('further bytes are ignored at rank 1, unless there is one for each value', () => {
  const data = Uint8Array.of(0x21, 3, 9, 9);
  assert.deepEqual(unpack({ data, dtype: 'uint4', shape: [3] }).data, Uint8Array.of(1, 2, 3));
  refuses('SHAPE', () => unpack({ data, dtype: 'uint4', shape: [4] }), /ever packed/);
});

test('padded rows are not read as one stream', () => {
  const mask = { data: Uint8Array.of(0xa0, 0x60), dtype: 'uint1', bitOrder: 'msb', shape: [2, 3] };
  refuses('SHAPE', () => unpack(mask), /rowBytes/);
  assert.deepEqual(unpack({ ...mask, rowBytes: 1 }).data, Uint8Array.of(1, 0, 1, 0, 1, 1));
});

test('unpack refuses a tensor that is not packed', () => {
  refuses('DTYPE', () => unpack(Uint8Array.of(1)), /bitOrder/);
});

test('bitOffset finds a value that starts inside a byte', () => {
  const field = { data: Uint8Array.of(0xfa, 0xbc, 0xde), dtype: 'uint12', bitOrder: 'msb', bitOffset: 4 };
  assert.deepEqual(unpack({ ...field, shape: [1] }).data, Uint16Array.of(0xabc));
  assert.deepEqual(unpack(field).data, Uint16Array.of(0xabc));
  refuses('SHAPE', () => unpack({ ...field, shape: [2] }), /3 bytes; expected at least 4.*bitOffset 4/);
});

test('bitOffset reaches each frame of a longer stream', () => {
  const frames = { data: Uint8Array.of(1, 2, 0, 0), dtype: 'uint1', shape: [3, 3] };
  refuses('SHAPE', () => unpack(frames));
  for (const bitOffset of [0, 9])
    assert.deepEqual(unpack({ ...frames, bitOffset }).data, Uint8Array.of(1, 0, 0, 0, 0, 0, 0, 0, 0));
});

test('integers of more than 32 bits keep every bit', () => {
  const deltas = BigInt64Array.of(-(2n ** 32n), 2n ** 32n - 1n);
  assert.deepEqual(pack(deltas, 'int33').data, Uint8Array.of(0, 0, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x01));
  assert.deepEqual(unpack(pack(deltas, 'int33')).data, deltas);
  assert.deepEqual(pack([258n], 'uint64', { bitOrder: 'msb' }).data, Uint8Array.of(0, 0, 0, 0, 0, 0, 1, 2));
  assert.deepEqual(unpack(pack([2n ** 63n - 1n, 1], 'uint63')).data, BigUint64Array.of(2n ** 63n - 1n, 1n));
  assert.deepEqual(
    unpack(pack([2 ** 64 + 2 ** 35], 'uint40', { overflow: 'wrap' })).data,
    BigUint64Array.of(2n ** 35n),
  );
  refuses('VALUE', () => pack([0, 2 ** 33], 'uint33'), /8589934592 at index 1.*0 to 8589934591/);
});

test('booleans pack to a mask', () => {
  assert.deepEqual(pack([true, false, true], 'uint1').data, Uint8Array.of(5));
});
