// Small ONNX models that run, encoded and decoded by the protobuf classes that onnxruntime-web ships.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as ort from 'onnxruntime-web';
import { cast } from 'tensorbits';
import { convertModel, openModel } from 'tensorbits/models';
import { ROOT } from '../helpers.mjs';
import { ONNX } from '../writers/onnx.mjs';

ort.env.wasm.numThreads = 1;
ort.env.logLevel = 'error';

const SCHEMA = join(ROOT, 'node_modules/onnxruntime-web/lib/onnxjs/ort-schema/protobuf/onnx.js');
const { ModelProto } = createRequire(import.meta.url)(SCHEMA).onnx;

export const countOf = (shape) => shape.reduce((count, size) => count * size, 1);
export const decode = (bytes) =>
  ModelProto.toObject(ModelProto.decode(Buffer.from(bytes)), { longs: Number, arrays: true });

/** Numbers from -1 to 1 with no pattern that a wrong layout could match. */
export const noise = (count, seed = 1) =>
  Float32Array.from(
    { length: count },
    (_, i) => (Math.abs(Math.sin(i * 12.9898 + seed * 78.233) * 43758.5453) % 2) - 1,
  );

export function weight(name, dims, { dtype = 'float32', values = noise(countOf(dims), name.length) } = {}) {
  const { data } = cast(values, dtype);
  return { name, dims, dataType: ONNX[dtype], rawData: new Uint8Array(data.buffer) };
}

/** A tensor that fills a data file. */
export const outside = (name, dims, dtype, value) => ({
  name,
  dims,
  dataType: ONNX[dtype],
  dataLocation: 1,
  externalData: [{ key: 'location', value }],
});

export const integers = (name, values) => weight(name, [values.length], { dtype: 'int64', values });

function attributeOf([name, value]) {
  if (Array.isArray(value)) return { name, type: 7, ints: value };
  if (typeof value === 'number')
    return Number.isInteger(value) ? { name, type: 2, i: value } : { name, type: 1, f: value };
  return value.node ? { name, type: 5, g: value } : { name, type: 4, t: value };
}

export const op = (opType, input, output, attributes = {}) => ({
  opType,
  input,
  output: [output].flat(),
  attribute: Object.entries(attributes).map(attributeOf),
});

/** A size of `null` is unknown. */
export function typed(name, dims, dtype = 'float32') {
  const dim = dims.map((dimValue) => (dimValue === null ? {} : { dimValue }));
  return { name, type: { tensorType: { elemType: ONNX[dtype], shape: { dim } } } };
}

export const modelOf = (graph, { opset = 13, irVersion = 8, ...rest } = {}) =>
  ModelProto.encode({
    irVersion,
    opsetImport: [{ domain: '', version: opset }],
    graph: { name: 'main', ...graph },
    ...rest,
  }).finish();

/** A model of one operator from `x` to `y`. */
export function single(node, x, rank, initializer, { dtype, ...options } = {}) {
  const old = options.irVersion < 4 ? initializer.map(({ name, dims }) => typed(name, dims, dtype)) : [];
  const [input, output] = [[typed('x', x, dtype), ...old], [typed('y', Array(rank).fill(null), dtype)]];
  return modelOf({ node: [node].flat(), initializer, input, output }, options);
}

export const product = (shape, options = {}) =>
  single(op('MatMul', ['x', 'w'], 'y'), [3, shape[0]], 2, [weight('w', shape, options)], options);

export async function converted(source, options, openOptions) {
  const reports = {};
  const onTensor = (report) => {
    reports[report.name] = report;
  };
  const stream = convertModel(await openModel(source, openOptions), 'onnx', { ...options, onTensor });
  return { bytes: new Uint8Array(await new Response(stream).arrayBuffer()), reports };
}

/** The outputs, for `feeds` of `[dtype, data, shape]`. */
export async function outputsOf(bytes, feeds, options) {
  const session = await ort.InferenceSession.create(bytes, options);
  const inputs = Object.entries(feeds).map(([name, tensor]) => [name, new ort.Tensor(...tensor)]);
  const outputs = await session.run(Object.fromEntries(inputs));
  await session.release();
  return outputs;
}

/** The model's `y` as float32, for inputs of noise. Integers count up, and a flag is true. */
export async function answerOf(bytes, options) {
  const { input, initializer } = decode(bytes).graph;
  const feeds = input
    .filter(({ name }) => !initializer.some((tensor) => tensor.name === name))
    .map(({ name, type: { tensorType } }) => {
      const dtype = Object.keys(ONNX).find((key) => ONNX[key] === tensorType.elemType);
      const shape = tensorType.shape.dim.map(({ dimValue }) => dimValue);
      const values = noise(countOf(shape), 99).map((value, i) => (dtype.startsWith('float') ? value : i + 1));
      return [name, [dtype, cast(values, dtype).data, shape]];
    });
  const { y } = await outputsOf(bytes, Object.fromEntries(feeds), options);
  return cast({ data: y.data, dtype: y.type }, 'float32').data;
}

const branch = (name, node, initializer = []) => ({ name, node, initializer, output: [typed(`${name}_y`, [3, 40])] });

/** Each has the weight `w`, the shape of its int8 scales, and what `int4` makes of it. */
export const GRAPHS = {
  MatMul: { model: product([72, 40]), scales: [1, 40], int4: 'int4' },
  'MatMul of a vector': {
    model: single(op('MatMul', ['x', 'w'], 'y'), [96], 1, [weight('w', [96, 40])]),
    scales: [1, 40],
    int4: 'int4',
  },
  'MatMul from the left': {
    model: single(op('MatMul', ['w', 'x'], 'y'), [72, 3], 2, [weight('w', [40, 72])]),
    scales: [40, 1],
  },
  'batched MatMul': {
    model: single(op('MatMul', ['x', 'w'], 'y'), [2, 3, 24], 3, [weight('w', [2, 24, 40])]),
    scales: [2, 1, 40],
  },
  'a thin MatMul': { model: product([8, 200]), scales: [1, 200] },
  'MatMul in float16': { model: product([72, 40], { dtype: 'float16' }), scales: [1, 40], int4: 'int4', isHalf: true },
  Gemm: {
    model: single(op('Gemm', ['x', 'w', 'b'], 'y'), [3, 72], 2, [weight('w', [72, 40]), weight('b', [1, 40])]),
    scales: [1, 40],
    int4: 'int4',
  },
  'Gemm with transB': {
    model: single(op('Gemm', ['x', 'w'], 'y', { transB: 1 }), [3, 72], 2, [weight('w', [40, 72])]),
    scales: [40, 1],
    int4: 'int4',
  },
  'Gemm with alpha': {
    model: single(op('Gemm', ['x', 'w'], 'y', { alpha: 0.5 }), [3, 72], 2, [weight('w', [72, 40])]),
    scales: [1, 40],
  },
  Conv: {
    model: single(op('Conv', ['x', 'w'], 'y'), [1, 8, 5, 5], 4, [weight('w', [16, 8, 3, 3])]),
    scales: [16, 1, 1, 1],
  },
  ConvTranspose: {
    model: single(op('ConvTranspose', ['x', 'w'], 'y'), [1, 8, 5, 5], 4, [weight('w', [8, 16, 3, 3])]),
    scales: [1, 16, 1, 1],
  },
  'ConvTranspose in groups': {
    model: single(op('ConvTranspose', ['x', 'w'], 'y', { group: 64 }), [1, 64, 3, 3], 4, [weight('w', [64, 1, 4, 4])]),
    scales: [64, 1, 1, 1],
  },
  'a table that is also the output layer': {
    model: modelOf({
      node: [op('Gather', ['w', 'x'], 'rows'), op('Transpose', ['w'], 't'), op('MatMul', ['rows', 't'], 'y')],
      initializer: [weight('w', [50, 32])],
      input: [typed('x', [3], 'int64')],
      output: [typed('y', [3, 50])],
      valueInfo: [typed('w', [50, 32]), typed('t', [32, 50])],
    }),
    scales: [50, 1],
  },
  'a weight that two products share': {
    model: single([op('MatMul', ['x', 'w'], 'h'), op('MatMul', ['h', 'w'], 'y')], [3, 64], 2, [weight('w', [64, 64])]),
    scales: [1, 64],
    int4: 'int4',
  },
  'a Constant node in opset 7': {
    model: single(
      [op('Constant', [], 'w', { value: weight('', [72, 40]) }), op('MatMul', ['x', 'w'], 'y')],
      [3, 72],
      2,
      [],
      {
        opset: 7,
        irVersion: 3,
      },
    ),
    scales: [1, 40],
    int4: 'int4',
  },
  'initializers that are inputs, in IR version 3': {
    model: product([72, 40], { opset: 8, irVersion: 3 }),
    scales: [1, 40],
    int4: 'int4',
  },
  'typed fields, and a name that is taken': {
    model: single([op('MatMul', ['x', 'w'], 'w_cast'), op('Add', ['w_cast', 'w_scale'], 'y')], [3, 72], 2, [
      { name: 'w', dims: [72, 40], dataType: ONNX.float32, floatData: [...noise(72 * 40)] },
      weight('w_scale', [40]),
    ]),
    scales: [1, 40],
    int4: 'int4',
  },
  subgraphs: {
    model: modelOf({
      node: [
        op('If', ['flag'], 'y', {
          then_branch: branch(
            'then',
            [op('MatMul', ['x', 'w'], 'h'), op('MatMul', ['h', 'inner'], 'then_y')],
            [weight('inner', [40, 40])],
          ),
          else_branch: branch('else', [
            op('Constant', [], 'inner', { value: weight('', [72, 40]) }),
            op('MatMul', ['x', 'inner'], 'else_y'),
          ]),
        }),
      ],
      initializer: [weight('w', [72, 40])],
      input: [typed('x', [3, 72]), typed('flag', [], 'bool')],
      output: [typed('y', [3, 40])],
    }),
    scales: [1, 40],
    int4: 'int4',
  },
};

/** onnxruntime-web has no kernels for these, so only the checker sees them. */
export const UNRUNNABLE = {
  float64: product([72, 40], { dtype: 'float64' }),
  'opset 6': single(op('Conv', ['x', 'w'], 'y'), [1, 8, 5, 5], 4, [weight('w', [16, 8, 3, 3])], {
    opset: 6,
    irVersion: 3,
  }),
  'opset 1': product([72, 40], { opset: 1, irVersion: 3 }),
};
