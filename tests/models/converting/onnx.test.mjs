import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { convertModel, openModel } from 'tensorbits/models';
import { assertRefused, countingSource, SAMPLE } from '../helpers.mjs';
import { concat } from '../writers/bytes.mjs';
import { bytesField, intField, ONNX, tensorProto } from '../writers/onnx.mjs';
import {
  answerOf,
  converted,
  decode,
  GRAPHS,
  integers,
  modelOf,
  noise,
  op,
  outside,
  product,
  single,
  typed,
  weight,
} from './onnx-graphs.mjs';

/** About three times the error of rounding noise from -1 to 1 to each type, as a share of its size. */
const TOLERANCE = { float16: 0.002, int8: 0.015, int4: 0.2 };
const lengthOf = (values) => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));

function assertClose(actual, expected, to) {
  assert.equal(actual.length, expected.length);
  const error = lengthOf(actual.map((value, i) => value - expected[i])) / lengthOf(expected);
  assert.ok(error < TOLERANCE[to], `the error is ${error}`);
}

const realInputs = ({ input, initializer }) =>
  input.filter(({ name }) => !initializer.some((each) => each.name === name));
const named = (bytes, name) => decode(bytes).graph.initializer.find((tensor) => tensor.name === name);
const numbersOf = async (bytes, name = 'w') => (await (await openModel(bytes)).get(name).readFloat32()).data;
const transposed = (values, rows) =>
  values.map((_, i) => values[(i % rows) * (values.length / rows) + Math.floor(i / rows)]);

for (const [name, { model, scales, int4 = 'int8', isHalf }] of Object.entries(GRAPHS)) {
  test(`${name} gives the same answer in each type`, async () => {
    const [before, expected] = [decode(model), await answerOf(model)];
    for (const to of isHalf ? ['int8', 'int4'] : ['float16', 'int8', 'int4']) {
      const { bytes, reports } = await converted(model, { to });
      const [after, made] = [decode(bytes), to === 'int4' ? int4 : to];
      assertClose(await answerOf(bytes), expected, made);
      assert.deepEqual([reports.w.to, reports.w.reason === undefined], [made, made === to]);
      assert.ok(
        bytes.length < (isHalf ? 0.6 : { float16: 0.55, int8: 0.45, int4: 0.3 }[made]) * model.length,
        `${to} is too large`,
      );
      assert.deepEqual([realInputs(after.graph), after.graph.output], [realInputs(before.graph), before.graph.output]);
      assert.deepEqual([after.irVersion, after.opsetImport[0]], [before.irVersion, before.opsetImport[0]]);
      assert.equal(after.graph.input[0].name, 'x');
      if (made === 'int4') continue;
      assertClose(await numbersOf(bytes), await numbersOf(model), made);
      if (made === 'int8')
        assert.deepEqual(
          after.graph.initializer.findLast((each) => /^w_scale/.test(each.name) && each.dims.length > 1).dims,
          scales,
        );
    }
  });
}

test('int8 scales each channel by its own largest magnitude, however many tiles it spans', async () => {
  const [depth, width] = [1100, 1000];
  const codeAt = (i) => (Math.floor(i / width) === i % width ? (i % 2 ? 127 : -127) : (i * 7) % 100);
  const scaleAt = (i) => (i % width === 5 ? 0 : 2 ** -((i % width) % 20));
  const values = Float32Array.from({ length: depth * width }, (_, i) => codeAt(i) * scaleAt(i) + 0);
  const { bytes } = await converted(product([depth, width], { values }), { to: 'int8' });
  assert.deepEqual(await numbersOf(bytes), values);
});

test('int4 transposes a matrix of several bands, and keeps values that its blocks can hold', async () => {
  const [depth, width] = [40, 17_000];
  const codeAt = (row, column) => [0, 15][row % 32] ?? (row + column) % 16;
  const valueAt = (row, column) => (codeAt(row, column) - (column % 16)) * 2 ** (column % 5);
  const values = Float32Array.from({ length: depth * width }, (_, i) => valueAt(Math.floor(i / width), i % width));
  const { bytes, reports } = await converted(product([depth, width], { values }), { to: 'int4' });
  assert.equal(reports.w.to, 'int4');
  assert.deepEqual(await numbersOf(bytes), transposed(values, depth));
});

test('blockSize sets the blocks of int4', async () => {
  const model = product([200, 40]);
  for (const blockSize of [16, 128]) {
    const { bytes } = await converted(model, { to: 'int4', blockSize });
    assert.deepEqual(named(bytes, 'w').dims, [40, Math.ceil(200 / blockSize), blockSize / 2]);
    assertClose(await answerOf(bytes), await answerOf(model), 'int4');
  }
});

test('what is not a large float weight stays, with a reason', async () => {
  const square = (name, options) => weight(name, [32, 32], options);
  const withValue = (value) => ({ values: noise(1024).fill(value, 0, 1) });
  const kept = {
    small: [weight('small', [32, 31]), /under 1024/],
    bias: [weight('bias', [1, 2048]), /biases/],
    whole: [square('whole', { dtype: 'int32', values: new Int32Array(1024) }), /not floats/],
    grid: [square('grid'), /not a weight/],
    default: [square('default'), /also an input/],
    shown: [square('shown'), /also an output/],
    mine: [square('mine'), /keep/],
    huge: [square('huge', withValue(1e6)), /float16 cannot hold/],
    faint: [square('faint', { values: new Float32Array(1024).fill(1e-9) }), /float16 cannot hold/],
  };
  const initializer = [
    ...Object.values(kept).map(([tensor]) => tensor),
    square('nan', withValue(Number.NaN)),
    square('w'),
  ];
  const node = [
    op('Add', ['x', 'grid'], 'sum'),
    ...initializer.map(({ name }) => op('MatMul', ['x', name], `${name}_y`)),
  ];
  const model = modelOf({ node, initializer, input: [typed('default', [32, 32])], output: [typed('shown', [32, 32])] });
  const { bytes, reports } = await converted(model, { to: 'float16', keep: /^mine$/g });
  for (const [name, [, reason]] of Object.entries(kept)) {
    assert.match(reports[name].reason, reason);
    assert.equal(reports[name].to, reports[name].from);
    assert.deepEqual(named(bytes, name), named(model, name));
  }
  assert.deepEqual([reports.w.to, reports.nan.to], ['float16', 'float16']);
  assert.match((await converted(model, { to: 'int8' })).reports.nan.reason, /int8 cannot hold/);
});

test('a model in which nothing changes is copied byte for byte', async () => {
  const { bytes: small } = await converted(GRAPHS.subgraphs.model, { to: 'int4' });
  for (const options of [{ to: 'int4' }, { to: 'float16' }, {}])
    assert.deepEqual((await converted(small, options)).bytes, small);
});

test('weights that are already halves can be made smaller still', async () => {
  const { model } = GRAPHS.Conv;
  const { bytes, reports } = await converted((await converted(model, { to: 'float16' })).bytes, { to: 'int8' });
  assert.deepEqual([reports.w.from, reports.w.to], ['float16', 'int8']);
  assertClose(await answerOf(bytes), await answerOf(model), 'int8');
});

test('unknown fields survive in the model, the graph, the nodes and the tensors', async () => {
  const note = (text) => bytesField(1000, `unknown ${text}`);
  const values = (name) =>
    concat([tensorProto({ name, type: ONNX.float32, shape: [64, 64], data: noise(4096) }), note(`tensor ${name}`)]);
  const node = (opType, inputs, output, ...fields) =>
    bytesField(
      1,
      concat([
        ...inputs.map((input) => bytesField(1, input)),
        bytesField(2, output),
        bytesField(4, opType),
        ...fields,
        note(output),
      ]),
    );
  const graph = concat([
    node('Constant', [], 'c', bytesField(5, concat([bytesField(1, 'value'), bytesField(5, values(''))]))),
    node('MatMul', ['x', 'w'], 'h'),
    node('MatMul', ['c', 'h'], 'y'),
    bytesField(5, values('w')),
    note('graph'),
  ]);
  const model = concat([intField(1, 8), bytesField(7, graph), bytesField(8, intField(2, 13)), note('model')]);
  const notesIn = (bytes) =>
    Buffer.from(bytes)
      .toString('latin1')
      .match(/unknown (tensor w?|graph|model|[chy])/g)
      .sort();
  for (const to of ['float16', 'int8', 'int4']) {
    const { bytes } = await converted(model, { to });
    assert.ok(bytes.length < 0.6 * model.length);
    assert.deepEqual(notesIn(bytes), notesIn(model));
  }
});

test('external data comes into the result, for the tensors that stay too', async () => {
  const tensors = [weight('w', [72, 40]), weight('b', [40]), weight('one', [1])];
  const data = concat(tensors.map(({ rawData }) => rawData));
  let offset = 0;
  const external = tensors.map(({ rawData, ...tensor }) => {
    const entries = { location: 'weights.bin', offset, length: rawData.length };
    offset += rawData.length;
    return {
      ...tensor,
      dataLocation: 1,
      externalData: Object.entries(entries).map(([key, value]) => ({ key, value: `${value}` })),
    };
  });
  const build = ([w, b, value]) =>
    single(
      [op('Gemm', ['x', 'w', 'b'], 'h'), op('ConstantOfShape', ['size'], 'c', { value }), op('Add', ['h', 'c'], 'y')],
      [3, 72],
      2,
      [w, b, integers('size', [40])],
    );
  for (const to of [undefined, 'int8']) {
    const { bytes } = await converted(build(external), { to }, { externalData: { 'weights.bin': data } });
    assertClose(await answerOf(bytes), await answerOf(build(tensors)), to ?? 'float16');
  }
  await assert.rejects(converted(build(external), { to: 'int8' }), { code: 'FORMAT', message: /weights\.bin/ });
});

test('the stream refuses a result past 2 GiB before it gives a byte', async () => {
  const table = outside('w', [2 ** 16, 2 ** 15], 'uint8', 'big.bin');
  const source = { size: 2 ** 31, read: async (_, length) => new Uint8Array(length) };
  const model = await openModel(modelOf({ initializer: [table] }), { externalData: { 'big.bin': source } });
  await assert.rejects(convertModel(model, 'onnx', { to: 'int8' }).getReader().read(), {
    code: 'LIMIT',
    message: /2 GiB.*command/,
  });
});

test('a conversion stops at its signal, and reads no further', async () => {
  const source = countingSource(product([2048, 1024]));
  const controller = new AbortController();
  const reader = convertModel(await openModel(source), 'onnx', {
    to: 'float16',
    signal: controller.signal,
  }).getReader();
  await reader.read();
  const { bytesRead } = source;
  controller.abort();
  await assert.rejects(reader.read(), { name: 'AbortError' });
  assert.equal(source.bytesRead, bytesRead);
});

test('the fields of a graph come joined, and not as a chunk each', async () => {
  const chunks = [];
  for await (const chunk of convertModel(await openModel(product([72, 40])), 'onnx', { to: 'int8' }))
    chunks.push(chunk);
  assert.equal(chunks.length, 1);
});

test('what ONNX cannot become, or come from, is refused at once', async () => {
  const [onnx, tflite] = [await openModel(product([72, 40])), await openModel(readFileSync(SAMPLE))];
  for (const [model, options, message] of [
    [tflite, { to: 'int8' }, /tflite.*safetensors/is],
    [onnx, { to: 'Q4_K' }, /float16.*int8.*int4/],
    [onnx, { to: 'int4', blockSize: 24 }, /16, 32, 64, 128 or 256/],
    [onnx, { to: 'int8', blockSize: 32 }, /int4/],
  ])
    assert.throws(() => convertModel(model, 'onnx', options), { name: 'TensorError', code: 'ARGUMENT', message });
});

test('codes behind a Cast and a Mul are read only where nothing else is done to them', async () => {
  const tensors = [
    weight('w', [4, 2], { dtype: 'int8', values: [1, 2, 3, 4, 5, 6, 7, 8] }),
    weight('s', [1, 2], { values: [0.5, 2] }),
  ];
  const scaled = [op('Cast', ['w'], 'c', { to: ONNX.float32 }), op('Mul', ['s', 'c'], 'm')];
  const modelWith = (...nodes) => modelOf({ node: [...scaled, ...nodes], initializer: tensors });
  assert.deepEqual(
    [...(await numbersOf(modelWith(op('MatMul', ['x', 'm'], 'y'))))],
    [0.5, 4, 1.5, 8, 2.5, 12, 3.5, 16],
  );
  for (const nodes of [
    [op('Add', ['m', 's'], 'a'), op('MatMul', ['x', 'a'], 'y')],
    [op('MatMul', ['x', 'm'], 'y'), op('Mul', ['c', 'x'], 'z')],
  ])
    await assertRefused(numbersOf(modelWith(...nodes)), /Cast and a Mul/);
});
