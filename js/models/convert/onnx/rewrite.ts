// Puts smaller weights into a graph, with the nodes that restore them. The stored codes keep the weight's name.
import type { OnnxFile } from '../../formats/onnx/constants.js';
import type { Node } from '../../formats/onnx/graph.js';
import {
  dataTypeOf,
  graphInput,
  initializer,
  type Name,
  nameField,
  node,
  opsetImport,
} from '../../formats/onnx/messages.js';
import type { Field } from '../../formats/onnx/protobuf.js';
import { GRAPH, NODE, TENSOR, TYPED_FIELDS } from '../../formats/onnx/schema.js';
import {
  type Deferred,
  fieldsOf,
  messageField,
  Splice,
  sizeOf,
  textField,
  type Wire,
  without,
} from '../../formats/onnx/splice.js';
import { countOf } from '../../tensors/stored-array.js';
import { byteLengthOf, type Change, FIRST_IR_WITH_CONSTANTS, FIRST_MODERN_OPSET } from './choices.js';
import type { ArrayShape } from './encoders.js';
import { moveValues, RAW_FIELDS, type Storage, tensorsIn } from './storage.js';
import type { Definition, Survey } from './survey.js';

const RUNTIME_DOMAIN = 'com.microsoft';
const FIRST_OPSET_WITH_NUMBERED_CAST = 6;
const TYPE_NAMES: Record<string, string> = { float16: 'FLOAT16', float32: 'FLOAT', float64: 'DOUBLE' };

const TENSOR_FIELDS = [
  TENSOR.dims,
  TENSOR.dataType,
  TENSOR.name,
  TENSOR.int32Data,
  ...Object.values(TYPED_FIELDS),
  ...RAW_FIELDS,
];
const OPERATOR_FIELDS = [NODE.input, NODE.output, NODE.opType, NODE.attribute, NODE.domain];

/** What changes in a node that takes weights. */
interface Consumer {
  readonly inputs: Map<number, string>;
  /** For one that becomes MatMulNBits. */
  product?: { parameters: string[]; attributes: Record<string, number> };
}

export class Rewriter {
  readonly #splice: Splice;
  readonly #names: Set<string>;
  readonly #consumers = new Map<Node, Consumer>();
  readonly #replaced = new Set<number>();

  constructor(
    private readonly file: OnnxFile,
    private readonly survey: Survey,
    private readonly storage: Storage,
  ) {
    this.#splice = new Splice(file.header);
    this.#names = new Set(survey.names);
  }

  async change(definition: Definition, { to, encoder }: Change): Promise<void> {
    const { constant, field, graph, declarations } = definition;
    const { header } = this.file;
    const arrays = encoder.arrays.map((array, i) => ({
      ...(to === 'int8' && i === 1 ? this.#broadcastable(array) : array),
      name: i === 0 ? constant.name : this.#freshName(`${constant.name}_${i === 1 ? 'scale' : 'zero_point'}`),
    }));
    const isNode = field.number === GRAPH.node;
    const [tensor = field] = isNode ? await tensorsIn(header, field, 'node') : [];
    const others = without(await fieldsOf(header, tensor), TENSOR_FIELDS);
    const values = this.#valuesOf(encoder);
    // All in one file, where the codes come first.
    const isExternal = this.storage.isExternal(values[0] as Deferred);
    const stored = arrays.map((array, i) =>
      initializer(array, i === 0 ? others : [], this.storage.store(values[i] as Deferred, isExternal)),
    );
    this.#splice.replace(field, ...stored);
    if (this.survey.irVersion < FIRST_IR_WITH_CONSTANTS) this.#splice.add(graph, 'last', arrays.flatMap(graphInput));
    this.#replaced.add(field.start);
    for (const declaration of declarations) this.#splice.replace(declaration);

    const parameters = arrays.slice(1).map(({ name }) => name);
    const uses = this.survey.flow.usesOf(constant);
    if (to === 'int4') {
      const [N = 0, , halfBlock = 0] = arrays[0]?.shape ?? [];
      const attributes = { K: countOf(constant.shape) / N, N, bits: 4, block_size: 2 * halfBlock };
      for (const use of uses) this.#consumerOf(use.node).product = { parameters, attributes };
      return;
    }
    const ofConstantNode = isNode ? without(await fieldsOf(header, field), OPERATOR_FIELDS) : [];
    const restored = this.#restore(definition, encoder.arrays[1], parameters, ofConstantNode);
    for (const use of uses) this.#consumerOf(use.node).inputs.set(use.input, restored);
  }

  /** The new model. */
  async finish(): Promise<Wire> {
    const { header } = this.file;
    for (const [consumer, changes] of this.#consumers)
      await this.#rewriteConsumer(this.survey.nodeFields.get(consumer) as Field, changes);
    for (const tensor of await tensorsIn(header, { start: 0, end: header.file.size }, 'model', this.#replaced))
      await moveValues(this.file, tensor, this.storage, this.#splice);
    const needsDomain = [...this.#consumers.values()].some(({ product }) => product);
    const imports = needsDomain && !this.survey.domains.has(RUNTIME_DOMAIN) ? opsetImport(RUNTIME_DOMAIN, 1) : [];
    return [...(await this.#splice.apply()), ...imports];
  }

  #freshName(wanted: string): string {
    let name = wanted;
    for (let i = this.#names.size; this.#names.has(name); i++) name = `${wanted}_${i}`;
    this.#names.add(name);
    return name;
  }

  #consumerOf(consumer: Node): Consumer {
    if (!this.#consumers.has(consumer)) this.#consumers.set(consumer, { inputs: new Map() });
    return this.#consumers.get(consumer) as Consumer;
  }

  /** Older broadcasting takes a vector and its axis. */
  #broadcastable(scales: ArrayShape): ArrayShape {
    return this.survey.opset < FIRST_MODERN_OPSET ? { ...scales, shape: [Math.max(...scales.shape)] } : scales;
  }

  /** The codes pass as they are made, and the weight's other arrays wait in memory for their turn. */
  #valuesOf(encoder: Change['encoder']): Deferred[] {
    const { job } = this.file.header;
    const waiting = encoder.arrays.map((): Uint8Array[] => []);
    async function* codes(): AsyncGenerator<Uint8Array> {
      for await (const step of encoder.steps(job)) {
        for (let i = 1; i < step.length; i++) waiting[i]?.push(step[i] as Uint8Array);
        yield step[0] as Uint8Array;
      }
    }
    return encoder.arrays.map((array, i) => ({
      size: byteLengthOf(array),
      chunks:
        i === 0
          ? codes
          : async function* () {
              yield* waiting[i]?.splice(0) ?? [];
            },
    }));
  }

  /** Cast and Mul are in every opset, and a runtime folds them as it loads. Gives the name of their result. */
  #restore(
    { constant, graph }: Definition,
    scales: ArrayShape | undefined,
    parameters: string[],
    fields: Wire,
  ): string {
    const { opset } = this.survey;
    let value = constant.name;
    const add = (opType: string, inputs: string[], attributes: Record<string, number | string>): void => {
      const output = this.#freshName(`${constant.name}_${opType.toLowerCase()}`);
      this.#splice.add(
        graph,
        'first',
        node(opType, [value, ...inputs], output, attributes, value === constant.name ? fields : []),
      );
      value = output;
    };
    const castTo = (dtype: string): void =>
      add('Cast', [], {
        to: opset < FIRST_OPSET_WITH_NUMBERED_CAST ? (TYPE_NAMES[dtype] as string) : dataTypeOf(dtype),
      });
    if (scales) {
      castTo(scales.dtype);
      const axis = scales.shape.indexOf(Math.max(...scales.shape));
      add('Mul', parameters, opset < FIRST_MODERN_OPSET ? { broadcast: 1, axis } : {});
    }
    if (scales?.dtype !== constant.type.name) castTo(constant.type.name);
    return value;
  }

  async #rewriteConsumer(field: Field, { inputs: renamed, product }: Consumer): Promise<void> {
    const fields = await fieldsOf(this.file.header, field);
    const namesAt = (number: number): Wire[] => fields.filter((each) => each.number === number).map((each) => [each]);
    const inputs = namesAt(NODE.input).map((name, i): Name => renamed.get(i) ?? name);
    if (!product) {
      const named = inputs.flatMap((input) => nameField(NODE.input, input));
      return this.#splice.replace(field, messageField(GRAPH.node, named, without(fields, [NODE.input])));
    }
    const [[input = '', codes = '', bias], [output = '']] = [inputs, namesAt(NODE.output)];
    const hasBias = typeof bias === 'string' || sizeOf(bias ?? []) > 0;
    const result = hasBias ? this.#freshName(`${product.parameters[0]}_product`) : output;
    const others = [textField(NODE.domain, RUNTIME_DOMAIN), without(fields, OPERATOR_FIELDS)];
    this.#splice.replace(
      field,
      node('MatMulNBits', [input, codes, ...product.parameters], result, product.attributes, ...others),
      hasBias ? node('Add', [result, bias as Name], output) : [],
    );
  }
}
