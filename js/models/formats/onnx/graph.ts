import type { Span } from '../../io/header.js';
import { checkLimit, MAX_NESTING } from '../../io/limits.js';
import { mostTensors } from '../../tensors/limits.js';
import { type Constant, type OnnxFile, readBareValue, readSparseTensor, readTensor } from './constants.js';
import { delimited, ENTRY_COST, type Field, lastFields, readFloat, readText, visitFields } from './protobuf.js';
import { ATTRIBUTE, GRAPH, NODE, RANK_PATH, VALUE_INFO } from './schema.js';

const KNOWN_DOMAINS = ['', 'ai.onnx', 'com.microsoft'];
/** Past this many nodes, inputs and outputs, only the nodes that are wanted are kept. */
const MAX_LINKS = 2 ** 19;
/** About the memory of a wanted node and of the scaling that is made of it. */
const WANTED_NODE_COST = 512;

/** Stands in for the node that takes what a nested graph gives. */
const NESTED_OUTPUT = 'subgraph output';

export interface Node {
  /** With its domain, unless that is ONNX's or onnxruntime's. */
  readonly opType: string;
  readonly scope: Scope;
  /** An optional input that is left out is ''. */
  readonly inputs: string[];
  /** The attributes that are single numbers. Only a wanted node has them. */
  readonly numbers: ReadonlyMap<string, number>;
}

export interface GraphInput {
  readonly rank: number | undefined;
}

/** What a name stands for. A node stands for each of its outputs. */
export type Value = Constant | Node | GraphInput;

export const asNode = (value: Value | undefined): Node | undefined => (value && 'opType' in value ? value : undefined);
export const asConstant = (value: Value | undefined): Constant | undefined =>
  value && 'values' in value ? value : undefined;

/** The names of one graph, which hide those of the graphs around it. */
export class Scope {
  readonly names = new Map<string, Value>();
  readonly depth: number;

  constructor(private readonly outer?: Scope) {
    this.depth = outer ? outer.depth + 1 : 0;
  }

  find(name: string | undefined): Value | undefined {
    return name ? (this.names.get(name) ?? this.outer?.find(name)) : undefined;
  }
}

/** Where an input comes from, through nodes that hand on their first input. A file may have put those in a cycle. */
export function sourceOf(node: Node, input: number, through: readonly string[] = ['Identity']): Value | undefined {
  let value = node.scope.find(node.inputs[input]);
  for (let steps = 0; steps < MAX_NESTING; steps++) {
    const producer = asNode(value);
    if (!producer || !through.includes(producer.opType)) break;
    value = producer.scope.find(producer.inputs[0]);
  }
  return value;
}

const NO_NUMBERS: Node['numbers'] = new Map();

/** Collects the constants and the nodes of a graph, and of those nested in it. */
export class GraphWalk {
  readonly constants: Constant[] = [];
  readonly nodes: Node[] = [];
  #links = 0;

  constructor(
    private readonly file: OnnxFile,
    private readonly isWanted: (opType: string) => boolean,
    /** Hears of each field of each graph, with what it defines. */
    private readonly onField?: (field: Field, graph: Span, scope: Scope, value: Value | undefined) => void,
  ) {}

  get hasAllNodes(): boolean {
    return this.#links <= MAX_LINKS;
  }

  async walk(graph: Span, scope: Scope): Promise<void> {
    checkLimit(scope.depth, MAX_NESTING, 'the nesting of graphs');
    const { file } = this;
    await visitFields(file.header, graph, async (field) => {
      let value: Value | undefined;
      if (field.number === GRAPH.node) value = await this.#readNode(delimited(field), scope);
      else if (field.number === GRAPH.initializer) value = this.#add(await readTensor(file, delimited(field)), scope);
      else if (field.number === GRAPH.sparseInitializer)
        value = this.#add(await readSparseTensor(file, delimited(field)), scope);
      else if (field.number === GRAPH.input) await this.#readInput(delimited(field), scope);
      else if (field.number === GRAPH.output && scope.depth > 0 && this.hasAllNodes) {
        const inputs = await this.#texts(delimited(field), VALUE_INFO.name);
        this.#keep({ opType: NESTED_OUTPUT, scope, inputs, numbers: NO_NUMBERS }, []);
      }
      this.onField?.(field, graph, scope, value);
    });
  }

  #add(constant: Constant, scope: Scope): Constant {
    checkLimit(this.constants.push(constant), mostTensors(this.file.header.file.size), 'the number of tensors');
    scope.names.set(constant.name, constant);
    return constant;
  }

  #keep(node: Node, outputs: readonly string[]): Node {
    const links = 1 + node.inputs.length + outputs.length;
    this.#links += links;
    if (!this.hasAllNodes) this.file.header.spend(links * ENTRY_COST);
    this.nodes.push(node);
    for (const output of outputs) node.scope.names.set(output, node);
    return node;
  }

  async #texts(message: Span, number: number): Promise<string[]> {
    const { header } = this.file;
    const texts: string[] = [];
    await visitFields(
      header,
      message,
      (field) => field.number === number && readText(header, field).then((text) => texts.push(text)),
    );
    // A copy has no spare room.
    return texts.slice();
  }

  async #readInput(message: Span, scope: Scope): Promise<void> {
    const { header } = this.file;
    const [name = ''] = await this.#texts(message, VALUE_INFO.name);
    if (scope.names.has(name)) return;
    header.spend(ENTRY_COST);
    let shape: Span | undefined = message;
    for (const number of RANK_PATH) shape &&= (await lastFields(header, shape, number))[number];
    let rank = 0;
    if (shape) await visitFields(header, shape, () => void rank++);
    scope.names.set(name, { rank: shape && rank });
  }

  async #readNode(message: Span, scope: Scope): Promise<Value | undefined> {
    const { header } = this.file;
    const last = await lastFields(header, message, NODE.domain);
    const textOf = async (field: Field | undefined): Promise<string> => (field ? readText(header, field) : '');
    const [domain, name] = [await textOf(last[NODE.domain]), await textOf(last[NODE.opType])];
    const opType = KNOWN_DOMAINS.includes(domain) ? name : `${domain}.${name}`;

    const isWanted = this.isWanted(opType);
    if (isWanted) header.spend(WANTED_NODE_COST);
    const numbers = isWanted && last[NODE.attribute] ? new Map<string, number>() : undefined;
    let defined: Value | undefined;
    if (opType !== 'Constant' && (isWanted || this.hasAllNodes)) {
      const inputs = await this.#texts(message, NODE.input);
      defined = this.#keep(
        { opType, scope, inputs, numbers: numbers ?? NO_NUMBERS },
        await this.#texts(message, NODE.output),
      );
    }
    if (!last[NODE.attribute]) return defined;

    const readAttribute = async (attribute: Span): Promise<void> => {
      const fields = await this.#walkAttribute(attribute, scope);
      if (numbers) {
        const [integer, float] = [fields[ATTRIBUTE.int], fields[ATTRIBUTE.float]];
        header.spend(ENTRY_COST);
        const value = integer?.value || (float ? await readFloat(header, float) : 0);
        numbers.set(await textOf(fields[ATTRIBUTE.name]), value);
      }
      if (opType !== 'Constant') return;
      const constant = await this.#readValue(await textOf(fields[ATTRIBUTE.name]), attribute, fields);
      if (constant) defined = this.#add({ ...constant, name: await textOf(last[NODE.output]) }, scope);
    };
    await visitFields(header, message, (field) => field.number === NODE.attribute && readAttribute(delimited(field)));
    return defined;
  }

  /** Walks the graphs in an attribute, and returns the last of each of its fields. */
  async #walkAttribute(attribute: Span, scope: Scope): Promise<Record<number, Field>> {
    const fields: Record<number, Field> = {};
    await visitFields(this.file.header, attribute, (field) => {
      if (field.number <= ATTRIBUTE.sparseTensor) fields[field.number] = field;
      if (field.number !== ATTRIBUTE.graph && field.number !== ATTRIBUTE.graphs) return undefined;
      this.file.header.spend(ENTRY_COST);
      return this.walk(delimited(field), new Scope(scope));
    });
    return fields;
  }

  #readValue(key: string, attribute: Span, fields: Record<number, Field>): Promise<Constant | undefined> {
    const dense = fields[ATTRIBUTE.tensor];
    const sparse = fields[ATTRIBUTE.sparseTensor];
    if (key === 'value' && dense) return readTensor(this.file, delimited(dense));
    if (key === 'sparse_value' && sparse) return readSparseTensor(this.file, delimited(sparse));
    return readBareValue(this.file.header, key, attribute);
  }
}
