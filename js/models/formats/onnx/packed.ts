// The operators of onnxruntime whose codes come in blocks, mostly packed into uint8.
import { cast, type DType, pack, type Tensor, tensor } from '../../../api.js';
import { refuseFile } from '../../io/errors.js';
import type { Job } from '../../io/job.js';
import { checkBlockSize, readingFlatBlocks } from '../../schemes/flat-blocks.js';
import { checkShape } from '../../tensors/limits.js';
import { denseForm } from '../../tensors/listing.js';
import type { Rows } from '../../tensors/rows.js';
import { fitScaling } from '../../tensors/scaling.js';
import {
  bytesFor,
  countOf,
  paddedMatrix,
  readRows,
  type StoredArray,
  storedArray,
  supported,
} from '../../tensors/stored-array.js';
import type { Reading } from './agreement.js';
import type { Constant } from './constants.js';
import type { Node } from './graph.js';
import { parameterOf, scaleOf } from './parameters.js';
import { formOf } from './storage.js';

const FP4_MAGNITUDES = [0, 1 / 192, 2 / 3, 1, 1 / 3, 1 / 2, 1 / 6, 1 / 4];

const flat = (array: StoredArray): StoredArray => ({ ...array, shape: [countOf(array.shape)] });

function sizeOf(node: Node, name: string, absent = 0): number {
  const value = node.numbers.get(name) ?? absent;
  return value >= 1 && Number.isInteger(value) ? value : refuseFile(`its ${node.opType} node has no positive ${name}`);
}

function matrixShapeOf(weights: Constant, node: Node): [rows: number, columns: number] {
  return checkShape(weights.name, [sizeOf(node, 'N'), sizeOf(node, 'K')]) as [number, number];
}

function checkPacked(weights: Constant, node: Node, bits: number, blockSize: number): void {
  if (![2, 4, 8].includes(bits) || (blockSize * bits) % 8 !== 0)
    refuseFile(
      `its ${node.opType} node has blocks of ${blockSize} x ${bits} bits; expected whole bytes of 2, 4 or 8 bits`,
    );
  if (weights.indices || weights.type.name !== 'uint8') refuseFile(`${node.opType} expects it to be dense uint8`);
}

/** Zero points in uint8 are packed like the codes, and each row of them starts a byte. */
function packedZeroPoints(node: Node, bits: number, groups: [number, number]): StoredArray | number {
  const stored = parameterOf(node, 3, 'zero point');
  if (stored?.dtype !== 'uint8') return stored ? flat(stored) : 2 ** (bits - 1);
  return paddedMatrix(stored.bytes, `uint${bits}` as DType, groups, bytesFor(groups[1], bits));
}

export function readMatMulNBits(weights: Constant, node: Node): Reading {
  if (node.inputs[4]) refuseFile('its MatMulNBits node has g_idx, which is not supported');
  if (node.numbers.get('weight_prepacked')) refuseFile('its MatMulNBits node is prepacked, which is not supported');
  const shape = matrixShapeOf(weights, node);
  const [bits, blockSize] = [sizeOf(node, 'bits', 4), sizeOf(node, 'block_size')];
  checkPacked(weights, node, bits, blockSize);

  const dtype = `uint${bits}` as DType;
  const blocks = Math.ceil(shape[1] / blockSize);
  const codes = paddedMatrix(weights.values, dtype, shape, bytesFor(blocks * blockSize, bits));
  const zeroPoint = packedZeroPoints(node, bits, [shape[0], blocks]);
  const scaling = fitScaling(shape, { scale: flat(scaleOf(node, 2)), zeroPoint, blockSize });
  return { shape, encoding: dtype, form: denseForm(codes, scaling) };
}

export function readGatherBlockQuantized(weights: Constant, node: Node): Reading {
  const axis = node.numbers.get('quantize_axis') ?? 1;
  const scale = scaleOf(node, 2);
  if (weights.type.name !== 'uint8') {
    const { shape } = weights;
    // A size of 0 is one block for the whole axis.
    const blockSize = node.numbers.get('block_size') === 0 ? shape.at(axis) : sizeOf(node, 'block_size', 128);
    const scaling = fitScaling(shape, { scale, zeroPoint: parameterOf(node, 3, 'zero point'), axis, blockSize });
    return { shape, encoding: weights.type.name, form: formOf(weights, scaling) };
  }

  const [bits, blockSize] = [sizeOf(node, 'bits', 4), sizeOf(node, 'block_size', 128)];
  checkPacked(weights, node, bits, blockSize);
  const leading = weights.shape.slice(0, -1);
  if (axis !== -1 && axis !== leading.length)
    refuseFile('GatherBlockQuantized expects blocks of uint8 on its last axis');
  const width = ((weights.shape.at(-1) ?? 1) * 8) / bits;
  const shape = [...leading, width];
  const codes = storedArray(weights.values, supported(`uint${bits}` as DType), shape);
  const packed = packedZeroPoints(node, bits, [countOf(leading), Math.ceil(width / blockSize)]);
  const zeroPoint = typeof packed === 'object' && !packed.rowBytes ? flat(packed) : packed;
  const scaling = fitScaling(shape, { scale, zeroPoint, blockSize });
  return { shape, encoding: codes.dtype, form: denseForm(codes, scaling) };
}

/** By `quant_type`. The first is bitsandbytes' fp4, which is not float4e2m1. */
const BNB4_TYPES: readonly [name: string, readCodebook: () => Tensor][] = [
  ['fp4', () => tensor([...FP4_MAGNITUDES, ...FP4_MAGNITUDES.map((magnitude) => -magnitude)])],
  ['nf4', () => cast(pack([...new Array(16).keys()], 'nf4'), 'float32')],
];

export function readMatMulBnb4(weights: Constant, node: Node): Reading {
  const shape = matrixShapeOf(weights, node);
  const blockSize = checkBlockSize(sizeOf(node, 'block_size'));
  checkPacked(weights, node, 4, blockSize);
  const [type, readCodebook] =
    BNB4_TYPES[node.numbers.get('quant_type') ?? -1] ?? refuseFile('its MatMulBnb4 node has no quant_type of 0 or 1');
  const { bytes } = storedArray(weights.values, supported('uint4'), shape);
  const scale = flat(scaleOf(node, 2));
  const blocks = Math.ceil(countOf(shape) / blockSize);
  if (scale.shape[0] !== blocks) refuseFile(`its absmax has ${scale.shape[0]} values; expected ${blocks}`);
  const readScales = (range: Rows, job?: Job): Promise<Tensor> => readRows(scale, range, job);
  const form = readingFlatBlocks({ bytes, shape, blockSize, readScales, readCodebook });
  return { shape, encoding: `bitsandbytes ${type}, blocks of ${blockSize}`, form, scale };
}
