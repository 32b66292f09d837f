// The operators that take codes, and what each makes of them.
import { refuseFile } from '../../io/errors.js';
import { fitScaling, type Scaling } from '../../tensors/scaling.js';
import { countOf } from '../../tensors/stored-array.js';
import type { Reading } from './agreement.js';
import type { Constant } from './constants.js';
import type { Arrival, Flow } from './flow.js';
import { asConstant, type Node, sourceOf } from './graph.js';
import { readGatherBlockQuantized, readMatMulBnb4, readMatMulNBits } from './packed.js';
import { afterCast, atInputs, type FindScaling, ofBias, ofDequantizeLinear, ofGemmWeights } from './parameters.js';
import { formOf } from './storage.js';

type ReadPacked = (weights: Constant, node: Node) => Reading;

const readUnsupported: ReadPacked = (_, { opType }) =>
  refuseFile(`it holds the weights of a ${opType} node, which is not supported`);

/** By the input that holds the codes. */
const PACKED = new Map<string, Record<number, ReadPacked>>([
  ['MatMulNBits', { 1: readMatMulNBits }],
  ['MatMulBnb4', { 1: readMatMulBnb4 }],
  ['GatherBlockQuantized', { 0: readGatherBlockQuantized }],
  ['MatMulFpQ4', { 1: readUnsupported }],
  ['QMoE', { 2: readUnsupported, 5: readUnsupported, 8: readUnsupported }],
]);

const ELEMENTWISE = { 0: atInputs(1, 2), 3: atInputs(4, 5) };

/** These take a code in each element. */
const UNPACKED = new Map<string, Record<number, FindScaling>>([
  ['DequantizeLinear', { 0: ofDequantizeLinear }],
  ['MatMulInteger', { 0: afterCast(0, -2), 1: afterCast(1, -1) }],
  ['ConvInteger', { 0: afterCast(0, 0, (rank) => -rank), 1: afterCast(1, 0, (rank) => 1 - rank) }],
  ['QLinearConv', { 0: atInputs(1, 2), 3: atInputs(4, 5, 0), 8: ofBias }],
  ['QLinearMatMul', { 0: atInputs(1, 2, -2), 3: atInputs(4, 5, -1) }],
  ['QGemm', { 0: atInputs(1, 2), 3: ofGemmWeights, 6: ofBias }],
  ['QLinearAdd', ELEMENTWISE],
  ['QLinearMul', ELEMENTWISE],
  ['DynamicQuantizeMatMul', { 1: atInputs(2, 3, -1) }],
  ['MatMulIntegerToFloat', { 0: atInputs(2, 4), 1: atInputs(3, 5, -1) }],
  ['QAttention', { 0: atInputs(3, 6), 1: atInputs(4, 7, -1) }],
]);

export const codeInputsOf = (opType: string): object | undefined => PACKED.get(opType) ?? UNPACKED.get(opType);

/** Whether a DequantizeLinear node's scale or zero point is no constant, so that the file does not hold it. */
export function scalesAtRunTime({ node }: Arrival): boolean {
  return node.opType === 'DequantizeLinear' && [1, 2].some((i) => node.inputs[i] && !asConstant(sourceOf(node, i)));
}

/** Whether a constant is nothing without this node's reading of it, so that `read` shares a refusal. */
export function isDefinedBy(constant: Constant, { node, input }: Arrival): boolean {
  const takesItself = node.scope.find(node.inputs[input]) === constant;
  return takesItself && (node.opType === 'DequantizeLinear' || PACKED.has(node.opType));
}

/** The axis of a table that is `axis` of what `gather` takes from it. The indices' axes stand in for the gathered one. */
function axisBefore(gather: Node, axis: number, rank: number): number | undefined {
  const gathered = ((gather.numbers.get('axis') ?? 0) + rank) % rank;
  if (axis >= 0 && axis < gathered) return axis;
  const indices = sourceOf(gather, 1);
  const indexRank = indices && 'rank' in indices ? indices.rank : asConstant(indices)?.shape.length;
  const fromEnd = axis < 0 ? axis : axis - ((indexRank ?? Number.NaN) + rank - 1);
  return fromEnd < 0 && rank + fromEnd > gathered ? fromEnd : undefined;
}

function traceBack(scaling: Scaling, { node, route }: Arrival, rank: number): Scaling {
  const { scale, zeroPoint, blockSize, axis = -1 } = scaling;
  const isUniform = [scale, zeroPoint].every((each) => typeof each !== 'object' || countOf(each.shape) === 1);
  if (route === 'direct' || isUniform) return scaling;
  const before = typeof route === 'object' && blockSize === undefined ? axisBefore(route, axis, rank) : undefined;
  return { ...scaling, axis: before ?? refuseFile(`it is rearranged before ${node.opType} scales it by groups`) };
}

/** The parameters of a batch of matrices have its axes too, as in `[2, 1, 5]`, and are broadcast. */
function overBatch(scaling: Scaling, { opType }: Node, shape: readonly number[]): Scaling {
  const grid = scaling.scale.shape;
  if (grid.length < 3 || !/^(QLinearMatMul|DynamicQuantizeMatMul|MatMulIntegerToFloat)$/.test(opType)) return scaling;
  const blockSize = shape.map((size, axis) => (grid.at(axis - shape.length) === size ? 1 : Math.max(size, 1)));
  return { ...scaling, axis: undefined, blockSize };
}

export function readAs(weights: Constant, arrival: Arrival, flow: Flow): Reading {
  const { node, input, route } = arrival;
  const readPacked = PACKED.get(node.opType)?.[input];
  if (route === 'computed' || route === 'cast' || (readPacked && route !== 'direct'))
    refuseFile(`it is changed on its way to ${node.opType}`);
  if (readPacked) return readPacked(weights, node);

  const { shape, type } = weights;
  const findScaling = UNPACKED.get(node.opType)?.[input] as FindScaling;
  const given = overBatch(findScaling(node, shape.length, flow), node, shape);
  return {
    shape,
    encoding: type.name,
    form: formOf(weights, fitScaling(shape, traceBack(given, arrival, shape.length))),
  };
}
