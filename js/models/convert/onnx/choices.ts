// What each constant of an ONNX model becomes, and why.
import type { Constant } from '../../formats/onnx/constants.js';
import type { Use } from '../../formats/onnx/flow.js';
import { GRAPH } from '../../formats/onnx/schema.js';
import { channelsOf, summedAxisIn } from '../../formats/onnx/weights.js';
import type { Job } from '../../io/job.js';
import { bitsOf, bytesFor, countOf } from '../../tensors/stored-array.js';
import { type Encoding, Reach } from '../encoding.js';
import type { Target } from '../target.js';
import { type ArrayShape, bytesByChannel, type Encoder, halves, nibblesInBlocks, tilesOf } from './encoders.js';
import type { Definition, Survey } from './survey.js';

export interface Change {
  readonly to: string;
  readonly encoder: Encoder;
}

/** A constant without a change stays as it is. */
export interface Choice {
  readonly change?: Change;
  readonly reason?: string | undefined;
}

const FEWEST_ELEMENTS = 1024;
const FLOATS = ['float16', 'bfloat16', 'float32', 'float64'];
/** From this version on, an initializer need not be an input, and one that is may be replaced by the caller. */
export const FIRST_IR_WITH_CONSTANTS = 4;
/** The first opset with NumPy's broadcasting, and the oldest that onnxruntime runs. */
export const FIRST_MODERN_OPSET = 7;

export const byteLengthOf = ({ dtype, shape }: ArrayShape): number => bytesFor(countOf(shape), bitsOf(dtype));
export const bytesMadeBy = ({ arrays }: Encoder): number => arrays.reduce((sum, array) => sum + byteLengthOf(array), 0);

function reasonToKeep(
  { constant, declarations, isNested }: Definition,
  survey: Survey,
  to: string,
): string | undefined {
  const { name, type, shape, values, indices } = constant;
  const isDeclaredAs = (number: number): boolean => declarations.some((field) => field.number === number);
  const isOld = survey.irVersion < FIRST_IR_WITH_CONSTANTS;
  if (!FLOATS.includes(type.name)) return 'not floats';
  if (countOf(shape) < FEWEST_ELEMENTS) return `under ${FEWEST_ELEMENTS} elements`;
  if (shape.filter((size) => size > 1).length < 2) return 'vectors, such as biases and norms';
  if (to === 'float16' && type.bits === 16) return 'already 16 bits';
  if (indices) return 'sparse';
  if (survey.isForTraining) return 'in a model that is being trained';
  if (isDeclaredAs(GRAPH.output)) return 'also an output';
  if (isDeclaredAs(GRAPH.input) && !isOld) return 'also an input, which a caller may replace';
  if (isNested && isOld) return `in a subgraph, before IR version ${FIRST_IR_WITH_CONSTANTS}`;
  if (name.includes('\ufffd')) return 'a name that is not UTF-8';
  return values.size === bytesFor(countOf(shape), type.bits ?? 0) ? undefined : 'bytes that do not fit the shape';
}

/** Whether MatMulNBits can stand in for the node. */
function isPlainProduct({ node: { opType, numbers }, input }: Use): boolean {
  const isUnscaled = ['alpha', 'beta'].every((name) => (numbers.get(name) ?? 1) === 1);
  return input === 1 && (opType === 'MatMul' || (opType === 'Gemm' && isUnscaled && !numbers.get('transA')));
}

const takesRows = (use: Use): boolean => summedAxisIn(use) === 1;

function forMatMulNBits(weight: Constant, { flow, opset }: Survey, blockSize: number): Encoder | undefined {
  const uses = flow.usesOf(weight);
  const hasRows = uses.some(takesRows);
  const applies =
    opset >= FIRST_MODERN_OPSET &&
    weight.shape.length === 2 &&
    ['float32', 'float16'].includes(weight.type.name) &&
    uses.every((use) => isPlainProduct(use) && takesRows(use) === hasRows);
  return applies ? nibblesInBlocks(weight, blockSize, hasRows) : undefined;
}

async function misfitOf(weight: Constant, encoding: Encoding, job: Job): Promise<string | undefined> {
  const reach = new Reach();
  for await (const tile of tilesOf(weight, job)) reach.add(tile);
  return reach.misfitIn(encoding);
}

function bestChange(weight: Constant, channels: number[], survey: Survey, encoding: Encoding): Choice {
  const { type: to } = encoding;
  if (encoding.kind !== 'scaled') return { change: { to, encoder: halves(weight) } };
  // Older broadcasting takes only a run of axes.
  const bytes = bytesByChannel(weight, survey.opset < FIRST_MODERN_OPSET ? channels.slice(-1) : channels);
  const nibbles = to === 'int4' ? forMatMulNBits(weight, survey, encoding.blockSize) : undefined;
  if (nibbles && bytesMadeBy(nibbles) < bytesMadeBy(bytes)) return { change: { to, encoder: nibbles } };
  if (bytesMadeBy(bytes) >= weight.values.size) return { reason: 'no smaller with scales' };
  const reason = nibbles ? 'too thin for blocks' : 'not a matrix that MatMulNBits can take';
  return { change: { to: 'int8', encoder: bytes }, reason: to === 'int4' ? reason : undefined };
}

export async function choose(
  definition: Definition,
  survey: Survey,
  { encoding }: Target,
  keep: readonly RegExp[],
  job: Job,
): Promise<Choice> {
  const { constant } = definition;
  const reason = keep.some((pattern) => constant.name.search(pattern) >= 0)
    ? 'asked to keep'
    : reasonToKeep(definition, survey, encoding.type);
  if (reason) return { reason };
  const channels = channelsOf(constant, constant.shape.length, survey.flow);
  if (!channels) return { reason: 'not a weight of a product or a table' };
  const choice = bestChange(constant, channels, survey, encoding);
  const misfit = choice.change && (await misfitOf(constant, encoding, job));
  return misfit ? { reason: misfit } : choice;
}
