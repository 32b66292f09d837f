// The fuzzer's seeds of NumPy, SciPy, OpenVINO, PyTorch and ONNX's quantized operators.
import { bytesOf } from './writers/bytes.mjs';
import { float32s, int32s, writeNpy, writeNpz, writeScipy } from './writers/numpy.mjs';
import { ONNX, tensorProto, writeOnnx } from './writers/onnx.mjs';
import { constant, convert, decompress, writeOpenVino } from './writers/openvino.mjs';
import { dict, object, writePyTorch } from './writers/pytorch.mjs';

const bytes = (length) => Uint8Array.from({ length }, (_, i) => (37 * i) % 61);
const floats = (length) => Float32Array.from({ length }, (_, i) => i + 1);

function numpy() {
  const columns = { descr: '>i2', shape: [3, 2, 2], fortran: true, data: bytes(24) };
  const pointers = { indptr: int32s([0, 1, 3]), indices: int32s([1, 1, 0]) };
  return [
    writeNpy(columns),
    writeNpz({ columns, plain: float32s([1, 2]) }, { zip64: true }),
    writeNpz({ plain: float32s(floats(60), [20, 3]) }, { deflate: true }),
    writeScipy('csc', [2, 2], { ...pointers, data: float32s(floats(3)) }),
    writeScipy('bsr', [4, 2], { ...pointers, data: float32s(floats(6), [3, 2, 1]) }),
    writeScipy('coo', [2, 2, 2], { coords: int32s([1, 1, 0, 0, 1, 1], [3, 2]), data: float32s([1, 2]) }),
    writeScipy('dia', [3, 2], { offsets: int32s([-1, 1]), data: float32s(floats(4), [2, 2]) }),
  ];
}

const zeroPoint = convert(constant('z', 'u4', [3, 1, 1], bytes(2)));
const weights = decompress(
  constant('w', 'u3', [3, 2, 2], bytes(6)),
  constant('s', 'f32', [2, 1], floats(2)),
  zeroPoint,
);
const loop = { type: 'Loop', body: [constant('a&amp;b', 'u2', [5], bytes(2))] };
const openvino = writeOpenVino([weights, loop], '<Runtime_version value="2025.2.0" />');

function onnx() {
  const node = (op, inputs, output, attributes) => ({ op, inputs: [...inputs], output, attributes });
  const codes = (name, shape, length) => ({ name, type: ONNX.uint8, shape, data: bytes(length) });
  const scale = (name, shape, length) => ({ name, type: ONNX.float32, shape, data: floats(length) });
  const bias = { name: 'b', type: ONNX.int32, shape: [2], data: bytes(8) };
  const integers = {
    nodes: [
      node('MatMulInteger', 'awxz', 'p'),
      node('Cast', 'p', 'c'),
      node('Mul', 'xs', 'm'),
      node('Mul', 'cm'),
      node('Gather', 'wi', 'g'),
      node('DequantizeLinear', 'gsz', 'y', { axis: 2 }),
      node('QGemm', 'aoxwszb'),
    ],
    inputs: [{ name: 'i', rank: 2 }],
    initializers: [codes('w', [3, 2], 6), scale('s', [2], 2), codes('z', [2], 2), scale('o', [], 1), bias],
  };
  const blocks = {
    nodes: [
      node('MatMulBnb4', 'avs', 'y', { N: 3, K: 7, block_size: 16, quant_type: 1 }),
      node('GatherBlockQuantized', 'wisz', 'y', { block_size: 16 }),
    ],
    initializers: [codes('v', [11], 11), codes('w', [2, 8], 16), scale('s', [2, 1], 2), codes('z', [2, 1], 2)],
  };
  return [writeOnnx(integers), writeOnnx(blocks)];
}

function pytorch() {
  const make = (file) =>
    dict({
      view: file.tensor(floats(12), [2, 3, 2], { strides: [1, 4, 0], offset: 1 }),
      module: object('my.Module', dict({ _buffers: dict({ b: file.tensor(bytes(6), [3, 2]) }) })),
      codes: file.quantized(
        [bytes(4), [2, 2], { type: 'QUInt8' }],
        'per_channel_affine',
        file.tensor(floats(2)),
        [1, 2],
        1,
      ),
    });
  const sparse = (file) => [
    file.sparse(
      'coo',
      [3, 2],
      [
        [2, 0],
        [1, 2],
      ],
      [floats(4), [2, 2]],
    ),
    file.sparse('bsc', [4, 2], [[0, 1]], [[1]], [floats(4), [1, 2, 2]]),
  ];
  return [writePyTorch(make), writePyTorch(make, { legacy: true }), writePyTorch(sparse, { legacy: true })];
}

const bareTensor = tensorProto({ name: 'x', type: ONNX.float32, shape: [2, 2], data: floats(4) });

export const FORMAT_DATA = { 'model.bin': openvino.bin };
export const FORMAT_SEEDS = [...numpy(), bytesOf(openvino.xml), ...onnx(), bareTensor, ...pytorch()];
