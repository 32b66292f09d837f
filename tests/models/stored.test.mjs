// A model's tensor in its own form, and in pieces.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cast, densify, fromCoo, pack, quantize, quantizeGgml, sparsify, tensor, toCoo } from 'tensorbits';
import { openModel, writeModel } from 'tensorbits/models';
import { assertRefused, assertValues, countingSource, floatsOf, numbersOf, openTensor, sequence } from './helpers.mjs';
import { configWith, openWeight } from './schemes/checks.mjs';
import * as encode from './schemes/encoders.mjs';
import { writeSafetensors } from './writers/safetensors.mjs';

const bytesOf = async (tensors, format = 'safetensors') =>
  new Uint8Array(await new Response(writeModel(format, tensors)).arrayBuffer());
const saved = async (w, format) => openTensor(await bytesOf({ w }, format));

function versionOf(bytes) {
  const header = Buffer.from(bytes.subarray(8, 8 + Number(Buffer.from(bytes).readBigUInt64LE())));
  return JSON.parse(JSON.parse(header).__metadata__.tensorbits).version;
}

async function joinedPieces(weight) {
  const all = new Float32Array(weight.shape.reduce((count, size) => count * size, 1));
  let at = 0;
  for await (const piece of weight.pieces()) {
    assert.ok(piece instanceof Float32Array && piece.length > 0 && piece.byteLength <= 2 ** 22);
    all.set(piece, at);
    at += piece.length;
  }
  assert.equal(at, all.length);
  return all;
}

/** Every way to read it, against numbers that were worked out apart. */
async function assertEveryRead(weight, values) {
  await assertValues(weight, values);
  const [height] = weight.shape;
  const width = values.length / height;
  const rowsAt = (rows) => rows.flatMap((row) => values.slice(row * width, (row + 1) * width));
  const picks = [height - 1, 0, 1, 1];
  for (const [options, rows] of [
    [{}, sequence(height)],
    [{ rows: [1, height] }, sequence(height).slice(1)],
    [{ indices: picks }, picks],
    [{ indices: [] }, []],
  ]) {
    for (const method of ['readStored', 'read', 'readFloat32'])
      assert.deepEqual(numbersOf(await weight[method](options)), rowsAt(rows), `${method}(${JSON.stringify(options)})`);
  }
  assert.deepEqual(
    Array.from(await joinedPieces(weight), (x) => x + 0),
    values,
  );
}

test('readStored gives rows of GGML blocks byte for byte', async () => {
  const blocks = quantizeGgml({ data: Float32Array.from(sequence(6 * 256, Math.sin)), shape: [6, 256] }, 'Q4_K');
  const rowOf = (row) => [...blocks.data.subarray(144 * row, 144 * (row + 1))];
  for (const format of ['gguf', 'safetensors']) {
    const weight = await saved(blocks, format);
    assert.deepEqual(await weight.readStored(), blocks);
    const data = Uint8Array.from([5, 0, 5].flatMap(rowOf));
    assert.deepEqual(await weight.readStored({ indices: [5, 0, -1] }), { ggmlType: 'Q4_K', shape: [3, 256], data });
    assert.deepEqual([...(await weight.readStored({ rows: [2, 3] })).data], rowOf(2));
  }
  const vector = await saved({ ...blocks, shape: [6 * 256] }, 'gguf');
  assert.deepEqual([...(await vector.readStored({ rows: [256, 512] })).data], rowOf(1));
  await assertRefused(vector.readStored({ rows: [1, 3] }), /cuts the blocks.*readFloat32/, 'ARGUMENT');
});

test('readStored gives FNUZ as itself, and is refused where readFloat32 is', async () => {
  const fnuz = await openTensor(writeSafetensors([encode.entry('w', 'F8_E4M3FNUZ', [2], [0x40, 0x48])]));
  assert.deepEqual(await fnuz.readStored(), { data: Uint8Array.of(0x40, 0x48), dtype: 'float8e4m3fnuz', shape: [2] });
  assert.equal((await fnuz.read()).dtype, 'float16');

  const stray = await openWeight({
    tensors: [encode.entry('x.weight', 'I8', [1, 1], [1]), encode.entry('x.zp', 'F32', [], [1])],
  });
  await assertRefused(stray.readStored(), /x\.zp/);
  await assert.rejects(stray.pieces().next(), { code: 'FORMAT', message: /x\.zp/ });
});

test('act-order codes come with a group index of their own, and are saved with it as version 2', async () => {
  const encoded = encode.gptq({ shape: [8, 64], index: 'shuffled' });
  const weight = await openWeight(encoded, configWith({ quant_method: 'gptq', bits: 4 }));
  const codes = await weight.readStored();
  assert.deepEqual([codes.dtype, codes.groupIndex.data], ['uint4', encoded.tensors[3].data]);
  assert.equal(weight.parameterByteLength, 2 * 4 + 2 * 8 * 2 + 64 * 4);
  const bytes = await bytesOf({ w: codes });
  codes.groupIndex.data.fill(0);
  const values = encoded.values.map((value) => Math.fround(value) + 0);
  assert.deepEqual(await floatsOf(weight), values);
  assert.equal(versionOf(bytes), 2);
  await assertEveryRead(await openTensor(bytes), values);
  await assertEveryRead(await saved(await openTensor(bytes)), values);

  const byRow = {
    data: Int8Array.of(1, 2, 3, 4, 5, 6),
    shape: [3, 2],
    scale: [
      [1, 2],
      [10, 20],
    ],
    groupIndex: [1, 0, 1],
    axis: 0,
  };
  await assertEveryRead(await saved(byRow), [10, 40, 3, 8, 50, 120]);
});

const CODES = { data: Int8Array.of(6, 0, -4, 2, 0, 0, 0, 0, 5, 0, 0, 7), shape: [3, 4] };
for (const [layout, options] of Object.entries({ CSR: {}, CSC: { traversalOrder: [1, 0] } })) {
  const sparse = sparsify(CODES, options);
  const isCsr = layout === 'CSR';
  const FORMS = {
    'one scale': [
      1,
      { ...sparse, fill: undefined, values: { ...sparse.values, scale: 2, zeroPoint: 1 } },
      [10, 0, -10, 2, 0, 0, 0, 0, 8, 0, 0, 12],
    ],
    'scales by row': [
      2,
      { ...sparse, scale: [1, 5, 10], zeroPoint: [1, 2, 3], axis: 0 },
      [5, 0, -5, 1, 0, 0, 0, 0, 20, 0, 0, 40],
    ],
    tiles: [
      2,
      {
        ...sparse,
        scale: [
          [1, 2],
          [3, 4],
        ],
        blockSize: [2, 2],
      },
      [6, 0, -8, 4, 0, 0, 0, 0, 15, 0, 0, 28],
    ],
    'an offset': [2, { ...sparse, scale: 1, offset: 0.5 }, [6.5, 0, -3.5, 2.5, 0, 0, 0, 0, 5.5, 0, 0, 7.5]],
    'one block of entries': [
      2,
      { ...sparse, values: { ...sparse.values, scale: [2], offset: [1], blockSize: 32 } },
      [13, 0, -7, 5, 0, 0, 0, 0, 11, 0, 0, 15],
    ],
    'int4 blocks of entries': [
      2,
      { ...sparse, values: { ...pack(sparse.values, 'int4'), scale: [1, 10, 100], blockSize: 2 } },
      isCsr ? [6, 0, -4, 20, 0, 0, 0, 0, 50, 0, 0, 700] : [6, 0, -40, 20, 0, 0, 0, 0, 5, 0, 0, 700],
    ],
  };
  for (const [name, [version, given, values]] of Object.entries(FORMS)) {
    test(`${layout} with ${name} is saved as version ${version}, opened and copied`, async () => {
      const bytes = await bytesOf({ w: given });
      assert.equal(versionOf(bytes), version);
      const weight = await openTensor(bytes);
      await assertEveryRead(weight, values);
      for (const read of [await weight.readSparse(), await weight.readStored()]) {
        assert.deepEqual([read.values.data, read.levels], [given.values.data, given.levels]);
        assert.deepEqual(numbersOf(read), values);
      }
      assert.deepEqual(await bytesOf({ w: weight }), bytes);
      assert.deepEqual(await floatsOf(await saved(weight, 'gguf')), values);
    });
  }
}

test("readSparse keeps a scheme's scales, and so does a copy", async () => {
  const encoded = encode.bitmask({ shape: [4, 12], twoOfFour: true, float8: true });
  const weight = await openWeight(encoded);
  const values = encoded.values.map((value) => value + 0);
  assert.deepEqual(numbersOf(densify(await weight.readSparse())), values);
  await assertEveryRead(weight, values);
  const copy = await saved(weight);
  assert.equal((await copy.readStored()).values.dtype, 'float8e4m3fn');
  await assertEveryRead(copy, values);
});

test('a sparse tensor of more than 2^40 elements opens, and only what is made dense is limited', async () => {
  const shape = [2 ** 40, 2 ** 22];
  const weight = await saved(
    fromCoo({
      shape,
      coordinates: [
        [3, 2 ** 39],
        [1, 2],
      ],
      values: Float32Array.of(5, 7),
    }),
  );
  assert.deepEqual([weight.shape, (await weight.readStored()).values.data], [shape, Float32Array.of(5, 7)]);
  assert.deepEqual(
    (await weight.readFloat32({ rows: [2 ** 39, 2 ** 39 + 1] })).data.subarray(0, 4),
    Float32Array.of(0, 0, 7, 0),
  );
  assert.deepEqual(toCoo(await weight.readStored({ indices: [2 ** 39, 3] })).values.data, Float32Array.of(7, 5));
  await assertRefused(weight.readFloat32(), /limit/, 'LIMIT');
  await assert.rejects(weight.pieces().next(), { code: 'LIMIT' });

  const wide = fromCoo({ shape: [2 ** 12, 2 ** 31], coordinates: [[3], [2 ** 30]], values: Float32Array.of(5) });
  const [matrix] = (await openModel(await bytesOf({ wide }, 'npz'))).tensors;
  assert.deepEqual([matrix.shape, (await matrix.readSparse()).values.data], [wide.shape, Float32Array.of(5)]);
});

test('a sparse axis that could not be opened again is not written', async () => {
  const vector = (size) => fromCoo({ shape: [size], coordinates: [[size - 1]], values: [5] });
  assert.deepEqual((await saved(vector(2 ** 53 - 1))).shape, [2 ** 53 - 1]);
  await assert.rejects(bytesOf({ w: vector(2 ** 53) }), { code: 'LIMIT', message: /limit for an axis.*"w"/ });
});

const LONG = 2 ** 20 + 33;
const ramp = (shape) => ({
  data: new Float32Array(shape.reduce((count, size) => count * size)).map((_, i) => (i % 251) - (i >> 18)),
  shape,
});
const LONG_ROWS = {
  plain: () => cast(ramp([2, LONG]), 'float16'),
  'blocks along a row': () => quantize(ramp([2, LONG]), 'int3', { blockSize: 48 }),
  'a scale for each row': () => quantize(ramp([2, LONG]), 'uint8', { axis: 0 }),
  'a scale for each column': () => quantize(ramp([2, LONG]), 'int8', { axis: 1 }),
  'blocks down the rows': () => quantize(ramp([3, LONG]), 'int8', { axis: 0, blockSize: 2 }),
  'tiles of experts': () => quantize(ramp([3, 1100, 1000]), 'uint4', { blockSize: [2, 128, 128] }),
};
for (const [name, make] of Object.entries(LONG_ROWS)) {
  test(`pieces of long rows, ${name}: they join to the whole`, async () => {
    const weight = await saved(make());
    assert.ok(
      Buffer.from((await joinedPieces(weight)).buffer).equals(Buffer.from((await weight.readFloat32()).data.buffer)),
    );
  });
}

test('a piece of one long quantized row reads only its own codes and scales', async () => {
  const source = countingSource(await bytesOf({ w: quantize(ramp([1, 2 ** 22]), 'int4', { blockSize: 32 }) }));
  const weight = await openTensor(source);
  source.bytesRead = 0;
  await weight.pieces().next();
  assert.equal(source.bytesRead, 2 ** 19 + 4 * 2 ** 15);
});

test('pieces cut a long sparse row, and take scalars and empty tensors', async () => {
  const entries = {
    shape: [2, 3 * LONG],
    coordinates: [
      [0, 1, 1],
      [2 ** 20, 0, 3 * LONG - 1],
    ],
    values: Int8Array.of(1, 2, 3),
  };
  const expected = new Float32Array(6 * LONG);
  [expected[2 ** 20], expected[3 * LONG], expected[6 * LONG - 1]] = [2, 20, 30];
  const floats = await joinedPieces(await saved({ ...fromCoo(entries), scale: [2, 10], axis: 0 }));
  assert.ok(Buffer.from(floats.buffer).equals(Buffer.from(expected.buffer)));
  assert.deepEqual([...(await joinedPieces(await saved(tensor(7))))], [7]);
  assert.deepEqual([...(await joinedPieces(await saved({ data: new Int8Array(), shape: [3, 0] })))], []);
});

test('pieces stop at an abort, and refuse a wrong option at once', async () => {
  const weight = await saved(ramp([2, LONG]));
  const controller = new AbortController();
  const pieces = weight.pieces({ signal: controller.signal });
  await pieces.next();
  controller.abort(new Error('enough'));
  await assert.rejects(pieces.next(), /enough/);
  assert.throws(() => weight.pieces({ rows: [0, 1] }), { code: 'ARGUMENT' });
});
