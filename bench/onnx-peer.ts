import * as ort from 'onnxruntime-web';
import type { Peer } from './measure.js';
import type { OnnxJob } from './workload.js';

const ELEMENT_TYPES: Record<string, number> = { float32: 1, uint8: 2, int8: 3, int32: 6, float16: 10, int4: 22 };
const INT = 2;
const INTS = 7;

type Field = Uint8Array;

function varint(value: number): number[] {
  return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)];
}

/** A protobuf field: a number, a string, or a message made of the given fields. */
function field(number: number, value: number | string | Field[]): Field {
  if (typeof value === 'number') return Uint8Array.of(...varint(number << 3), ...varint(value));
  const bytes = typeof value === 'string' ? Buffer.from(value) : Buffer.concat(value);
  return Buffer.concat([Uint8Array.of(...varint((number << 3) | 2), ...varint(bytes.length)), bytes]);
}

/** A ModelProto of one node, with inputs named by their positions and the output `y`. */
function modelOf({ operator, domain, inputs, weights = [], attributes = {} }: OnnxJob): Uint8Array {
  const node = [
    ...[...inputs, ...weights].map((_, i) => field(1, `${i}`)),
    field(2, 'y'),
    field(4, operator),
    field(7, domain ?? ''),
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
  const stored = weights.map(({ data, dtype, shape }, i) =>
    field(5, [
      ...shape.map((size) => field(1, size)),
      field(2, ELEMENT_TYPES[dtype]!),
      field(8, `${inputs.length + i}`),
      field(9, [new Uint8Array(data.buffer, data.byteOffset, data.byteLength)]),
    ]),
  );
  const graph = [field(1, node), field(2, 'job'), ...stored, ...declared, field(12, [field(1, 'y')])];
  const opsets = [field(8, [field(2, 21)]), ...(domain ? [field(8, [field(1, domain), field(2, 1)])] : [])];
  return Buffer.concat([field(1, 10), field(7, graph), ...opsets]);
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
