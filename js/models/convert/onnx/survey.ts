// What the rewriter needs to know of a model, with the place of each thing in the file.
import { refuse } from '../../../core/refuse.js';
import type { Constant, OnnxFile } from '../../formats/onnx/constants.js';
import { Flow } from '../../formats/onnx/flow.js';
import { asConstant, asNode, GraphWalk, type Node, Scope } from '../../formats/onnx/graph.js';
import { delimited, type Field, lastFields, readText, visitFields } from '../../formats/onnx/protobuf.js';
import { readOpset } from '../../formats/onnx/reader.js';
import { GRAPH, MODEL, VALUE_INFO } from '../../formats/onnx/schema.js';
import { hasChannelAttributes } from '../../formats/onnx/weights.js';
import type { Span } from '../../io/header.js';

/** An initializer or a Constant node. */
export interface Definition {
  readonly constant: Constant;
  readonly field: Field;
  readonly graph: Span;
  readonly isNested: boolean;
  /** The inputs, outputs and value_info that state its type. */
  readonly declarations: Field[];
}

export interface Survey {
  readonly irVersion: number;
  /** Of the standard operators. */
  readonly opset: number;
  readonly domains: ReadonlySet<string>;
  readonly isForTraining: boolean;
  /** In the order of the model's tensors. */
  readonly definitions: readonly Definition[];
  readonly nodeFields: ReadonlyMap<Node, Field>;
  /** Of every value in every graph. */
  readonly names: ReadonlySet<string>;
  readonly flow: Flow;
}

const DECLARING: readonly number[] = [GRAPH.input, GRAPH.output, GRAPH.valueInfo];

export async function surveyOf(file: OnnxFile): Promise<Survey> {
  const { header } = file;
  const definitions = new Map<Constant | undefined, Definition>();
  const nodeFields = new Map<Node, Field>();
  const declarations: [Field, Scope][] = [];
  const scopes = new Set<Scope>();
  const walk = new GraphWalk(file, hasChannelAttributes, (field, graph, scope, value) => {
    const [constant, node] = [asConstant(value), asNode(value)];
    scopes.add(scope);
    if (constant) definitions.set(constant, { constant, field, graph, isNested: scope.depth > 0, declarations: [] });
    else if (node) nodeFields.set(node, field);
    else if (DECLARING.includes(field.number)) declarations.push([field, scope]);
  });

  const main = new Scope();
  const opsets = new Map<string, number>();
  let [irVersion, isForTraining] = [0, false];
  await visitFields(header, { start: 0, end: header.file.size }, async (field) => {
    if (field.number === MODEL.irVersion) irVersion = field.value;
    else if (field.number === MODEL.opsetImport) opsets.set(...(await readOpset(header, delimited(field))));
    else if (field.number === MODEL.trainingInfo) isForTraining = true;
    else if (field.number === MODEL.graph) await walk.walk(delimited(field), main);
  });
  if (!scopes.has(main))
    refuse('ARGUMENT', 'the file has no graph; expected a model, as only one can be written as ONNX');
  if (!walk.hasAllNodes) refuse('LIMIT', 'the graph has too many nodes to follow its weights through');

  for (const [field, scope] of declarations) {
    const name = (await lastFields(header, delimited(field), VALUE_INFO.name))[VALUE_INFO.name];
    definitions.get(asConstant(scope.find(name && (await readText(header, name)))))?.declarations.push(field);
  }
  return {
    irVersion,
    opset: opsets.get('') ?? opsets.get('ai.onnx') ?? 1,
    domains: new Set(opsets.keys()),
    isForTraining,
    definitions: [...definitions.values()],
    nodeFields,
    names: new Set([...scopes].flatMap((scope) => [...scope.names.keys()])),
    flow: new Flow(header, walk, () => undefined),
  };
}
