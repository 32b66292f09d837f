// The messages that a rewritten model gains.
import { ATTRIBUTE, DATA_TYPES, GRAPH, MODEL, NODE, OPSET, TENSOR, VALUE_INFO } from './schema.js';
import { messageField, numberField, textField, type Wire } from './splice.js';

const ATTRIBUTE_TYPE = { field: 20, int: 2, string: 3 } as const;

export const dataTypeOf = (dtype: string): number =>
  Number(Object.entries(DATA_TYPES).find(([, type]) => type.name === dtype)?.[0]);

export interface TensorHead {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
}

export function initializer({ name, dtype, shape }: TensorHead, ...fields: Wire[]): Wire {
  const dims = shape.flatMap((size) => numberField(TENSOR.dims, size));
  const type = numberField(TENSOR.dataType, dataTypeOf(dtype));
  return messageField(GRAPH.initializer, dims, type, textField(TENSOR.name, name), ...fields);
}

/** Its type is a tensor_type of an elem_type and a shape, whose dims each have a dim_value. */
export function graphInput({ name, dtype, shape }: TensorHead): Wire {
  const dims = shape.flatMap((size) => messageField(1, numberField(1, size)));
  const type = messageField(2, messageField(1, numberField(1, dataTypeOf(dtype)), messageField(2, dims)));
  return messageField(GRAPH.input, textField(VALUE_INFO.name, name), type);
}

/** A name is text, or bytes of the old file. */
export type Name = string | Wire;

export const nameField = (number: number, name: Name): Wire =>
  typeof name === 'string' ? textField(number, name) : messageField(number, name);

export function node(
  opType: string,
  inputs: readonly Name[],
  output: Name,
  attributes: Record<string, number | string> = {},
  ...fields: Wire[]
): Wire {
  const attribute = ([name, value]: [string, number | string]): Wire =>
    messageField(
      NODE.attribute,
      textField(ATTRIBUTE.name, name),
      typeof value === 'number' ? numberField(ATTRIBUTE.int, value) : textField(ATTRIBUTE.string, value),
      numberField(ATTRIBUTE_TYPE.field, ATTRIBUTE_TYPE[typeof value === 'number' ? 'int' : 'string']),
    );
  return messageField(
    GRAPH.node,
    inputs.flatMap((input) => nameField(NODE.input, input)),
    nameField(NODE.output, output),
    textField(NODE.opType, opType),
    Object.entries(attributes).flatMap(attribute),
    ...fields,
  );
}

export const opsetImport = (domain: string, version: number): Wire =>
  messageField(MODEL.opsetImport, textField(OPSET.domain, domain), numberField(OPSET.version, version));

export const pair = (number: number, key: string, value: string): Wire =>
  messageField(number, textField(1, key), textField(2, value));
