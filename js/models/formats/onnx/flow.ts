// Follows a constant through the graph, to the operators that scale it or that might.
import { quote } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import type { Constant } from './constants.js';
import { asConstant, asNode, type GraphWalk, type Node, sourceOf, type Value } from './graph.js';

const words = (text: string): string[] => text.split(/\s+/);

/** Their output has only values of their first input. */
const MOVING = words(`Identity Gather GatherElements GatherND Transpose Reshape Flatten Squeeze Unsqueeze Slice Split
  Expand Tile Pad Compress Trilu Concat Where`);
const CASTING = ['Cast', 'CastLike'];
/** They may be a step in unpacking codes, or in taking off a zero point. */
const COMPUTING = words('Add Sub Mul Div Mod Neg Clip Min Max BitShift BitwiseAnd BitwiseOr BitwiseXor BitwiseNot');
/** A scale may follow them in place of going before. */
const LINEAR = words('MatMul Gemm Conv ConvTranspose');
/** The other operators that are known to take plain integers. */
const PLAIN = words(`Shape Size Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor Not NonZero Abs Sign Pow Range
  OneHot CumSum TopK ArgMax ArgMin ReduceMax ReduceMin ReduceSum Unique ScatterElements ScatterND EyeLike
  QuantizeLinear`);
const STEP_COST = 32;

export interface Use {
  readonly node: Node;
  readonly input: number;
}

/** What has become of a constant on its way: nothing, one Gather (that node), more moves, arithmetic, or a Cast. */
export type Route = 'direct' | Node | 'moved' | 'computed' | 'cast';

export interface Arrival extends Use {
  readonly route: Route;
}

/** Which inputs hold codes, for an operator whose other inputs are known to be plain. */
export type CodeInputs = (opType: string) => object | undefined;

const isNarrow = ({ type }: Constant): boolean => /^(u?int(2|4|8|16)$|float[48]e)/.test(type.name);
const isFloat = (constant: Constant | undefined): boolean => Boolean(constant?.type.name.includes('float'));

function routeAfter({ node, input, route }: Arrival): Route | undefined {
  const { opType } = node;
  const isData = opType === 'Concat' || (opType === 'Where' ? input > 0 : input === 0);
  if (!isData || !MOVING.includes(opType)) return undefined;
  if (opType === 'Identity' || route === 'computed' || route === 'cast') return route;
  return opType === 'Gather' && route === 'direct' ? node : 'moved';
}

/** The constant that the other input of a binary operator is made from. */
function otherOperand({ node, input }: Use): Constant | undefined {
  return asConstant(sourceOf(node, input === 0 ? 1 : 0, [...MOVING, ...CASTING]));
}

function computedRouteAfter(arrival: Arrival): Route | undefined {
  const { node, input, route } = arrival;
  if (CASTING.includes(node.opType)) return input === 0 ? 'cast' : undefined;
  if (route === 'cast' && LINEAR.includes(node.opType)) return 'cast';
  // A mask is joined with what the model computes, and codes with constants.
  const isOnConstants = node.inputs.length === 1 || otherOperand(arrival);
  if (input !== 0 || !COMPUTING.includes(node.opType) || !isOnConstants) return undefined;
  return route === 'cast' ? route : 'computed';
}

/** Why a narrow constant that gets this far cannot be taken for plain numbers. */
function signIn(arrival: Arrival): string | undefined {
  const { node, input, route } = arrival;
  const { opType } = node;
  if (route === 'cast') {
    const isScaled = (opType === 'Mul' || (opType === 'Div' && input === 0)) && isFloat(otherOperand(arrival));
    if (isScaled) return `a Cast and a ${opType} scale it`;
    if (!opType.includes('.')) return undefined;
  }
  if ([MOVING, CASTING, COMPUTING, PLAIN].some((known) => known.includes(opType))) return undefined;
  // In each of the QLinear operators, a zero point comes right after its scale.
  if (opType.startsWith('QLinear') && isFloat(asConstant(sourceOf(node, input - 1)))) return undefined;
  return `it goes to ${quote(opType)}`;
}

/** An int32 that is added to an integer product is a bias in the product's own units. */
function signInWide({ node, input }: Use): string | undefined {
  const product = node.opType === 'Add' ? asNode(sourceOf(node, 1 - input))?.opType : undefined;
  return product?.endsWith('Integer') ? `it is the bias of ${product}` : undefined;
}

export class Flow {
  readonly #uses = new Map<Value, Use[]>();

  constructor(
    private readonly header: Header,
    private readonly graph: Pick<GraphWalk, 'nodes' | 'hasAllNodes'>,
    private readonly codeInputs: CodeInputs,
  ) {
    for (const node of graph.nodes) {
      for (const [input, name] of node.inputs.entries()) {
        const value = node.scope.find(name);
        const uses = value && this.#uses.get(value);
        if (uses) uses.push({ node, input });
        else if (value) this.#uses.set(value, [{ node, input }]);
      }
    }
  }

  usesOf(value: Value): readonly Use[] {
    return this.#uses.get(value) ?? [];
  }

  /** The operators that take a constant as their codes, and any other sign that it holds codes. */
  trace(constant: Constant): { arrivals: Arrival[]; sign: string | undefined } {
    const arrivals: Arrival[] = [];
    const narrow = isNarrow(constant);
    let sign = narrow && !this.graph.hasAllNodes ? 'the graph is too large to follow it through' : undefined;
    const mayBeCodes = narrow || constant.type.name === 'int32';
    // A Map goes on to the entries that are added while it is walked.
    const reached = new Map<Value, Route>().set(constant, 'direct');
    for (const [value, route] of reached) {
      for (const use of this.usesOf(value)) {
        if (value !== constant) this.header.spend(STEP_COST);
        const arrival = { ...use, route };
        const inputs = this.codeInputs(use.node.opType);
        if (inputs && use.input in inputs) arrivals.push(arrival);
        if (inputs || !mayBeCodes) continue;
        sign ??= narrow ? signIn(arrival) : signInWide(use);
        const next = routeAfter(arrival) ?? (narrow ? computedRouteAfter(arrival) : undefined);
        if (next && !reached.has(use.node)) reached.set(use.node, next);
      }
    }
    return { arrivals, sign };
  }
}
