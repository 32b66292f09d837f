import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dequantize } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { assertRefused, assertValues, floatsOf, openTensor, sequence } from './helpers.mjs';
import { bytesOf, concat, packLowFirst } from './writers/bytes.mjs';
import {
  bytesField,
  floatField,
  graphProto,
  intField,
  ONNX,
  packedInts,
  sparseProto,
  tensorProto,
  writeOnnx,
} from './writers/onnx.mjs';

const open = (initializers, nodes, options) => openTensor(writeOnnx({ initializers, nodes }), 'w', options);
const floats = (name, values, shape = [values.length]) => ({
  name,
  type: ONNX.float32,
  shape,
  data: Float32Array.from(values),
});
const int8 = (name, values, shape = [values.length]) => ({
  name,
  type: ONNX.int8,
  shape,
  data: Int8Array.from(values),
});
const int64 = (values, shape) => ({ type: ONNX.int64, shape, data: BigInt64Array.from(values, BigInt) });
const dq = (inputs, attributes) => ({ op: 'DequantizeLinear', inputs, attributes });
const branch = (graph) => ({ op: 'If', attributes: { then_branch: bytesField(6, graphProto(graph)) } });
const W = int8('w', [1, 2, 3, 4], [2, 2]);

const TYPED_FIELDS = [
  ['float32', [bytesField(4, Float32Array.of(1.5, -2, 3))], [1.5, -2, 3]],
  ['float32', [floatField(4, 1.5), bytesField(4, Float32Array.of(-2, 3))], [1.5, -2, 3]],
  ['float64', [bytesField(10, Float64Array.of(0.1, 2, 3))], [0.1, 2, 3]],
  ['float16', [packedInts(5, [0x3c00, 0xc000, 1])], [1, -2, 2 ** -24]],
  ['int8', [intField(5, -128), packedInts(5, [0, 127])], [-128, 0, 127]],
  ['int32', [packedInts(5, [-(2 ** 31), 0, 300])], [-(2 ** 31), 0, 300]],
  ['int64', [packedInts(7, [-(2n ** 63n), -1, 2 ** 40])], [-(2 ** 63), -1, 2 ** 40]],
  ['uint32', [packedInts(11, [2 ** 32 - 1, 0, 1])], [2 ** 32 - 1, 0, 1]],
  ['uint64', [packedInts(11, [2n ** 64n - 1n, 0, 1])], [2 ** 64, 0, 1]],
  ['bool', [packedInts(5, [1, 0, 1])], [1, 0, 1]],
  ['int4', [packedInts(5, [0x87, 0x0f])], [7, -8, -1]],
  ['int2', [packedInts(5, [0b111001])], [1, -2, -1]],
  ['float4e2m1', [packedInts(5, [0xf1, 0x03])], [0.5, -6, 1.5]],
  ['float8e4m3fnuz', [packedInts(5, [0x7f, 0x80, 0x81])], [240, Number.NaN, -(2 ** -10)]],
  ['float8e5m2fnuz', [packedInts(5, [0x7f, 0x40, 0x01])], [57344, 1, 2 ** -17]],
];
for (const [dtype, fields, expected] of TYPED_FIELDS) {
  test(`reads ${dtype} from ${fields.length} typed fields, and from the same bytes as raw_data`, async () => {
    const described = { name: 'w', type: ONNX[dtype], shape: [3] };
    const typed = await open([{ ...described, fields }]);
    assert.equal(typed.encoding, dtype);
    await assertValues(typed, expected);
    await assertValues(await open([{ ...described, data: await typed.readBytes() }]), expected);
  });
}

test('keeps every bit of an int64', async () => {
  const tensor = await open([{ name: 'w', type: ONNX.int64, shape: [], fields: [intField(7, 2n ** 63n - 1n)] }]);
  assert.deepEqual((await tensor.read()).data, BigInt64Array.of(2n ** 63n - 1n));
});

test('lists Constant nodes of every kind, nested graphs and sparse initializers, in order', async () => {
  const constant = (output, attributes) => ({ op: 'Constant', output, attributes });
  const sparse = (name, indices) => ({ values: floats(name, [5, 6]), indices, shape: [2, 2] });
  const nodes = [
    constant('tensor', { value: bytesField(5, tensorProto(floats('inner', [1, 2]))) }),
    constant('float', { value_float: floatField(2, 0.5) }),
    constant('floats', { value_floats: concat([floatField(7, 1), floatField(7, 2)]) }),
    constant('int', { value_int: -3 }),
    constant('zero', { value_int: [] }),
    constant('ints', { value_ints: concat([packedInts(8, [-1, 300]), intField(8, 7)]) }),
    constant('sparse', { sparse_value: bytesField(22, sparseProto(sparse('', int64([1, 2], [2])))) }),
    branch({ nodes: [branch({ initializers: [floats('deep', [9], [])] })] }),
  ];
  const model = await openModel(writeOnnx({ nodes, sparse: [sparse('coordinates', int64([0, 0, 1, 1], [2, 2]))] }));
  const found = await Promise.all(model.tensors.map(async (t) => `${t.name} [${t.shape}] ${await floatsOf(t)}`));
  assert.deepEqual(found, [
    'tensor [2] 1,2',
    'float [] 0.5',
    'floats [2] 1,2',
    'int [] -3',
    'zero [] 0',
    'ints [3] -1,300,7',
    'sparse [2,2] 0,5,6,0',
    'deep [] 9',
    'coordinates [2,2] 5,0,0,6',
  ]);
  await assertValues(model.tensors.at(-1), [5, 0, 0, 6]);
});

test('gives the metadata, where __proto__ is just a key', async () => {
  const { metadata } = await openModel(writeOnnx({}, [['__proto__', 'x']]));
  assert.deepEqual(metadata, { ['__proto__']: 'x', ir_version: 10, producer_name: 'tests', opset_import: { '': 21 } });
});

test('DequantizeLinear applies one scale, or one for each slice of its axis', async () => {
  const parameters = [W, floats('one', [2]), floats('s', [1, 10]), int8('z', [1, 2])];
  await assertValues(await open(parameters, [dq(['w', 'one', ''], { axis: 5 })]), [2, 4, 6, 8]);
  await assertValues(await open(parameters, [dq(['w', 's', 'z'])]), [0, 0, 2, 20]);
  await assertValues(await open(parameters, [dq(['w', 's', 'z'], { axis: -2 })]), [0, 1, 10, 20]);
  const alias = { op: 'Identity', inputs: ['one'], output: 'same' };
  await assertValues(await open(parameters, [alias, dq(['w', 'same'])]), [2, 4, 6, 8]);
});

test('DequantizeLinear applies ragged blocks down the rows, with packed zero points', async () => {
  const [codes, scales, zeros] = [sequence(21, (i) => i % 16), sequence(9, (i) => i + 1), sequence(9)];
  const uint4 = (name, shape, values) => ({ name, type: ONNX.uint4, shape, data: packLowFirst(values, 4) });
  const initializers = [uint4('w', [7, 3], codes), floats('s', scales, [3, 3]), uint4('z', [3, 3], zeros)];
  const tensor = await open(initializers, [dq(['w', 's', 'z'], { axis: 0, block_size: 3 })]);
  const groupOf = (i) => 3 * Math.floor(i / 9) + (i % 3);
  const expected = codes.map((code, i) => (code - zeros[groupOf(i)]) * scales[groupOf(i)]);
  await assertValues(tensor, expected);
  assert.deepEqual([...dequantize(await tensor.read({ rows: [2, 7] })).data], expected.slice(6));
});

test('a nested graph sees the constants around it, unless its own names hide them', async () => {
  const initializers = [W, floats('s', [2])];
  const nodes = [dq(['w', 's'])];
  await assertValues(await open(initializers, [branch({ nodes })]), [2, 4, 6, 8]);
  await assertValues(await open(initializers, [branch({ nodes, initializers: [floats('s', [3])] })]), [3, 6, 9, 12]);
  await assertValues(await open(initializers, [branch({ nodes, inputs: ['w'] })]), [1, 2, 3, 4]);
});

test('consumers must agree on the values of the scale, not on its name', async () => {
  const initializers = [W, floats('s', [1, 2]), floats('same', [1, 2]), floats('other', [1, 3]), int8('z', [0, 0])];
  const beside = (node) => open(initializers, [dq(['w', 's']), node]);
  await assertValues(await beside(dq(['w', 'same', 'z'])), [1, 4, 3, 8]);
  await assertRefused((await beside(dq(['w', 'other']))).readFloat32(), /disagree/);
  await assertRefused((await beside(dq(['w', 's'], { axis: 0 }))).readFloat32(), /disagree/);
});

for (const bits of [2, 4, 8]) {
  test(`MatMulNBits with ${bits} bits has padded rows, and zero points in three forms`, async () => {
    const [N, K, blocks] = [3, 37, 3];
    const codes = sequence(N * blocks * 16, (i) => (7 * i) % 2 ** bits);
    const zeros = sequence(N * blocks, (i) => i % 2 ** bits);
    const packedZeros = concat(sequence(N, (n) => packLowFirst(zeros.slice(n * blocks, (n + 1) * blocks), bits)));
    const initializers = [
      { name: 'w', type: ONNX.uint8, shape: [N, blocks, 2 * bits], data: packLowFirst(codes, bits) },
      floats(
        's',
        sequence(N * blocks, (i) => i + 1),
      ),
      { name: 'packed', type: ONNX.uint8, shape: [packedZeros.length], data: packedZeros },
      floats(
        'fractions',
        zeros.map((zero) => zero + 0.5),
        [N, blocks],
      ),
    ];
    const forms = { '': () => 2 ** (bits - 1), packed: (i) => zeros[i], fractions: (i) => zeros[i] + 0.5 };
    for (const [input, zeroOf] of Object.entries(forms)) {
      const attributes = { K, N, bits, block_size: 16 };
      const node = { op: 'MatMulNBits', domain: 'com.microsoft', inputs: ['a', 'w', 's', input], attributes };
      const tensor = await open(initializers, [node]);
      const valueAt = (i) => {
        const stored = Math.floor(i / K) * blocks * 16 + (i % K);
        return (codes[stored] - zeroOf(stored >> 4)) * ((stored >> 4) + 1);
      };
      assert.deepEqual(tensor.shape, [N, K]);
      assert.equal((await tensor.read()).rowBytes, undefined);
      await assertValues(tensor, sequence(N * K, valueAt));
    }
  });
}

test('gives only the stored codes where a scale or zero point is computed', async () => {
  const cycle = { op: 'Identity', inputs: ['loop'], output: 'loop' };
  for (const nodes of [[dq(['w', 'computed'])], [dq(['w', 's', 'computed'])], [cycle, dq(['w', 'loop'])]]) {
    const tensor = await open([W, floats('s', [2], [])], nodes);
    assert.match(tensor.encoding, /^int8, .*scaled at run time/);
    await assertRefused(tensor.readFloat32(), /scaled at run time/);
    assert.deepEqual((await tensor.read()).data, W.data);
  }
  await assertValues(await open([W, floats('s', [2], [])], [dq(['w', 'computed']), dq(['w', 's'])]), [2, 4, 6, 8]);
});

const UNREADABLE = [
  [/g_idx/, W, { op: 'MatMulNBits', inputs: ['a', 'w', 's', '', 'g'] }],
  [/MatMulBnb4/, W, { op: 'MatMulBnb4', inputs: ['a', 'w', 's'] }],
  [/QMoE/, W, { op: 'QMoE', inputs: ['a', 'r', 'w'] }],
  [/string, is not supported/, { type: ONNX.string, shape: [1], fields: [bytesField(6, 'text')] }],
  [/complex64, is not supported/, { type: ONNX.complex64, shape: [1], data: new Float32Array(2) }],
  [/int8 in segments/, { ...W, fields: [bytesField(3, intField(2, 4))] }],
  [/2 numbers are stored; expected 3/, { type: ONNX.int32, shape: [3], fields: [packedInts(5, [-1, -1])] }],
  [/expected 4000000000000/, { type: ONNX.int32, shape: [1e6, 1e6], fields: [packedInts(5, [1])] }],
];
for (const [message, tensor, ...nodes] of UNREADABLE) {
  test(`lists a tensor that it refuses with ${message}`, async () => {
    await assertRefused((await open([{ ...tensor, name: 'w' }], nodes)).readFloat32(), message);
  });
}

test('reads external data from an object or a function, and lists a tensor without it', async () => {
  const data = concat([[0], Float32Array.of(1, 2, 3)]);
  const external = (entries, externalData, shape = [2]) =>
    open([{ name: 'w', type: ONNX.float32, shape, external: { offset: 1, ...entries } }], [], { externalData });
  await assertValues(await external({ location: './a.bin', length: 8 }, { 'a.bin': new Blob([data]) }), [1, 2]);
  await assertValues(await external({ location: '__proto__' }, { ['__proto__']: data }), [1, 2]);
  await assertValues(await external({ location: 'b' }, async (name) => (name === 'b' ? data : undefined)), [1, 2]);
  for (const location of ['a.bin', '__proto__', 'constructor']) {
    await assertRefused((await external({ location }, {})).readFloat32(), new RegExp(`"${location}" is missing`));
  }
  await assertRefused((await external({ location: 'a' }, { a: data }, [1e6, 1e6])).readFloat32(), /past the end/);
  await assertRefused(external({ location: 'a', offset: -1 }), /external offset is "-1"/);
});

test('does no work for rows that are only claimed', { timeout: 5000 }, async () => {
  const rows = [1, 2 ** 36];
  const nodes = [dq(['w', 's'], { axis: 0, block_size: 2 ** 35 })];
  const missing = { name: 'w', type: ONNX.int8, shape: [2 ** 36, 1], external: { location: 'gone' } };
  await assertRefused((await open([missing, floats('s', [1, 2], [2, 1])], nodes)).read({ rows }), /missing/);
  const empty = await open([int8('w', [], [2 ** 36, 0]), floats('s', [], [2, 0])], nodes);
  assert.deepEqual(await floatsOf(empty, { rows }), []);
});

test('refuses graphs nested without end, a negative size and a message without a graph', async () => {
  const nested = sequence(100).reduce((graph) => ({ nodes: [branch(graph)] }), {});
  await assertRefused(openModel(writeOnnx(nested)), /nesting of graphs/, 'LIMIT');
  await assertRefused(openModel(writeOnnx({ initializers: [{ ...W, shape: [-2, -2] }] })), /negative/);
  await assertRefused(openModel(bytesOf(intField(1, 10))), /no graph/);
});

test('a bare tensor opens, with dims that are packed, unpacked or absent', async () => {
  const data = Float32Array.of(1, 2);
  const packed = concat([packedInts(1, [2, 1]), intField(2, ONNX.float32), bytesField(9, data)]);
  for (const [bytes, name, shape, values] of [
    [tensorProto({ name: 'x', type: ONNX.float32, shape: [1, 2], data }), 'x', [1, 2], [1, 2]],
    [packed, '', [2, 1], [1, 2]],
    [concat([intField(2, ONNX.int64), intField(7, 9)]), '', [], [9]],
  ]) {
    const { format, tensors } = await openModel({ files: { 'input_0.pb': bytes, 'notes.txt': bytes } });
    assert.deepEqual([format, tensors.length, tensors[0].name, tensors[0].shape], ['onnx', 1, name, shape]);
    await assertValues(tensors[0], values);
  }
  await assertRefused(openModel(packed.subarray(0, -1)), /truncated/);
});
