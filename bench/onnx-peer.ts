import * as ort from 'onnxruntime-web';
import type { Peer } from './measure.js';
import type { OnnxJob } from './workload.js';

const ELEMENT_TYPES: Record<string, number> = { float32: 1, uint8: 2, int8: 3, int32: 6, float16: 10, int4: 22 };
const INT = 2;
const INTS = 7;

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];
}

/** A protobuf field: a number, a string, or a message made of the given fields. */
function field(number: number, value: number | string | number[][]): number[] {
  if (typeof value === 'number') return [...varint(number << 3), ...varint(value)];
  const bytes = typeof value === 'string' ? [...new TextEncoder().encode(value)] : value.flat();
  return [...varint((number << 3) | 2), ...varint(bytes.length), ...bytes];
}

/** A ModelProto of one node, with inputs named by their positions and the output `y`. */
function modelOf({ operator, inputs, attributes = {} }: OnnxJob): Uint8Array {
  const node = [
    ...inputs.map((_, i) => field(1, `${i}`)),
    field(2, 'y'),
    field(4, operator),
    ...Object.entries(attributes).map(([name, value]) =>
      field(5, [
        field(1, name),
        ...(Array.isArray(value)
          ? [...value.map((entry) => field(8, entry)), field(20, INTS)]
          : [field(3, value), field(20, INT)]),
      ]),
    ),
  ];
  const declared = inputs.map(({ dtype }, i) =>
    field(11, [field(1, `${i}`), field(2, [field(1, [field(1, ELEMENT_TYPES[dtype]!)])])]),
  );
  const graph = [field(1, node), field(2, 'job'), ...declared, field(12, [field(1, 'y')])];
  return Uint8Array.from([field(1, 10), field(7, graph), field(8, [field(2, 21)])].flat());
}

export const onnxPeer: Peer = async ({ onnx }) => {
  if (!onnx) return undefined;
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(modelOf(onnx), { logSeverityLevel: 3 });
  const feeds = Object.fromEntries(
    onnx.inputs.map(({ data, dtype, shape }, i) => [
      `${i}`,
      new ort.Tensor(dtype as 'float32', data as Float32Array, shape),
    ]),
  );
  return { run: async () => (await session.run(feeds)).y!.data as Float32Array, dispose: () => session.release() };
};
