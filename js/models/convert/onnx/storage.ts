// Where the values of the new model's tensors go: into the model, or into one file beside it.
import { type OnnxFile, readTensor } from '../../formats/onnx/constants.js';
import { pair } from '../../formats/onnx/messages.js';
import { delimited, type Field, visitFields } from '../../formats/onnx/protobuf.js';
import { ATTRIBUTE, EXTERNAL_LOCATION, GRAPH, MODEL, NODE, SPARSE_TENSOR, TENSOR } from '../../formats/onnx/schema.js';
import {
  copyOf,
  type Deferred,
  fieldsOf,
  messageField,
  numberField,
  type Segment,
  type Splice,
  type Wire,
  without,
} from '../../formats/onnx/splice.js';
import type { Header, Span } from '../../io/header.js';
import { checkLimit, MAX_NESTING } from '../../io/limits.js';

/** Shape inference needs the small tensors in the model itself. */
const SMALLEST_EXTERNAL = 1024;
const ALIGNMENT = 64;

export const RAW_FIELDS = [TENSOR.rawData, TENSOR.externalData, TENSOR.dataLocation];

export class Storage {
  /** The data file. */
  readonly external: Segment[] = [];
  #size = 0;

  /** Without the name of a data file, all values go into the model. */
  constructor(readonly location?: string) {}

  /** The fields that give a tensor these values. */
  store(values: Deferred, isExternal = this.isExternal(values)): Wire {
    if (!isExternal) return messageField(TENSOR.rawData, [values]);
    const offset = Math.ceil(this.#size / ALIGNMENT) * ALIGNMENT;
    this.external.push(new Uint8Array(offset - this.#size), values);
    this.#size = offset + values.size;
    return Object.entries({ location: this.location, offset, length: values.size })
      .flatMap(([key, value]) => pair(TENSOR.externalData, key, `${value}`))
      .concat(numberField(TENSOR.dataLocation, EXTERNAL_LOCATION));
  }

  isExternal({ size }: { size: number }): boolean {
    return this.location !== undefined && size >= SMALLEST_EXTERNAL;
  }
}

/** For each kind of message, the fields that may lead to a tensor. */
const HOLDERS: Record<string, Record<number, string>> = {
  model: { [MODEL.graph]: 'graph', [MODEL.trainingInfo]: 'training', [MODEL.functions]: 'function' },
  training: { 1: 'graph', 2: 'graph' },
  function: { 7: 'node', 11: 'attribute' },
  graph: { [GRAPH.node]: 'node', [GRAPH.initializer]: 'tensor', [GRAPH.sparseInitializer]: 'sparse' },
  node: { [NODE.attribute]: 'attribute' },
  attribute: {
    [ATTRIBUTE.tensor]: 'tensor',
    [ATTRIBUTE.tensors]: 'tensor',
    [ATTRIBUTE.graph]: 'graph',
    [ATTRIBUTE.graphs]: 'graph',
    [ATTRIBUTE.sparseTensor]: 'sparse',
    [ATTRIBUTE.sparseTensors]: 'sparse',
  },
  sparse: { [SPARSE_TENSOR.values]: 'tensor', [SPARSE_TENSOR.indices]: 'tensor' },
};

/** Every tensor within a message, in functions and attributes too, apart from those in the fields at `skipped`. */
export async function tensorsIn(
  header: Header,
  message: Span,
  kind: string,
  skipped: ReadonlySet<number> = new Set(),
): Promise<Field[]> {
  const tensors: Field[] = [];
  async function search(span: Span, holder: string, depth: number): Promise<void> {
    checkLimit(Math.floor(depth / 3) - 1, MAX_NESTING, 'the nesting of graphs');
    await visitFields(header, span, (field) => {
      const inner = HOLDERS[holder]?.[field.number];
      if (!inner || skipped.has(field.start)) return undefined;
      return inner === 'tensor' ? void tensors.push(field) : search(delimited(field), inner, depth + 1);
    });
  }
  await search(message, kind, 0);
  return tensors;
}

/** The new model must not lean on the old one's data files, so a tensor that stays may still have to move. */
export async function moveValues(file: OnnxFile, tensor: Field, storage: Storage, splice: Splice): Promise<void> {
  const fields = await fieldsOf(file.header, delimited(tensor));
  const last = (number: number): Field | undefined => fields.findLast((field) => field.number === number);
  const wasExternal = last(TENSOR.dataLocation)?.value === EXTERNAL_LOCATION;
  if (!wasExternal && !(storage.location && last(TENSOR.rawData))) return;
  const { values } = await readTensor(file, tensor);
  if (wasExternal || storage.isExternal(values))
    splice.replace(
      tensor,
      messageField(tensor.number, without(fields, RAW_FIELDS), storage.store(copyOf(values, file.header))),
    );
}
