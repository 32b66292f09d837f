import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cast, dequantize, flatten, pack, quantize, sparsify, tensor, toArray, unpack } from 'tensorbits';
import { refuses } from '../support/checks.mjs';
import { PLAIN_ARRAYS } from '../support/tensors.mjs';

test('a bare TypedArray is a vector of its own dtype, and is not copied', () => {
  for (const [dtype, type] of Object.entries(PLAIN_ARRAYS).slice(0, 10)) {
    const data = new type(3);
    assert.deepEqual(tensor(data), { data, dtype, shape: [3] });
    assert.equal(tensor(data).data, data);
  }
});

test('a Uint8ClampedArray and a Buffer are uint8', () => {
  for (const data of [Uint8ClampedArray.of(1, 2), Buffer.from([1, 2])]) {
    const result = tensor(data);
    assert.deepEqual([result.dtype, ...result.data], ['uint8', 1, 2]);
    assert.equal(result.data.buffer, data.buffer);
  }
});

test('a Float16Array is float16, as input and as out', { skip: !globalThis.Float16Array && 'no Float16Array' }, () => {
  const halves = Float16Array.of(1, -2);
  assert.deepEqual(tensor(halves), { data: Uint16Array.of(0x3c00, 0xc000), dtype: 'float16', shape: [2] });
  assert.equal(cast([3, 4], 'float16', { out: halves }).data, halves);
  assert.deepEqual([...halves], [3, 4]);
});

test('numbers and nested arrays are float32', () => {
  assert.deepEqual(tensor(0.1), { data: Float32Array.of(0.1), dtype: 'float32', shape: [] });
  assert.deepEqual(tensor([]).shape, [0]);
  assert.deepEqual(tensor([[], []]).shape, [2, 0]);
  assert.deepEqual(tensor([[[1, 2]], [Int8Array.of(3, 4)]]), {
    data: Float32Array.of(1, 2, 3, 4),
    dtype: 'float32',
    shape: [2, 1, 2],
  });
});

test('ragged arrays and entries that are not numbers are refused', () => {
  for (const ragged of [
    [[1, 2], [3]],
    [[1], 2],
    [1, [2]],
    [[], [1]],
  ])
    refuses('SHAPE', () => tensor(ragged));
  for (const entry of ['1', null, undefined, true]) refuses('ARGUMENT', () => tensor([1, entry]), /element 1/);
});

test('booleans in a plain array are bool, and do not mix with numbers', () => {
  assert.deepEqual(tensor([[true], [false]]), { data: Uint8Array.of(1, 0), dtype: 'bool', shape: [2, 1] });
  assert.deepEqual(tensor([true, false], { dtype: 'float32' }).data, Float32Array.of(1, 0));
  refuses('ARGUMENT', () => tensor([true, 2]), /element 1.*true or false/);
  refuses('SHAPE', () => tensor([true, [false]]));
});

test('rows that are shared and empty are checked once each', () => {
  const repeated = (row) => Array(10_000).fill(row);
  const plane = repeated(repeated([]));
  assert.deepEqual(tensor(repeated(plane)).shape, [10_000, 10_000, 10_000, 0]);
  refuses('SHAPE', () => tensor(repeated(plane).fill(repeated(repeated([1])), 9999)), /ragged/);
  const row = [[]];
  refuses('SHAPE', () => tensor([[row], row]), /ragged/);
  refuses('LIMIT', () => tensor(repeated(repeated(repeated(repeated(1))))));
});

test('a plain array with a dtype holds values', () => {
  assert.deepEqual(tensor([1, -2], { dtype: 'float16' }).data, Uint16Array.of(0x3c00, 0xc000));
  assert.deepEqual(tensor({ data: [7, 8], dtype: 'uint4', bitOrder: 'msb' }).data, Uint8Array.of(0x78));
  assert.deepEqual(tensor([2n ** 63n - 1n, -1], { dtype: 'int64' }).data, BigInt64Array.of(2n ** 63n - 1n, -1n));
  assert.deepEqual(tensor([true, false, 5], { dtype: 'bool' }).data, Uint8Array.of(1, 0, 1));
  refuses('VALUE', () => unpack({ data: [0x87], dtype: 'uint4' }), /135.*values and not bytes/);
});

test('a stated dtype never converts a TypedArray', () => {
  refuses('DTYPE', () => tensor(Float32Array.of(1), { dtype: 'int32' }), /Float32Array.*cast/);
  refuses('DTYPE', () => tensor(Int8Array.of(1, 2), { dtype: 'int4' }), /pack/);
  refuses('DTYPE', () => tensor(Int16Array.of(1), { dtype: 'int16', bitOrder: 'msb' }));
});

test('raw bytes are little-endian, shared when aligned and copied when not', () => {
  const bytes = Uint8Array.of(1, 2, 3, 4, 5);
  const aligned = tensor(bytes.subarray(2, 4), { dtype: 'uint16' });
  assert.deepEqual(aligned.data, Uint16Array.of(0x0403));
  assert.equal(aligned.data.buffer, bytes.buffer);
  assert.deepEqual(tensor(new DataView(bytes.buffer, 1), { dtype: 'uint16' }).data, Uint16Array.of(0x0302, 0x0504));
  refuses('SHAPE', () => tensor(bytes, { dtype: 'uint16' }));
  refuses('DTYPE', () => tensor(bytes.buffer), /without a dtype/);
});

test('big-endian bytes are read when byteOrder says so, into a little-endian copy', () => {
  const data = Uint8Array.of(0x3f, 0xc0, 0, 0);
  const expected = { data: Float32Array.of(1.5), dtype: 'float32', shape: [1] };
  assert.deepEqual(tensor(data, { dtype: 'float32', byteOrder: 'big' }), expected);
  assert.deepEqual(flatten({ data, dtype: 'float32', byteOrder: 'big' }), expected);
  assert.deepEqual(data, Uint8Array.of(0x3f, 0xc0, 0, 0));
  assert.equal(tensor(data, { dtype: 'float32', byteOrder: 'little' }).data.buffer, data.buffer);
});

test('other ways to say big-endian are refused, not ignored', () => {
  const floats = { data: new Uint8Array(4), dtype: 'float32' };
  for (const key of [{ littleEndian: false }, { bigEndian: true }, { is_little_endian: 0 }, { endianness: 'BE' }]) {
    refuses('ARGUMENT', () => tensor({ ...floats, ...key }), /byteOrder/);
    refuses('ARGUMENT', () => tensor(floats, key), /byteOrder/);
  }
  for (const key of [{ littleEndian: true }, { bigEndian: false }, { endian: 'little' }])
    assert.deepEqual(tensor({ ...floats, ...key }).shape, [1]);
});

test('byteOrder is for raw bytes of a plain, wide dtype', () => {
  for (const [data, dtype] of [
    [new Float32Array(1), 'float32'],
    [[1], 'float32'],
    [new Uint8Array(3), 'uint8'],
    [new Uint8Array(3), 'int24'],
  ])
    refuses('ARGUMENT', () => tensor(data, { dtype, byteOrder: 'big' }), /byteOrder/);
  refuses('ARGUMENT', () => tensor(new Uint8Array(2), { dtype: 'int16', byteOrder: 'msb' }), /'little' or 'big'/);
});

test('tensor keeps a bitOffset, and reshaping copies it away', () => {
  const data = Uint8Array.of(0x21, 0x43, 0x65);
  const window = tensor(data, { dtype: 'uint4', shape: [2], bitOffset: 4 });
  assert.deepEqual(window, { data, dtype: 'uint4', shape: [2], bitOrder: 'lsb', bitOffset: 4 });
  assert.deepEqual(flatten(window), { data: Uint8Array.of(0x32), dtype: 'uint4', shape: [2], bitOrder: 'lsb' });
  assert.deepEqual(flatten({ ...window, bitOffset: 0 }).data, Uint8Array.of(0x21));
});

test('bitOffset is a whole number of bits within packed bytes', () => {
  const data = new Uint8Array(2);
  for (const bitOffset of [-1, 0.5, NaN, 17, 2 ** 70])
    refuses('SHAPE', () => tensor(data, { dtype: 'uint4', bitOffset }), /bitOffset/);
  refuses('ARGUMENT', () => tensor(data, { bitOffset: 8 }), /bitOffset.*bitOrder/);
  refuses('ARGUMENT', () => tensor([1], { dtype: 'uint4', bitOffset: 4 }), /bitOffset/);
  refuses('ARGUMENT', () => tensor({ data, dtype: 'uint4', bit_offset: 4 }), /'bitOffset'/);
});

test('the length must fit the shape exactly', () => {
  for (const shape of [[3], [5], [2, 3], [-4], [-1], [1.5], [NaN]])
    refuses('SHAPE', () => tensor(new Float32Array(4), { shape }));
  refuses('SHAPE', () => tensor(new Uint8Array(3), { dtype: 'uint4', shape: [3] }));
});

test('plain numbers that do not fit the shape are counted as numbers', () => {
  refuses('SHAPE', () => tensor([1, 2, 3, 4], { dtype: 'int8', shape: [3] }), /4 numbers; expected 3/);
});

test('shapes may hold bigints or be TypedArrays, and are copied', () => {
  for (const shape of [[2n, 2], BigInt64Array.of(2n, 2n), Uint8Array.of(2, 2), [2, 2]]) {
    const result = tensor(new Uint8Array(4), { shape });
    assert.deepEqual(result.shape, [2, 2]);
    assert.notEqual(result.shape, shape);
  }
});

test('packed tensors always carry their bitOrder', () => {
  const data = Uint8Array.of(1, 2);
  assert.deepEqual(tensor(data, { dtype: 'int4' }), { data, dtype: 'int4', shape: [4], bitOrder: 'lsb' });
  assert.deepEqual(tensor(data, { dtype: 'int16', bitOrder: 'msb' }).shape, [1]);
});

test('bool and wide floats have no bitOrder', () => {
  for (const dtype of ['bool', 'float8e5m2', 'float16', 'float32'])
    refuses('DTYPE', () => tensor(new Uint8Array(8), { dtype, bitOrder: 'lsb' }));
  refuses('ARGUMENT', () => tensor(new Uint8Array(1), { bitOrder: 'big' }), /'big'.*'msb'/);
});

test("rowBytes drops a canvas's alpha, with or without the last row's padding", () => {
  const pixels = Uint8ClampedArray.of(1, 2, 3, 255, 4, 5, 6, 255);
  for (const data of [pixels, pixels.subarray(0, 7)]) {
    const image = tensor(data, { shape: [1, 2, 3], rowBytes: 4 });
    assert.equal(image.rowBytes, 4);
    assert.deepEqual(flatten(image), { data: Uint8Array.of(1, 2, 3, 4, 5, 6), dtype: 'uint8', shape: [6] });
  }
});

test('rowBytes need not be a multiple of the element size', () => {
  const rows = tensor(Uint8Array.of(1, 0, 9, 2, 0), { dtype: 'int16', shape: [2, 1], rowBytes: 3 });
  assert.deepEqual(flatten(rows).data, Int16Array.of(1, 2));
});

test('rowBytes must hold a row and fit the bytes', () => {
  const read = (length, rowBytes) => () => tensor(new Uint8Array(length), { shape: [2, 3], rowBytes });
  for (const call of [read(6, 2), read(6, 4), read(9, 4), read(6, -3), read(6, 3.5)]) refuses('SHAPE', call);
  refuses('SHAPE', () => tensor(new Uint8Array(8), { rowBytes: 4 }), /shape/);
  refuses('ARGUMENT', () => tensor([1, 2], { shape: [2, 1], rowBytes: 4 }), /rowBytes/);
});

test("onnxruntime's declared Int8Array for packed int4 is read as bytes", () => {
  assert.deepEqual(unpack({ type: 'int4', dims: [2], data: Int8Array.of(-15) }).data, Int8Array.of(1, -1));
});

test('a tensor may have keys of its own, but not a near miss of ours', () => {
  const data = Uint8Array.of(0x78);
  assert.deepEqual(tensor({ data, name: 'mask', position: 4096 }), { data, dtype: 'uint8', shape: [1] });
  refuses('ARGUMENT', () => unpack({ data, dtype: 'uint4', bitorder: 'msb' }), /'bitorder'.*'bitOrder'/);
  refuses('ARGUMENT', () => tensor({ data, row_bytes: 1 }), /'row_bytes'.*'rowBytes'/);
});

test('a parameter that would be ignored is refused', () => {
  const data = Int8Array.of(1, 2);
  for (const use of [tensor, toArray, (given) => dequantize(given, { scale: 2 })]) {
    for (const [key, value] of Object.entries({ offset: 3, zeroPoint: 1, groupIndex: [0, 0] }))
      refuses('ARGUMENT', () => use({ data, [key]: value }), new RegExp(`${key} but no scale`));
    const foreign = {
      scales: 'scale',
      weight_scale_inv: 'scale',
      zeroPoints: 'zeroPoint',
      qzeros: 'zeroPoint',
      g_idx: 'groupIndex',
    };
    for (const [key, meant] of Object.entries(foreign)) {
      for (const own of [{}, { scale: 2 }])
        refuses('ARGUMENT', () => use({ data, ...own, [key]: [1, 1] }), new RegExp(`'${key}'.*'${meant}'`));
    }
  }
  assert.deepEqual(toArray({ data, offset: 0, scales: undefined }), [1, 2]);
});

test('a strided view from another library is read only if it is contiguous', () => {
  const data = Uint8Array.of(1, 2, 3, 4, 5, 6);
  assert.deepEqual(tensor({ data, shape: [2, 1, 3], stride: [3, 9, 1] }).shape, [2, 1, 3]);
  refuses('SHAPE', () => tensor({ data, shape: [3, 2], stride: [1, 3] }), /stride.*row-major/);
  refuses('SHAPE', () => tensor({ data, shape: [6], strides: [-1] }), /strides/);
});

test('strides count when they are a getter or a TypedArray, or make rows overlap', () => {
  class View {
    #strides;
    data = new Float64Array(6);
    shape = [3, 2];
    constructor(strides) {
      this.#strides = strides;
    }
    get strides() {
      return this.#strides;
    }
  }
  for (const strides of [[1, 3], [-2, 1], [2, -1], Int32Array.of(1, 3), [0, 1]])
    refuses('SHAPE', () => tensor(new View(strides)), /strides.*row-major/);
  refuses('SHAPE', () => tensor({ data: new Uint8Array(6), shape: [2, 3], strides: [2, 1] }), /row-major/);
  for (const strides of [
    [2, 1],
    [16, 8],
  ])
    assert.deepEqual(tensor(new View(strides)).shape, [3, 2]);
});

test("a strided view's offset is never a quantization offset", () => {
  const view = { data: Int8Array.of(1, 2), shape: [2], stride: [1], offset: 0 };
  assert.deepEqual(dequantize(view, { scale: 2 }).data, Float32Array.of(2, 4));
  assert.deepEqual(dequantize({ ...view, offset: 0n }, { scale: 2 }).data, Float32Array.of(2, 4));
  assert.equal('offset' in tensor({ ...view, scale: 2 }), false);
  refuses('SHAPE', () => dequantize({ ...view, offset: 1, scale: 2 }), /view at offset 1/);
  refuses('SHAPE', () => dequantize({ ...view, offset: 1 }, { scale: 2 }), /view at offset 1/);
});

test('objects that only look like tensors get a message that says what to do', () => {
  refuses('ARGUMENT', () => tensor({ shape: [1], dtype: 'float32', data() {} }), /TensorFlow\.js.*await t\.data\(\)/);
  refuses(
    'ARGUMENT',
    () => toArray({ shape: [1, 1], values: [1], rowPointers: [0, 1], columnIndices: [0] }),
    /fromCsr/,
  );
});

test('results are plain objects that survive structuredClone', () => {
  for (const result of [pack([[1]], 'int3', { rowAlignment: 4 }), quantize([1, 2], 'uint4'), sparsify([0, 1])])
    assert.deepEqual(structuredClone(result), result);
});

test('tensor leaves out the spare bits of a packed parameter that has no shape', () => {
  const nibbles = (...bytes) => ({ data: Uint8Array.from(bytes), dtype: 'uint4' });
  const codes = { data: Uint8Array.of(5, 6, 7), shape: [3] };
  for (const [parameters, expected] of [
    [{ scale: [1, 2, 4], zeroPoint: nibbles(0x21, 0x04) }, [4, 8, 12]],
    [{ scale: 2, zeroPoint: nibbles(0x03) }, [4, 6, 8]],
    [{ scale: nibbles(0x21, 0x03), offset: nibbles(0x01), axis: 0 }, [6, 13, 22]],
  ]) {
    assert.deepEqual([...dequantize(tensor({ ...codes, ...parameters })).data], expected);
  }
});
