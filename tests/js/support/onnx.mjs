// Runs one operator in onnxruntime-web. The field numbers are those of onnx.proto.
import * as ort from 'onnxruntime-web';
import { concat } from '../../models/writers/bytes.mjs';
import { bytesField, intField, ONNX } from '../../models/writers/onnx.mjs';

ort.env.wasm.numThreads = 1;

const message = (field, ...parts) => bytesField(field, concat(parts));

const valueInfo = (field, name, dtype) =>
  message(field, bytesField(1, name), message(2, message(1, intField(1, ONNX[dtype]))));

function modelOf({ operator, domain = '', attributes, inputs }) {
  const node = message(
    1,
    ...Object.keys(inputs).map((name) => bytesField(1, name)),
    bytesField(2, 'y'),
    bytesField(4, operator),
    ...Object.entries(attributes).map(([name, value]) =>
      message(5, bytesField(1, name), intField(3, value), intField(20, 2)),
    ),
    bytesField(7, domain),
  );
  const graph = message(
    7,
    node,
    bytesField(2, 'test'),
    ...Object.entries(inputs).map(([name, { dtype }]) => valueInfo(11, name, dtype)),
    valueInfo(12, 'y', 'float32'),
  );
  const opsets = [
    message(8, bytesField(1, ''), intField(2, 21)),
    message(8, bytesField(1, 'com.microsoft'), intField(2, 1)),
  ];
  return concat([intField(1, 10), graph, ...opsets]);
}

/** `inputs` are tensors of this library, in the operator's order. The result is onnxruntime's float32 tensor. */
export async function runOperator(description) {
  const session = await ort.InferenceSession.create(modelOf(description));
  const feeds = Object.entries(description.inputs).map(([name, { dtype, data, shape }]) => [
    name,
    new ort.Tensor(dtype, data, shape),
  ]);
  const { y } = await session.run(Object.fromEntries(feeds));
  await session.release();
  return y;
}
