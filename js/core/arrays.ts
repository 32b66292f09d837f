// Reads the one array that a tensor's elements are stored in.

import { BIT_ORDERS, BYTE_ORDERS } from '../generated/tables.js';
import { type Bytes, bytesOf, isRaw } from './bytes.js';
import { Call } from './call.js';
import { BOOL, type DTypeInfo, dtypeNamed, dtypeOfArray, kindOfArray, readDType } from './dtypes.js';
import type { DESCRIPTION_KEYS } from './keys.js';
import { isNumbers, type Precision, readNumbers } from './numbers.js';
import { type Operand, operandOf, type Parameters } from './operand.js';
import { type Fields, readChoice, readInteger, readOptionalIntegers } from './options.js';
import { describe, explaining, refuse, refuseValue } from './refuse.js';

export type ArrayDescription = Fields<(typeof DESCRIPTION_KEYS)[number]>;

const BYTE_KEYS = ['rowBytes', 'bitOffset', 'byteOrder'] as const;

/** The short way for a bare TypedArray, which says all there is to know. */
export function readTypedArray(array: unknown, name: string): Operand {
  const bytes = bytesOf(array, name) as Bytes;
  const dtype = dtypeOfArray(bytes.kind) as DTypeInfo;
  const none = undefined;
  return {
    bytes,
    dtype,
    shape: none,
    bitOrder: none,
    rowBytes: none,
    bitOffset: none,
    byteOrder: none,
    parameters: none,
    ggmlType: none,
    sparsity: none,
  };
}

export function readData(
  data: unknown,
  name: string,
  precision: Precision,
  description: ArrayDescription,
  parameters: Parameters | undefined,
): Operand {
  const { dtype: dtypeName, shape: givenShape, bitOrder: orderName, rowBytes: givenRowBytes } = description;
  const stated =
    dtypeName === undefined ? undefined : (dtypeNamed(dtypeName) ?? readDType(dtypeName, `the dtype of ${name}`));
  const shape = readOptionalIntegers(givenShape, 'shape');
  const bitOrder = readChoice(orderName, 'bitOrder', BIT_ORDERS);
  const rowBytes = readInteger(givenRowBytes, 'rowBytes', 'SHAPE');
  const bitOffset = readInteger(description.bitOffset, 'bitOffset', 'SHAPE');
  const byteOrder = readChoice(description.byteOrder, 'byteOrder', BYTE_ORDERS);
  if (isNumbers(data)) {
    const ofBytes = BYTE_KEYS.find((key) => description[key] !== undefined);
    if (ofBytes) refuse('ARGUMENT', `${name} has ${ofBytes}, but its data is plain numbers; expected bytes`);
    return operandOf(convertNumbers(data, name, precision, stated, shape, bitOrder), parameters);
  }

  const bytes =
    bytesOf(data, name) ?? refuseValue('ARGUMENT', name, data, 'a TypedArray, numbers, or an object with such data');
  const dtype =
    stated ??
    dtypeOfArray(bytes.kind) ??
    refuse('DTYPE', `${name} is ${describe(data)} without a dtype; expected { data, dtype }`);
  const own = kindOfArray(dtype, bitOrder !== undefined);
  const fits = bytes.kind === own || isRaw(bytes) || (bytes.kind === 'Float16Array' && dtype.name === 'float16');
  if (!fits) {
    const packed = bitOrder === undefined ? '' : 'packed ';
    refuse(
      'DTYPE',
      `${name} is ${packed}${dtype.name} in ${describe(data)}; expected ${own} or raw bytes. To convert values, use cast() or pack()`,
    );
  }
  const operand = {
    bytes,
    dtype,
    shape,
    bitOrder,
    rowBytes,
    bitOffset,
    byteOrder,
    parameters,
    ggmlType: undefined,
    sparsity: undefined,
  };
  if (description.byteOrder === 'big' && !isRaw(bytes)) {
    refuse(
      'ARGUMENT',
      `${name} has byteOrder 'big', but its data is ${describe(data)}; expected raw bytes, such as a Uint8Array of its buffer`,
    );
  }
  return operand;
}

function convertNumbers(
  numbers: unknown,
  name: string,
  precision: Precision,
  stated: DTypeInfo | undefined,
  shape: number[] | undefined,
  bitOrder: number | undefined,
): Operand {
  const read = readNumbers(numbers, name, stated?.name === 'bool' ? 'logical' : stated ? 'exact' : precision);
  // The module would speak of bytes, which the caller never saw.
  const count = shape?.reduce((product, size) => product * size, 1) ?? read.data.length;
  if (count !== read.data.length)
    refuse('SHAPE', `${name} has ${read.data.length} numbers; expected ${count} for the shape [${shape?.join(', ')}]`);
  const bytes = bytesOf(read.data, name) as Bytes;
  const dtype = bytes.kind === 'Uint8Array' ? BOOL : (dtypeOfArray(bytes.kind) as DTypeInfo);
  const values = {
    bytes,
    dtype,
    shape: shape ?? read.shape,
    bitOrder: stated ? undefined : bitOrder,
    rowBytes: undefined,
    parameters: undefined,
  };
  if (!stated) return values;
  const convert = (): Call => new Call().tensor(values).run((wasm) => wasm.cast(stated.code, bitOrder ?? -1, true));
  const { result } = explaining(`a plain array in ${name} holds values and not bytes`, convert);
  return readData(result.data, name, precision, result, undefined);
}
