import assert from 'node:assert/strict';
import { test } from 'node:test';
import { densify } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { assertRefused, assertValues, countingSource, floatsOf, openTensor, SAMPLE, sequence } from './helpers.mjs';
import { packLowFirst } from './writers/bytes.mjs';
import { writeFlatBuffer } from './writers/flatbuffer.mjs';
import { TFLITE, writeTflite } from './writers/tflite.mjs';

const open = (tensor, others = [], options = undefined) =>
  openTensor(writeTflite([[{ name: 'w', ...tensor }, ...others]], options));
const floats = (name, values) => ({
  name,
  type: TFLITE.float32,
  shape: [values.length],
  data: Float32Array.from(values),
});
const csr = (segments, indices, Type = Int32Array) => ({ segments: Type.from(segments), indices: Type.from(indices) });
const INT8 = { type: TFLITE.int8, shape: [2, 2], data: Int8Array.of(1, 2, 3, 4) };

for (const dataAfter of [false, true]) {
  test(`lists the tensors with bytes of every subgraph, with data ${dataAfter ? 'after' : 'in'} the FlatBuffer`, async () => {
    const activation = { name: 'x', type: TFLITE.float32, shape: [4] };
    const subgraphs = [[floats('a', [1, 2]), activation, floats(undefined, [3])], [floats('a', [4])]];
    const model = await openModel(writeTflite(subgraphs, { dataAfter, metadata: { min_runtime_version: '2.3\0\0' } }));
    assert.equal(model.format, 'tflite');
    assert.deepEqual(model.metadata, { version: 3, description: 'tests', min_runtime_version: '2.3' });
    const found = await Promise.all(model.tensors.map(async (each) => [each.name, ...(await floatsOf(each))]));
    assert.deepEqual(found.flat(), ['a', 1, 2, '', 3, 'a', 4]);
  });
}

test('applies scales and zero points along either axis', async () => {
  const quantization = { scale: [0.5, 10], zeroPoint: [1, -1] };
  await assertValues(await open({ ...INT8, quantization }), [0, 0.5, 40, 50]);
  await assertValues(await open({ ...INT8, quantization: { ...quantization, axis: 1 } }), [0, 30, 1, 50]);
});

test("scales a bias along its only axis, whatever the weights' axis was", async () => {
  const quantization = { scale: [2, 3], zeroPoint: [0, 0], axis: 3 };
  await assertValues(await open({ type: TFLITE.int32, shape: [2], data: Int32Array.of(5, 7), quantization }), [10, 21]);
  const data = BigInt64Array.of(-5n, 2n ** 40n);
  await assertValues(await open({ type: TFLITE.int64, shape: [2], data, quantization }), [-10, 3 * 2 ** 40]);
});

test('ignores a scale left on a float tensor', async () => {
  await assertValues(await open({ ...floats('w', [1, 2]), quantization: { scale: [5] } }), [1, 2]);
});

for (const bits of [2, 4]) {
  test(`reads int${bits} rows that start within a byte`, async () => {
    const codes = sequence(15, (i) => (i % 2 ** bits) - 2 ** (bits - 1));
    const stored = { type: TFLITE[`int${bits}`], shape: [5, 3], data: packLowFirst(codes, bits) };
    const tensor = await open({ ...stored, quantization: { scale: [1, 2, 3, 4, 5] } });
    await assertValues(
      tensor,
      sequence(15, (i) => codes[i] * (1 + Math.floor(i / 3))),
    );
    for (const row of [0, 1, 2]) {
      const { data } = await tensor.read({ rows: [row, row + 1] });
      assert.deepEqual(data, packLowFirst(codes.slice(3 * row, 3 * row + 3), bits));
    }
  });
}

test('takes blockwise scales and zero points from other tensors', async () => {
  const stored = { type: TFLITE.int8, shape: [2, 4], data: new Int8Array(8).fill(3) };
  const others = [floats('scales', [1, 2, 3, 4]), { ...INT8, name: 'zeros' }];
  const blockwise = (details) => open({ ...stored, quantization: { blockwise: { scales: 1, ...details } } }, others);
  await assertValues(await blockwise({ blockSize: 2 }), [3, 3, 6, 6, 9, 9, 12, 12]);
  await assertValues(await blockwise({ blockSize: 2, zeroPoints: 2 }), [2, 2, 2, 2, 0, 0, -4, -4]);
  await assertValues(await blockwise({ blockSize: 2, blockShape: [2, 1] }), [3, 6, 9, 12, 3, 6, 9, 12]);
});

for (const Type of [Int32Array, Uint16Array, Uint8Array]) {
  test(`densifies with indices in ${Type.name}`, async () => {
    const sparsity = { levels: [3, csr([0, 2, 2, 3], [0, 2, 1], Type)] };
    const tensor = await open({ ...floats('w', [6, 7, 8]), shape: [3, 3], sparsity });
    const dense = [6, 0, 7, 0, 0, 0, 0, 8, 0];
    await assertValues(tensor, dense);
    assert.deepEqual([...densify(await tensor.readSparse()).data], dense);
    assert.equal(tensor.byteLength, 12 + 7 * Type.BYTES_PER_ELEMENT);
  });
}

test('densifies blocks, columns and a compressed first level', async () => {
  const blocks = { levels: [2, csr([0, 1, 2], [1, 0]), 2, 2], blockMap: [0, 1] };
  const blocked = await open({ ...floats('w', [1, 2, 3, 4, 5, 6, 7, 8]), shape: [4, 4], sparsity: blocks });
  assert.equal(blocked.encoding, 'float32, sparse 2x2');
  await assertValues(blocked, [0, 0, 1, 2, 0, 0, 3, 4, 5, 6, 0, 0, 7, 8, 0, 0]);
  const sparse = (sparsity) => open({ ...floats('w', [1, 2]), shape: [3, 2], sparsity });
  await assertValues(await sparse({ levels: [2, csr([0, 1, 2], [2, 0])], traversalOrder: [1, 0] }), [0, 2, 0, 0, 1, 0]);
  await assertValues(await sparse({ levels: [csr([0, 1], [1]), 2] }), [0, 0, 1, 2, 0, 0]);
});

test('lists a sparse tensor with no values', async () => {
  await assertValues(await open({ shape: [2, 2], sparsity: { levels: [2, csr([0, 0, 0], [])] } }), [0, 0, 0, 0]);
});

test('absent elements dequantize to 0 under any zero points', async () => {
  const sparsity = { levels: [2, csr([0, 1, 2], [0, 1])] };
  const scaled = (quantization) => open({ ...INT8, data: Int8Array.of(10, 20), sparsity, quantization });
  const single = await scaled({ scale: [2], zeroPoint: [5] });
  await assertValues(single, [10, 0, 0, 30]);
  assert.deepEqual(densify(await single.readSparse()).data, Int8Array.of(10, 5, 5, 20));
  const perRow = await scaled({ scale: [2, 3], zeroPoint: [5, -7] });
  await assertValues(perRow, [10, 0, 0, 81]);
  assert.deepEqual((await perRow.read()).data, Int8Array.of(10, 5, -7, 20));
});

test('absent elements are 0 even under a zero point that is no code of the dtype', async () => {
  const sparsity = { levels: [2, csr([0, 1, 2], [0, 1])] };
  const quantization = { scale: [1, 1], zeroPoint: [256, 0] };
  const tensor = await open({ ...INT8, data: Int8Array.of(10, 20), sparsity, quantization });
  await assertValues(tensor, [-246, 0, 0, 20]);
  assert.deepEqual((await tensor.read()).data, Float32Array.of(-246, 0, 0, 20));
});

test('rows cut from columns keep absent elements at 0 under one zero point', async () => {
  const sparsity = { levels: [2, csr([0, 1, 2], [0, 1])], traversalOrder: [1, 0] };
  const tensor = await open({
    ...INT8,
    data: Int8Array.of(10, 20),
    sparsity,
    quantization: { scale: [2], zeroPoint: [5] },
  });
  await assertValues(tensor, [10, 0, 0, 30]);
  assert.deepEqual(await floatsOf(tensor, { indices: [1, 0] }), [0, 30, 10, 0]);
});

test('reads only the segments, indices and values of the rows asked for', async () => {
  const sparsity = { levels: [1000, csr(sequence(1001), sequence(1000))] };
  const source = countingSource(writeTflite([[{ ...floats('w', sequence(1000)), shape: [1000, 1000], sparsity }]]));
  const tensor = await openTensor(source);
  source.bytesRead = 0;
  assert.equal((await floatsOf(tensor, { rows: [700, 701] }))[700], 700);
  assert.equal(source.bytesRead, 2 * 4 + 4 + 4);
});

const UNREADABLE = [
  [/custom quantization/, { quantization: { scale: [1], detailsType: 1 } }],
  [/multi-axis quantization/, { quantization: { detailsType: 3 } }],
  [/scale has the shape \[3\]; expected \[2\]/, { quantization: { scale: [1, 2, 3] } }],
  [/scales are for axis 2/, { quantization: { scale: [1, 2], axis: 2 } }],
  [/scales is itself quantized/, { quantization: { blockwise: { scales: 0, blockSize: 1 } } }],
  [/scales has the index 9/, { quantization: { blockwise: { scales: 9, blockSize: 1 } } }],
  [/string, is not supported/, { type: TFLITE.string }],
  [/TFLite type 99/, { type: 99 }],
  [/4 bytes are stored; expected 1000000000/, { shape: [1000, 1000, 1000] }],
  [/has 2 segments; expected 3/, { sparsity: { levels: [2, csr([0, 4], [0, 1, 0, 1])] } }],
  [/levels\[1\]/, { sparsity: { levels: [2, csr([0, 2, 4], [0, 1, 0, 2])] } }],
];
for (const [message, change] of UNREADABLE) {
  test(`lists a tensor that it refuses with ${message}`, async () => {
    const tensor = await open({ ...INT8, ...change });
    await assertRefused(tensor.readFloat32(), message);
    assert.deepEqual(await tensor.readBytes(), Uint8Array.of(1, 2, 3, 4));
  });
}

const [CONV_2D, DEQUANTIZE, EMBEDDING_LOOKUP, FULLY_CONNECTED, CUSTOM, GATHER] = [3, 6, 7, 9, 32, 36];
const UINT8 = { type: TFLITE.uint8, shape: [2, 1], data: Uint8Array.of(255, 1) };
const SYMMETRIC = { ...UINT8, quantization: { scale: [1], zeroPoint: [0] } };
// Tensor 0 is the weight, and the others are activations.
const [FLOATS, BYTES, IDS, SCALES] = [1, 2, 3, 4];
const usedBy = (weight, ...operators) =>
  open(weight, [{ type: TFLITE.float32 }, { type: TFLITE.uint8 }, { type: TFLITE.int32 }, floats('scales', [2])], {
    operators,
  });

test('UINT8 weights of a hybrid operator hold int8', async () => {
  for (const operator of [
    { code: FULLY_CONNECTED, inputs: [FLOATS, 0, -1] },
    { code: CONV_2D, inputs: [FLOATS, 0] },
    { code: EMBEDDING_LOOKUP, inputs: [IDS, 0], outputs: [FLOATS] },
  ]) {
    const tensor = await usedBy(SYMMETRIC, operator);
    await assertValues(tensor, [-1, 1]);
    assert.deepEqual([(await tensor.read()).dtype, tensor.stored.dtype], ['int8', 'uint8']);
  }
});

test('other UINT8 weights stay unsigned', async () => {
  await assertValues(await usedBy(SYMMETRIC, { code: FULLY_CONNECTED, inputs: [BYTES, 0] }), [255, 1]);
  await assertValues(await usedBy(SYMMETRIC, { code: DEQUANTIZE, inputs: [0] }), [255, 1]);
  await assertValues(await usedBy(SYMMETRIC, { code: EMBEDDING_LOOKUP, inputs: [IDS, 0], outputs: [BYTES] }), [255, 1]);
  await assertValues(await usedBy(UINT8, { code: GATHER, inputs: [0, IDS] }), [255, 1]);
  await assertValues(await usedBy(UINT8, { code: CUSTOM, inputs: [FLOATS, 0] }), [255, 1]);
  const asymmetric = { ...UINT8, quantization: { scale: [1], zeroPoint: [128] } };
  await assertValues(await usedBy(asymmetric, { code: FULLY_CONNECTED, inputs: [FLOATS, 0] }), [127, -127]);
});

const HYBRID = { code: FULLY_CONNECTED, inputs: [FLOATS, 0] };
const SIGNS = [
  [/makes floats of it, but it has no scale/, INT8, HYBRID],
  [/makes floats of it, but it has no scale/, UINT8, { code: DEQUANTIZE, inputs: [0] }],
  [/custom operator/, INT8, { code: CUSTOM, inputs: [FLOATS, 0, SCALES] }],
  [/zero point but no scale/, { ...INT8, quantization: { zeroPoint: [3] } }],
  [/shuffled/, SYMMETRIC, { code: FULLY_CONNECTED, inputs: [BYTES, 0], options: { 1: 1 } }],
  [/signed and another as unsigned/, SYMMETRIC, HYBRID, { code: DEQUANTIZE, inputs: [0] }],
];
for (const [sign, weight, ...operators] of SIGNS) {
  test(`gives only the codes of a tensor with ${sign}`, async () => {
    const tensor = await usedBy(weight, ...operators);
    await assertRefused(tensor.readFloat32(), sign);
    assert.match(tensor.encoding, sign);
    assert.deepEqual((await tensor.read()).data, weight.data);
  });
}

test('refuses only the tensors that TFLite Micro has compressed', async () => {
  const metadata = { COMPRESSION_METADATA: writeFlatBuffer({ 1: [{ 0: [{ 0: 1 }] }] }) };
  const { tensors } = await openModel(writeTflite([[INT8, INT8]], { metadata }));
  await assertValues(tensors[0], [1, 2, 3, 4]);
  await assertRefused(tensors[1].readFloat32(), /compression/);
});

test('does not make gigabytes from a few sparse bytes, but reads rows of them', async () => {
  const sparsity = { levels: [4, csr([0, 1, 1, 1, 1], [0])] };
  const tensor = await open({ ...floats('w', [1]), shape: [4, 2 ** 23], sparsity });
  await assertRefused(tensor.readFloat32(), /from 28 sparse bytes/, 'LIMIT');
  assert.equal((await tensor.readFloat32({ rows: [0, 1] })).data[0], 1);
});

test('bounds what shared tables unfold to', async () => {
  const tensor = { 0: Int32Array.of(1), 2: 1, 3: 'n'.repeat(20_000) };
  const model = { 2: Array(2000).fill({ 0: Array(2000).fill(tensor) }), 4: [{}, { 0: new Uint8Array(4) }] };
  await assertRefused(openModel(writeFlatBuffer(model, 'TFL3')), /unfolds/, 'LIMIT');
});

test('the sample model has 46 sparse float16 tensors, with 70% zeros', async () => {
  const sparse = (await openModelFile(SAMPLE)).tensors.filter(({ encoding }) => encoding === 'float16, sparse');
  assert.equal(sparse.length, 46);
  const values = (await Promise.all(sparse.map((tensor) => floatsOf(tensor)))).flat();
  assert.equal((values.filter((value) => value === 0).length / values.length).toFixed(2), '0.70');
});
