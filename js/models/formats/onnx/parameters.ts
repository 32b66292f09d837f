// ONNX keeps a tensor's scale on the nodes that consume it, each in a place of its own.
import { dequantize } from '../../../api.js';
import { quote, refuseFile } from '../../io/errors.js';
import { computedRegion } from '../../io/region.js';
import type { Scaling } from '../../tensors/scaling.js';
import { countOf, readRows, type StoredArray } from '../../tensors/stored-array.js';
import type { Flow } from './flow.js';
import { asConstant, asNode, type Node, sourceOf } from './graph.js';
import { arrayOf } from './storage.js';

/** Finds the parameters that a node has for one input, of `rank` axes. They are not yet fitted to its shape. */
export type FindScaling = (node: Node, rank: number, flow: Flow) => Scaling;

export function parameterOf(node: Node, input: number, what: string): StoredArray | undefined {
  const name = node.inputs[input];
  if (!name) return undefined;
  const constant = asConstant(sourceOf(node, input));
  if (!constant || constant.indices) refuseFile(`its ${what} ${quote(name)} in ${node.opType} is not a dense constant`);
  return arrayOf(constant);
}

export function scaleOf(node: Node, input: number): StoredArray {
  return parameterOf(node, input, 'scale') ?? refuseFile(`its ${node.opType} node has no scale`);
}

/** For an operator that has them as inputs. Several run along `axis`. */
export function atInputs(scale: number, zeroPoint: number, axis?: number): FindScaling {
  return (node) => {
    const scaling = { scale: scaleOf(node, scale), zeroPoint: parameterOf(node, zeroPoint, 'zero point'), axis };
    if (axis === undefined && countOf(scaling.scale.shape) !== 1)
      refuseFile(`${node.opType} has several scales for it; expected one`);
    return scaling;
  };
}

export const ofDequantizeLinear: FindScaling = (node, rank, flow) => ({
  // onnxruntime's quantizer leaves the default axis, 1, on the biases that it scales per channel.
  ...atInputs(1, 2, node.numbers.get('axis') ?? (rank === 1 ? 0 : 1))(node, rank, flow),
  blockSize: node.numbers.get('block_size') || undefined,
});

export const ofGemmWeights: FindScaling = (node, rank, flow) =>
  atInputs(4, 5, node.numbers.get('transB') ? 0 : -1)(node, rank, flow);

/** The bias of QLinearConv or QGemm counts in steps of the input's scale times the weights'. */
export const ofBias: FindScaling = (node) => {
  // The operator's definition and onnxruntime's quantizer differ on whether alpha is part of the step.
  if ((node.numbers.get('alpha') ?? 1) !== 1) refuseFile(`it is the bias of a ${node.opType} whose alpha is not 1`);
  const [ofInput, ofWeights] = [scaleOf(node, 1), scaleOf(node, 4)];
  const bytes = computedRegion(4 * countOf(ofWeights.shape), async () => {
    const { data } = dequantize(await readRows(ofWeights), { scale: await readRows(ofInput) });
    return new Uint8Array(data.buffer);
  });
  return { scale: { bytes, dtype: 'float32', shape: ofWeights.shape }, axis: -1 };
};

/** The one node of a type that takes the output of `node`, and the node that makes its other input. */
function nextStep(node: Node | undefined, opType: string, flow: Flow): [step?: Node, other?: Node | undefined] {
  const [use, another] = node ? flow.usesOf(node).filter((each) => each.node.opType === opType) : [];
  return use && !another ? [use.node, asNode(sourceOf(use.node, 1 - use.input))] : [];
}

/**
 * MatMulInteger and ConvInteger take no scales. Their output is cast, and multiplied by the product of both inputs'
 * scales. So several scales lie along the output's axis of channels, which `outputAxis` counts from the end.
 */
export function afterCast(input: 0 | 1, axis: number, outputAxis: (rank: number) => number = () => axis): FindScaling {
  return (node, rank, flow) => {
    const [cast] = nextStep(nextStep(node, 'Add', flow)[0] ?? node, 'Cast', flow);
    const [, product] = nextStep(cast, 'Mul', flow);
    const quantizer = asNode(sourceOf(node, 1 - input));
    const othersScale = quantizer?.opType === 'QuantizeLinear' && sourceOf(quantizer, 1);
    const factors = [0, 1].filter((i) => {
      const source = product?.opType === 'Mul' ? sourceOf(product, i) : undefined;
      return asConstant(source) && source !== othersScale;
    });
    // Rows gathered from a quantized table have a constant scale too. onnxruntime names each after its zero point.
    const ownName = node.inputs[input + 2]?.replace(/zero_point$/, 'scale');
    const factor =
      factors.find((i) => factors.length === 1 || product?.inputs[i] === ownName) ??
      refuseFile(`no scale of its own follows ${node.opType}`);
    const scale = scaleOf(product as Node, factor);
    if (![1, scale.shape.at(outputAxis(rank))].includes(countOf(scale.shape)))
      refuseFile(`the scales that follow ${node.opType} are not along its channels`);
    return { scale, zeroPoint: parameterOf(node, input + 2, 'zero point'), axis };
  };
}
