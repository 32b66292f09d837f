// Where onnxruntime can run an operator, its answer on an identity matrix is the expected one.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runOperator } from '../js/support/onnx.mjs';
import { assertRefused, assertValues, floatsOf, openTensor, sequence } from './helpers.mjs';
import { packLowFirst } from './writers/bytes.mjs';
import { bytesField, floatField, graphProto, ONNX, writeOnnx } from './writers/onnx.mjs';

const ARRAYS = { float32: Float32Array, int8: Int8Array, uint8: Uint8Array, int32: Int32Array };
const array =
  (dtype) =>
  (name, values, shape = [values.length]) => ({
    name,
    dtype,
    type: ONNX[dtype],
    shape,
    data: ARRAYS[dtype].from(values),
  });
const [floats, int8, uint8, int32] = Object.keys(ARRAYS).map(array);
const node = (op, inputs, output, attributes) => ({ op, inputs: inputs.split(','), output, attributes });

const W = int8('w', [1, 2, 3, 4], [2, 2]);
const PARAMETERS = [floats('one', [2], []), floats('half', [0.5], []), floats('s', [1, 10]), int8('z', [1, 2])];
const [BY_ROW, BY_COLUMN, DOUBLED] = [
  [0, 1, 10, 20],
  [0, 0, 2, 20],
  [2, 4, 6, 8],
];
const open = (nodes, { name = 'w', more = [W], inputs } = {}) =>
  openTensor(writeOnnx({ nodes, inputs, initializers: [...more, ...PARAMETERS] }), name);

const integerProduct = (op, inputs, factors) => [
  node('DynamicQuantizeLinear', 'x', ['a', 'as', 'az']),
  node(op, inputs, 'product'),
  node('Cast', 'product', 'cast'),
  node('Mul', factors, 'scales'),
  node('Mul', 'cast,scales'),
];

async function assertUndecoded(tensor, sign, codes = W.data) {
  assert.match(tensor.encoding, /not decoded/);
  await assertRefused(tensor.readFloat32(), sign);
  const { data, scale } = await tensor.read();
  assert.deepEqual([data, scale], [codes, undefined]);
  assert.deepEqual(await tensor.readBytes(), new Uint8Array(codes.buffer));
}

test('MatMulInteger and ConvInteger take their scale from the Mul after their Cast', async () => {
  const tensor = await open(integerProduct('MatMulInteger', 'a,w,az,z', 'as,s'));
  await assertValues(tensor, BY_COLUMN);
  assert.deepEqual((await tensor.read()).data, W.data);
  await assertValues(await open(integerProduct('ConvInteger', 'a,w', 'one,as')), DOUBLED);
  const more = [W, floats('column', [1, 10], [2, 1])];
  await assertValues(await open(integerProduct('MatMulInteger', 'w,a,z,az', 'column,as'), { more }), BY_ROW);
  const kernels = [{ ...W, shape: [2, 1, 1, 2] }, floats('channels', [1, 10], [2, 1, 1])];
  await assertValues(await open(integerProduct('ConvInteger', 'a,w,az,z', 'as,channels'), { more: kernels }), BY_ROW);
  await assertUndecoded(await open(integerProduct('ConvInteger', 'a,w', 'as,s'), { more: kernels }), /channels/);
});

test("a constant scale of the activations is not taken for the weights'", async () => {
  const rest = (factors) => integerProduct('MatMulInteger', 'q,w', factors);
  const quantize = node('QuantizeLinear', 'x,half', 'q');
  await assertValues(await open([quantize, ...rest('half,one')]), DOUBLED);
  await assertUndecoded(await open([quantize, ...rest('half,computed')]), /no scale of its own/);
  await assertUndecoded(await open(rest('half,one')), /no scale of its own/);
  await assertUndecoded(await open([node('MatMulInteger', 'a,w')]), /no scale of its own follows MatMulInteger/);
});

test('rows of a quantized table that go straight to MatMulInteger leave each its own scale', async () => {
  const parameters = (name, scale, zero) => [
    floats(`${name}_scale`, [scale], []),
    int8(`${name}_zero_point`, [zero], []),
  ];
  const more = [W, { ...W, name: 't' }, ...parameters('w', 2, 0), ...parameters('t', 10, 1)];
  for (const factors of ['t_scale,w_scale', 'w_scale,t_scale']) {
    const product = integerProduct('MatMulInteger', 'rows,w,t_zero_point,w_zero_point', factors);
    const nodes = [node('Gather', 't,ids', 'rows'), ...product];
    await assertValues(await open(nodes, { more }), DOUBLED);
    await assertValues(await open(nodes, { more, name: 't' }), [0, 10, 20, 30]);
  }
});

test('the QLinear operators scale square weights along their own channels', async () => {
  const weighted = (op, attributes) => open([node(op, 'a,half,az,w,s,z', 'y', attributes)]);
  await assertValues(await weighted('QLinearConv'), BY_ROW);
  await assertValues(await weighted('QLinearMatMul'), BY_COLUMN);
  await assertValues(await weighted('QGemm'), BY_COLUMN);
  await assertValues(await weighted('QGemm', { transB: 1 }), BY_ROW);
  await assertValues(await open([node('QLinearMatMul', 'w,s,z,b,half,bz')]), BY_ROW);
  await assertValues(await open([node('QLinearAdd', 'w,one,,b,half,bz')]), DOUBLED);
  await assertValues(await open([node('QLinearMul', 'a,half,az,w,one,')]), DOUBLED);
  await assertValues(await open([node('QAttention', 'a,w,bias,as,s,,az,z')]), BY_COLUMN);
  await assertUndecoded(await open([node('QLinearMatMul', 'a,half,az,w,computed,z')]), /not a dense constant/);
  await assertUndecoded(
    await open([node('QLinearConv', 'a,half,az,w,s,z'), node('QGemm', 'a,half,az,w,s,z')]),
    /disagree/,
  );
});

test('QLinearMatMul has scales for each matrix of a batch', async () => {
  const codes = sequence(30, (i) => i - 9);
  const batched = (inputs, shape, scales, zeros) =>
    open([node('QLinearMatMul', inputs)], {
      more: [int8('w', codes, [2, 3, 5]), floats('ws', scales, shape), int8('wz', zeros, shape)],
    });
  const expected = (groupOf) => codes.map((code, i) => (code - groupOf(i)) * (groupOf(i) + 1));
  const parameters = (count) => [sequence(count, (i) => i + 1), sequence(count)];
  await assertValues(
    await batched('a,half,az,w,ws,wz', [2, 1, 5], ...parameters(10)),
    expected((i) => 5 * Math.floor(i / 15) + (i % 5)),
  );
  await assertValues(
    await batched('w,ws,wz,b,half,bz', [2, 3, 1], ...parameters(6)),
    expected((i) => Math.floor(i / 5)),
  );
  await assertValues(
    await batched('a,half,az,w,ws,wz', [1, 1, 5], ...parameters(5)),
    expected((i) => i % 5),
  );
  await assertRefused((await batched('a,half,az,w,ws,wz', [5, 1, 2], ...parameters(10))).readFloat32(), /shape/);
});

test("an int32 bias counts in steps of the input's scale times the weights', rounded to float32", async () => {
  const bias = int32('bias', [1234567, -7654321]);
  const options = { name: 'bias', more: [W, bias, floats('in', [0.1], []), floats('ws', [0.3, 0.7])] };
  const expected = [0.3, 0.7].map((scale, i) => bias.data[i] * Math.fround(Math.fround(0.1) * Math.fround(scale)));
  const conv = (scale) => node('QLinearConv', `a,${scale},az,w,ws,z,ys,yz,bias`);
  const gemm = (alpha) => node('QGemm', 'a,in,az,w,ws,z,bias', 'y', { alpha: floatField(2, alpha) });
  await assertValues(await open([conv('in')], options), expected);
  await assertValues(await open([gemm(1)], options), expected);
  await assertUndecoded(await open([gemm(2)], options), /alpha/, bias.data);
  await assertUndecoded(await open([conv('in'), conv('half')], options), /disagree/, bias.data);
  await assertUndecoded(
    await open([node('ConvInteger', 'a,w', 'p'), node('Add', 'p,bias')], options),
    /bias/,
    bias.data,
  );
});

test('codes reach DequantizeLinear through Identity, Gather and, with one scale, any other move', async () => {
  const after = (op, parameters, axis, options) =>
    open([node(op, 'w,ids', 'moved'), node('DequantizeLinear', `moved,${parameters}`, 'y', { axis })], options);
  for (const op of ['Identity', 'Gather', 'Transpose', 'Reshape'])
    await assertValues(await after(op, 'one', 1), DOUBLED);
  await assertValues(await after('Identity', 's,z', 0), BY_ROW);
  await assertValues(await after('Gather', 's,z', -1), BY_COLUMN);
  await assertValues(await after('Gather', 's,z', 2, { inputs: [{ name: 'ids', rank: 2 }] }), BY_COLUMN);
  await assertValues(await after('Gather', 's,z', 1, { more: [W, int32('ids', [1, 0])] }), BY_COLUMN);
  await assertUndecoded(await after('Gather', 's,z', 1, { inputs: [{ name: 'ids', rank: 2 }] }), /rearranged/);
  await assertUndecoded(await after('Gather', 's,z', 0), /rearranged/);
  await assertUndecoded(await after('Transpose', 's,z', -1), /rearranged/);
  await assertUndecoded(await after('Gather', 'gathered', 0), /scaled at run time/);
  await assertUndecoded(await after('Cast', 'one', 0), /changed on its way/);
});

/** Reads `w` from a model of one operator of onnxruntime's, and runs that too. */
async function readAndRun(operator, attributes, initializers) {
  const domain = 'com.microsoft';
  const inputs = Object.fromEntries(initializers.map((each) => [each.name, each]));
  const { data, dims } = await runOperator({ operator, domain, attributes, inputs });
  const nodes = [{ op: operator, domain, attributes, inputs: Object.keys(inputs) }];
  return { tensor: await openTensor(writeOnnx({ initializers, nodes })), values: [...data], dims };
}

const identity = (make, size) =>
  make(
    'a',
    sequence(size * size, (i) => Number(i % (size + 1) === 0)),
    [size, size],
  );

test('MatMulIntegerToFloat and DynamicQuantizeMatMul agree with onnxruntime', async () => {
  const [s, z] = PARAMETERS.slice(2);
  const unit = [floats('as', [1], []), s, uint8('az', [0], []), z];
  const exact = await readAndRun('MatMulIntegerToFloat', {}, [identity(uint8, 2), W, ...unit]);
  await assertValues(exact.tensor, exact.values);
  const dynamic = await readAndRun('DynamicQuantizeMatMul', {}, [identity(floats, 2), W, s, z]);
  assert.deepEqual(
    await floatsOf(dynamic.tensor),
    dynamic.values.map((value) => Math.round(value) + 0),
  );
});

for (const quantType of [0, 1]) {
  test(`MatMulBnb4 of quant_type ${quantType} agrees with onnxruntime, with blocks across rows`, async () => {
    for (const [N, K] of [
      [5, 11],
      [2, 32],
    ]) {
      const codes = uint8(
        'w',
        sequence(Math.ceil((N * K) / 2), (i) => 37 * i + 1),
      );
      const absmax = floats(
        'absmax',
        sequence(Math.ceil((N * K) / 16), (i) => 0.3 + i),
      );
      const attributes = { N, K, block_size: 16, quant_type: quantType };
      const { tensor, values } = await readAndRun('MatMulBnb4', attributes, [identity(floats, K), codes, absmax]);
      assert.deepEqual([tensor.shape, tensor.stored], [[N, K], { dtype: 'uint8', shape: codes.shape }]);
      await assertValues(
        tensor,
        sequence(N * K, (i) => values[(i % K) * N + Math.floor(i / K)]),
      );
    }
  });
}

test('GatherBlockQuantized agrees with onnxruntime on 4-bit types and on packed uint8', async () => {
  const ids = int32('ids', [0, 1, 2]);
  const scales = floats(
    'scales',
    sequence(9, (i) => 0.3 + i),
    [3, 3],
  );
  const nibbles = (name, dtype, shape) => {
    const data = packLowFirst(
      sequence(shape[0] * shape[1], (i) => 7 * i + (i >> 4)),
      4,
    );
    return { name, dtype, type: ONNX[dtype], shape, data };
  };
  const bytes = (name, width) =>
    uint8(
      name,
      sequence(3 * width, (i) => 37 * i + 1),
      [3, width],
    );
  for (const [bits, codes, zeroPoints] of [
    [4, nibbles('w', 'int4', [3, 40]), nibbles('z', 'int4', [3, 3])],
    [4, nibbles('w', 'uint4', [3, 40]), nibbles('z', 'uint4', [3, 3])],
    [4, bytes('w', 24), bytes('z', 2)],
    [8, bytes('w', 48), bytes('z', 3)],
  ]) {
    for (const last of [[], [zeroPoints]]) {
      const initializers = [codes, ids, scales, ...last];
      const { tensor, values, dims } = await readAndRun('GatherBlockQuantized', { bits, block_size: 16 }, initializers);
      assert.deepEqual(tensor.shape, dims);
      await assertValues(tensor, values);
    }
  }
});

test('narrow data is refused as numbers where it goes to an operator that may scale it', async () => {
  const cast = node('Cast', 'w', 'cast');
  const nested = graphProto({ nodes: [node('Identity', 'w', 'inner')], outputs: ['inner'] });
  for (const [sign, ...nodes] of [
    [/DynamicQuantizeLSTM/, node('DynamicQuantizeLSTM', 'x,w')],
    [/vendor\.Add/, { ...node('Add', 'x,w'), domain: 'vendor' }],
    [/QLinearConcat/, node('Transpose', 'w', 't'), node('QLinearConcat', 'one,yz,t,one,z')],
    [/Cast and a Mul/, cast, node('Mul', 'one,cast')],
    [/Cast and a Mul/, cast, node('Sub', 'cast,half', 'd'), node('Gather', 's,ids', 'g'), node('Mul', 'd,g')],
    [/Cast and a Div/, cast, node('MatMul', 'x,cast', 'p'), node('Div', 'p,s')],
    [/subgraph output/, node('If', 'x', 'y', { then_branch: bytesField(6, nested) })],
  ]) {
    await assertUndecoded(await open(nodes), sign);
  }
});

test('masks, indices, zero points and wide integers stay plain', async () => {
  const cast = node('Cast', 'w', 'cast');
  for (const nodes of [
    [],
    [node('Equal', 'w,x')],
    [node('Slice', 'w,from,to', 'part'), node('Cast', 'part', 'cast'), node('Where', 'cast,x,one')],
    [cast, node('Mul', 'x,cast'), node('Sub', 'one,cast', 'inverse'), node('Mul', 'inverse,half')],
    [cast, node('Gather', 's,cast', 'rows'), node('Mul', 'rows,half')],
    [node('QuantizeLinear', 'x,one,w'), node('DequantizeLinear', 'x,one,w'), node('QLinearSigmoid', 'x,one,w')],
    [node('Identity', 'w', 'loop'), node('Concat', 'loop,again', 'again')],
  ]) {
    await assertValues(await open(nodes), [1, 2, 3, 4]);
  }
  const unknown = { ...node('Rotary', 'x,w'), domain: 'vendor' };
  await assertValues(await open([unknown], { more: [int32('w', [5, 6])] }), [5, 6]);
});
