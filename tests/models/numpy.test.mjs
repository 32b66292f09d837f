import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openModel } from 'tensorbits/models';
import { assertRefused, assertValues, countingSource, floatsOf, openTensor, sequence } from './helpers.mjs';
import { bytesOf, concat } from './writers/bytes.mjs';
import { float32s, writeNpy, writeNpz, writeZip, zipPieces } from './writers/numpy.mjs';

const open = (array) => openTensor(writeNpy(array), '');
const W = float32s([1, 2, 3, 4, 5, 6], [3, 2]);

const TYPES = [
  ['b1', 'bool', Uint8Array.of(1, 0, 1)],
  ['i1', 'int8', Int8Array.of(-128, 0, 127)],
  ['u1', 'uint8', Uint8Array.of(255, 0, 1)],
  ['i2', 'int16', Int16Array.of(-300, 0, 1)],
  ['u2', 'uint16', Uint16Array.of(65000, 0, 1)],
  ['i4', 'int32', Int32Array.of(-70000, 0, 1)],
  ['u4', 'uint32', Uint32Array.of(4e9, 0, 1)],
  ['i8', 'int64', BigInt64Array.of(1n - 2n ** 63n, 0n, 1n)],
  ['u8', 'uint64', BigUint64Array.of(2n ** 64n - 2n, 0n, 1n)],
  ['f2', 'float16', Uint16Array.of(0x3c00, 0xc000, 1), [1, -2, 2 ** -24]],
  ['f4', 'float32', Float32Array.of(0.1, -2, 3)],
  ['f8', 'float64', Float64Array.of(0.1, -2, 3)],
];
for (const [code, dtype, data, values = Array.from(data, Number)] of TYPES) {
  test(`reads ${dtype} in both byte orders`, async () => {
    const swapped = concat(sequence(3, (i) => bytesOf(data.slice(i, i + 1)).reverse()));
    for (const [order, bytes] of Object.entries({ '<': bytesOf(data), '>': swapped })) {
      const tensor = await open({ descr: order + code, shape: [3], data: bytes });
      assert.deepEqual(tensor.stored, { dtype, shape: [3] });
      await assertValues(tensor, values);
      assert.deepEqual(await tensor.read(), { data, dtype, shape: [3] });
      assert.deepEqual(await tensor.readBytes(), bytes);
    }
  });
}

test('reads every version, and headers as other writers and Python 2 spell them', async () => {
  for (const version of [1, 2, 3]) await assertValues(await open({ ...W, version }), [...W.data]);
  for (const dictionary of [
    "{'descr': u'<f4', 'fortran_order': False, 'shape': (3L, 2L), }",
    '{"shape":(3,2,),"fortran_order":False,"descr":"=f4"}',
    `{ 'descr' : 'f4',${' '.repeat(70000)}'fortran_order' : False,\n'shape' : ( 3 , 2 ) }`,
  ]) {
    const tensor = await open({ ...W, dictionary, version: 2 });
    assert.deepEqual(await tensor.readFloat32(), { data: W.data, dtype: 'float32', shape: [3, 2] });
  }
  await assertValues(await open(float32s([7], [])), [7]);
  await assertValues(await open({ shape: [2, 0], fortran: true }), []);
});

test('Fortran order changes the bytes, and not the shape', async () => {
  const data = Buffer.from(Int16Array.from(sequence(24)).buffer).swap16();
  const tensor = await open({ descr: '>i2', shape: [4, 3, 2], fortran: true, data });
  const expected = sequence(24, (i) => Math.floor(i / 6) + 4 * (Math.floor(i / 2) % 3) + 12 * (i % 2));
  await assertValues(tensor, expected);
  assert.deepEqual([...(await tensor.read()).data], expected);
  assert.deepEqual(await floatsOf(tensor, { indices: [3, 0] }), [...expected.slice(18), ...expected.slice(0, 6)]);
  await assertRefused(tensor.readBytes({ rows: [0, 1] }), /rows/, 'ARGUMENT');
});

for (const [rows, columns] of [
  [2100, 1100],
  [3, 700000],
]) {
  test(`reads a Fortran array of ${rows} x ${columns} whole and by rows`, async () => {
    const data = new Float32Array(rows * columns).map((_, i) => i);
    const source = countingSource(writeNpy({ shape: [rows, columns], fortran: true, data }));
    const tensor = await openTensor(source, '');
    const expected = data.map((_, i) => Math.floor(i / columns) + rows * (i % columns));
    assert.deepEqual((await tensor.readFloat32()).data, expected);
    source.bytesRead = 0;
    assert.deepEqual((await tensor.readFloat32({ rows: [1, 2] })).data, expected.slice(columns, 2 * columns));
    assert.ok(source.bytesRead <= source.size);
  });
}

test('refuses a damaged header, and lists an array of a type that it refuses', async () => {
  await assertRefused(open({ ...W, version: 4 }), /version 4\.0/);
  await assertRefused(open({ ...W, shape: [-3, -2] }), /negative/);
  await assertRefused(open({ ...W, shape: [4, 2] }), /truncated/);
  await assertRefused(open({ ...W, shape: [1e7, 1e7] }), /limit/, 'LIMIT');
  await assertRefused(open({ dictionary: "{'descr': '<f4', 'shape': ()}" }), /fortran_order/);
  await assertRefused(open({ dictionary: "{'descr': __import__('os'), 'shape': ()}" }), /descr/);
  await assertRefused((await open({ descr: '|O', shape: [1], data: '\x80\x04N.' })).read(), /pickled/);
  await assertRefused((await open({ ...W, descr: '<c8', shape: [3] })).readFloat32(), /"c8", is not supported/);
});

for (const options of [{}, { deflate: true }, { zip64: true, comment: 'a comment' }, { zip64: true, deflate: true }]) {
  test(`an npz with ${JSON.stringify(options)} lists every array by key, and refuses what is not numbers`, async () => {
    const arrays = {
      'enc/é.npy': W,
      text: { descr: '<U1', shape: [], data: 'a\0\0\0' },
      record: { descr: "[('shape', '<f4')]", shape: [6], data: W.data },
      pickle: { descr: '|O', shape: [], data: '\x80\x04N.' },
      columns: { ...W, fortran: true },
      format: { descr: '|S3', shape: [], data: 'png' },
    };
    const model = await openModel(writeNpz(arrays, options));
    assert.equal(model.format, 'npz');
    assert.deepEqual(
      model.tensors.map((tensor) => tensor.name),
      Object.keys(arrays),
    );
    await assertValues(model.tensors[0], [1, 2, 3, 4, 5, 6]);
    await assertRefused(model.get('text').readFloat32(), /holds text/);
    assert.deepEqual([...(await model.get('text').readBytes())], [97, 0, 0, 0]);
    await assertRefused(model.get('record').readFloat32(), /"record", is not supported/);
    await assertRefused(model.get('pickle').readFloat32(), /pickled/);
    await assertValues(model.get('columns'), [1, 4, 2, 5, 3, 6]);
  });
}

test('an empty npz has no tensors, and another archive is named', async () => {
  assert.deepEqual((await openModel(writeNpz({}))).tensors, []);
  await assertRefused(openModel(writeZip([{ name: 'config.json', bytes: bytesOf('x') }])), /zip archive.*keras/);
});

test('reads an npz of 6 GiB by its directory', async () => {
  const large = { name: 'large.npy', bytes: writeNpy({ shape: [3 * 2 ** 28, 2] }), hole: 6 * 2 ** 30 };
  const [first, hole, ...rest] = zipPieces([large, { name: 'w.npy', bytes: writeNpy(W) }], { zip64: true });
  const [tail, tailStart] = [concat(rest), first.length + hole];
  const byteAt = (at) => first[at] ?? tail[at - tailStart] ?? 0;
  const read = async (offset, length) => new Uint8Array(length).map((_, i) => byteAt(offset + i));
  const { tensors } = await openModel({ size: tailStart + tail.length, read });
  assert.equal(tensors[0].byteLength, hole);
  assert.deepEqual(await floatsOf(tensors[0], { rows: [3 * 2 ** 28 - 1, 3 * 2 ** 28] }), [0, 0]);
  await assertValues(tensors[1], [...W.data]);
});

test('a large deflated member is inflated as far as it is read, and once for a whole read', async () => {
  // It deflates to far more than a platform's stream reads ahead.
  const data = new Int32Array(5 * 2 ** 20).map((_, i) => i >> 2);
  const source = countingSource(
    writeNpz({ w: { descr: '<i4', shape: [data.length / 64, 64], data } }, { deflate: true }),
  );
  const tensor = await openTensor(source);
  source.bytesRead = 0;
  assert.deepEqual(
    await floatsOf(tensor, { rows: [2, 3] }),
    sequence(64, (i) => 32 + (i >> 2)),
  );
  assert.ok(source.bytesRead < source.size / 4, `${source.bytesRead} of ${source.size} bytes`);
  source.bytesRead = 0;
  const wholes = await Promise.all([tensor.readFloat32(), tensor.readFloat32()]);
  assert.ok(source.bytesRead <= 2 * source.size, `${source.bytesRead} of ${source.size} bytes`);
  for (const whole of wholes) assert.deepEqual(whole.data, new Float32Array(data));
  const picked = await floatsOf(tensor, { indices: [80000, 5, 40000] });
  assert.deepEqual([picked[0], picked[64], picked[128]], [80000 * 16, 5 * 16, 40000 * 16]);
});

test('a deflated member is held to its stated size and its CRC', async () => {
  const honest = writeNpy({ shape: [1000], data: new Float32Array(1000) });
  const read = async (bytes, stated) =>
    (await openTensor(writeZip([{ name: 'w.npy', bytes, deflate: true, stated }]))).readFloat32();
  const bomb = concat([honest, new Uint8Array(2 ** 24)]);
  await assertRefused(read(bomb, { size: honest.length }), /inflates to more than its stated size/);
  await assertRefused(read(bomb), /16781216 bytes are stored; expected 4000/);
  await assertRefused(read(honest.subarray(0, 1000), { size: honest.length }), /damaged/);
  await assertRefused(read(honest, { size: 2 ** 31 }), /can inflate to/);
  await assertRefused(read(honest, { crc: 1 }), /cannot be inflated/);
  await assertRefused(read(honest, { flags: 1 }), /encrypted/);
  await assertRefused(read(honest, { method: 12 }), /compression method 12/);
  await assertRefused(read(honest, { compressedSize: 1000 }), /smaller than its members/);
});

test('a failed read of a deflated member leaves it readable', async () => {
  const bytes = writeNpz({ w: W }, { deflate: true });
  let isDown = false;
  const read = async (offset, length) => (isDown ? assert.fail('down') : bytes.subarray(offset, offset + length));
  const tensor = await openTensor({ size: bytes.length, read });
  isDown = true;
  await assertRefused(tensor.readFloat32(), /failed: down/, 'IO');
  isDown = false;
  await assertValues(tensor, [...W.data]);
});

test('a file cut at any byte is refused', async () => {
  for (const bytes of [writeNpy(W), writeNpz({ w: W }), writeNpz({ w: W }, { deflate: true, zip64: true })]) {
    for (let length = 0; length < bytes.length; length++)
      await assertRefused(openModel(bytes.subarray(0, length)), /./);
  }
});

test("a stored member's CRC is checked by a read of all of it, in one piece or in many", async () => {
  const shape = [512, 1024];
  for (const array of [{ data: new Float32Array(2 ** 19) }, { descr: '<f2', data: new Uint16Array(2 ** 19) }]) {
    const bytes = writeNpz({ w: { ...array, shape } });
    await (await openTensor(bytes)).readFloat32();
    bytes[100_000] ^= 1;
    for (const method of ['readFloat32', 'read', 'readBytes']) {
      const tensor = await openTensor(bytes);
      assert.deepEqual(await floatsOf(tensor, { rows: [0, 1] }), Array(1024).fill(0));
      await assertRefused(tensor[method](), /"w.npy" does not match its CRC/);
    }
  }
});

test('scattered rows of a Fortran array take a few passes, not one each', async () => {
  const data = Float32Array.from(sequence(2048 * 1024));
  const source = countingSource(writeNpy({ shape: [2048, 1024], fortran: true, data }));
  const tensor = await openTensor(source, '');
  const indices = sequence(50, (i) => (i * 811) % 2048);
  const expected = Float32Array.from(indices.flatMap((row) => sequence(1024, (column) => column * 2048 + row)));
  for (const method of ['readFloat32', 'read']) {
    source.bytesRead = 0;
    assert.deepEqual((await tensor[method]({ indices })).data, expected);
    assert.ok(source.bytesRead <= 4 * source.size, `${method} read ${source.bytesRead} bytes`);
  }
});

test("an archive's weight is refused as numbers beside its layer's scales, and other arrays are not", async () => {
  const codes = (descr, Type) => ({ descr, shape: [2, 1], data: Type.of(7, 9) });
  const scales = float32s([2, 3], [2, 1]);
  const bytes = writeNpz({
    'mlx.weight': codes('<u4', Uint32Array),
    'mlx.scales': scales,
    'x.weight': codes('|i1', Int8Array),
    'x.weight_scale': scales,
    'x.pixels': codes('|u1', Uint8Array),
    'y.weight': codes('|i1', Int8Array),
    weights: codes('|i1', Int8Array),
    scale: scales,
  });
  for (const name of ['mlx.weight', 'x.weight']) {
    const tensor = await openTensor(bytes, name);
    assert.match(tensor.encoding, /not decoded/);
    await assertRefused(tensor.readFloat32(), /no rule uses .*scale/);
    assert.deepEqual([...(await tensor.read()).data], [7, 9]);
  }
  for (const name of ['x.pixels', 'y.weight', 'weights']) await assertValues(await openTensor(bytes, name), [7, 9]);
});

test('arrays that were saved one after another are all listed', async () => {
  const { tensors } = await openModel(concat([writeNpy(W), writeNpy(float32s([7])), 'anything else']));
  assert.deepEqual(await Promise.all(tensors.map((tensor) => floatsOf(tensor))), [[...W.data], [7]]);
});

test('a Fortran array of several bands is read whole and in pieces, and its CRC is checked', async () => {
  for (const [height, width] of [
    [2500, 2800],
    [2, 3_500_000],
    [3_500_000, 2],
  ]) {
    const data = new Float32Array(height * width).map((_, i) => i);
    const expected = data.map((_, i) => (i % width) * height + Math.floor(i / width));
    const tensor = await openTensor(writeNpy({ shape: [height, width], fortran: true, data }), '');
    assert.ok(Buffer.from((await tensor.readFloat32()).data.buffer).equals(bytesOf(expected)));
    let at = 0;
    for await (const piece of tensor.pieces()) {
      assert.ok(Buffer.from(bytesOf(piece)).equals(bytesOf(expected.subarray(at, at + piece.length))));
      at += piece.length;
    }
    assert.equal(at, expected.length);
  }
  const damaged = writeNpz({ w: { shape: [2048, 1024], fortran: true, data: new Float32Array(2 ** 21) } });
  damaged[100_000] ^= 1;
  const pieces = (await openTensor(damaged)).pieces();
  await assert.rejects(async () => {
    for await (const _ of pieces);
  }, /does not match its CRC/);
});
