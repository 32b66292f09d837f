// Runs one operator in onnxruntime-web. The field numbers are those of onnx.proto.
import * as ort from 'onnxruntime-web';

ort.env.wasm.numThreads = 1;
const ELEMENT_TYPES = { float32: 1, uint8: 2, int8: 3, uint4: 21, int4: 22 };

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);
const integer = (field, value) => [...varint(field << 3), ...varint(value)];
const message = (field, ...parts) => [...varint((field << 3) | 2), ...varint(parts.flat().length), ...parts.flat()];
const text = (field, value) => message(field, [...Buffer.from(value)]);

const valueInfo = (field, name, dtype) =>
  message(field, text(1, name), message(2, message(1, integer(1, ELEMENT_TYPES[dtype]))));

function modelOf({ operator, domain = '', attributes, inputs }) {
  const node = message(
    1,
    ...Object.keys(inputs).map((name) => text(1, name)),
    text(2, 'y'),
    text(4, operator),
    ...Object.entries(attributes).map(([name, value]) => message(5, text(1, name), integer(3, value), integer(20, 2))),
    text(7, domain),
  );
  const graph = message(
    7,
    node,
    text(2, 'test'),
    ...Object.entries(inputs).map(([name, { dtype }]) => valueInfo(11, name, dtype)),
    valueInfo(12, 'y', 'float32'),
  );
  const opsets = [message(8, text(1, ''), integer(2, 21)), message(8, text(1, 'com.microsoft'), integer(2, 1))];
  return Uint8Array.from([integer(1, 10), graph, ...opsets].flat());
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
