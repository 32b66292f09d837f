// Which values of a graph are weights: factors of a product, and tables.
import type { Flow, Use } from './flow.js';
import type { Node, Value } from './graph.js';

/** The axes of a weight along which its output channels lie. */
type Channels = (axes: number[], node: Node) => number[];

const rows: Channels = (axes) => axes.slice(0, -1);
const columns: Channels = (axes) => axes.filter((axis) => axis !== axes.length - 2);
const flag = (node: Node, name: string): number => (node.numbers.get(name) ? 1 : 0);

const MATMUL = { 0: rows, 1: columns };
const GEMM: Record<number, Channels> = {
  0: (_, node) => [flag(node, 'transA')],
  1: (_, node) => [1 - flag(node, 'transB')],
};
const CONV = { 1: () => [0] };
const RECURRENT = { 1: rows, 2: rows };

/** By the input that takes the weight. */
const WEIGHTED = new Map<string, Record<number, Channels>>(
  Object.entries<Record<number, Channels>>({
    MatMul: MATMUL,
    FusedMatMul: MATMUL,
    Einsum: MATMUL,
    Attention: { 1: columns },
    Gemm: GEMM,
    FusedGemm: GEMM,
    Conv: CONV,
    FusedConv: CONV,
    // With groups, the first axis tells output channels apart too.
    ConvTranspose: { 1: (_, node) => ((node.numbers.get('group') ?? 1) > 1 ? [0, 1] : [1]) },
    Gather: { 0: (axes, node) => [axes.at(node.numbers.get('axis') ?? 0) ?? 0] },
    EmbedLayerNormalization: { 2: rows, 3: rows, 4: rows },
    LSTM: RECURRENT,
    GRU: RECURRENT,
    RNN: RECURRENT,
  }),
);

const REARRANGING = 'Transpose Reshape Flatten Squeeze Unsqueeze Slice Split Concat Expand'.split(' ');
const FLOAT_TYPES = [1, 10, 11, 16];
/** The most nodes that may lie between a weight and the operators that take it. */
const MAX_STEPS = 256;

/** Whether `channelsOf` reads the attributes of this operator. */
export const hasChannelAttributes = (opType: string): boolean => opType === 'Cast' || WEIGHTED.has(opType);

/** Past the Cast, Mul and Cast that may restore it. */
export function firstUseOf(weight: Value, flow: Flow): Use | undefined {
  let [use] = flow.usesOf(weight);
  for (const opType of ['Cast', 'Mul', 'Cast']) if (use?.node.opType === opType) [use] = flow.usesOf(use.node);
  return use;
}

/** For an operator that multiplies by a matrix: the axis of it that is summed over. */
export function summedAxisIn({ node, input }: Use): number | undefined {
  if (input !== 1) return undefined;
  if (node.opType === 'MatMulNBits') return 1;
  return node.opType === 'MatMul' || node.opType === 'Gemm' ? flag(node, 'transB') : undefined;
}

type Order = 'same' | 'swapped' | 'other';

function orderAfter({ opType, numbers }: Node, input: number, order: Order, rank: number): Order | undefined {
  if (input > 0 && opType !== 'Concat') return undefined;
  if (opType === 'Identity' || (opType === 'Cast' && FLOAT_TYPES.includes(numbers.get('to') ?? 1))) return order;
  if (opType === 'Transpose' && rank === 2 && order === 'same') return 'swapped';
  return REARRANGING.includes(opType) ? 'other' : undefined;
}

/** The axes of its channels, by its first use. It is undefined if anything takes the value as other than a weight. */
export function channelsOf(weight: Value, rank: number, flow: Flow): number[] | undefined {
  const axes = Array.from({ length: rank }, (_, axis) => axis);
  let channels: number[] | undefined;
  // A Map goes on to the entries that are added while it is walked.
  const reached = new Map<Value, Order>().set(weight, 'same');
  for (const [value, order] of reached) {
    for (const { node, input } of flow.usesOf(value)) {
      const find = WEIGHTED.get(node.opType)?.[input];
      const next = orderAfter(node, input, order, rank);
      if (find && order === 'other') channels ??= rows(axes, node);
      else if (find) channels ??= find(axes, node).map((axis) => (order === 'same' ? axis : 1 - axis));
      else if (next && reached.size < MAX_STEPS) reached.set(node, reached.get(node) ?? next);
      else if (node.opType !== 'Shape') return undefined;
    }
  }
  return channels;
}
