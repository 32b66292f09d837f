import { BIT_ORDERS, BYTE_ORDERS, GGML_TYPES } from '../generated/tables.js';
import type { GgmlType } from '../types.js';
import { type Bytes, bytesOf, isRaw, isTypedArray } from './bytes.js';
import { Call } from './call.js';
import { explaining } from './context.js';
import { BOOL, type DTypeInfo, dtypeNamed, dtypeOfArray, FLOAT64, kindOfArray, readDType } from './dtypes.js';
import { checkView, type DESCRIPTION_KEYS, PARAMETER_KEYS, refuseMisleadingKeys } from './keys.js';
import { isNumbers, type Precision, readNumbers } from './numbers.js';
import { type Grouping, isBigEndian, type Level, type Operand, operandOf, type Parameters } from './operand.js';
import {
  type Fields,
  isRecord,
  readChoice,
  readFields,
  readFill,
  readInteger,
  readIntegers,
  readList,
  readOptionalIntegers,
} from './options.js';
import { describe, refuse, refuseValue } from './refuse.js';

type Description = Fields<(typeof DESCRIPTION_KEYS)[number] | 'ggmlType'>;
type ParameterFields = Fields<(typeof PARAMETER_KEYS)[number]>;

const BYTE_KEYS = ['rowBytes', 'bitOffset', 'byteOrder'] as const;
const SPARSE_KEYS = ['values', 'levels', 'traversalOrder', 'blockMap', 'shape', 'fill', ...PARAMETER_KEYS] as const;
const LEVEL_KEYS = ['format', 'size', 'segments', 'indices'] as const;
/** A key of another library's sparse format, and the function that takes it. */
const SPARSE_MAKERS = {
  rowPointers: 'fromCsr',
  columnPointers: 'fromCsc',
  indices: 'fromCoo',
  coordinates: 'fromCoo',
  mask: 'fromBitmask',
};
const NO_DESCRIPTION: Description = {};

/** Reads a tensor of any form. `stated` fills in or replaces what it says of itself. */
export function readOperand(
  value: unknown,
  name: string,
  precision: Precision = 'moved',
  stated: Description = NO_DESCRIPTION,
): Operand {
  if (stated === NO_DESCRIPTION && isTypedArray(value)) return readArray(value, name);
  if (isRecord(value) && 'data' in value) return readTensorObject(value, name, precision, stated);
  if (isRecord(value) && 'values' in value && !(Symbol.toStringTag in value)) return readSparse(value, name, precision);
  return readDescribed(value, name, precision, stated, undefined);
}

/** Reads a plain or quantized tensor. */
export function readTensor(value: unknown, name: string, precision?: Precision, stated?: Description): Operand {
  const operand = readOperand(value, name, precision, stated);
  if (operand.sparsity) refuse('ARGUMENT', `${name} is sparse; expected densify() first`);
  if (operand.ggmlType !== undefined)
    refuse('ARGUMENT', `${name} is in GGML blocks; expected dequantize() or dequantizeGgml() first`);
  return operand;
}

function readTensorObject(
  value: Record<string, unknown>,
  name: string,
  precision: Precision,
  stated: Description,
): Operand {
  const { data, dtype = value.type, shape = value.dims, bitOrder, rowBytes, bitOffset, byteOrder, scale } = value;
  if (typeof data === 'function') {
    refuse(
      'ARGUMENT',
      `${name} has a data() method, as a TensorFlow.js tensor t does; expected { data: await t.data(), shape: t.shape }`,
    );
  }
  refuseMisleadingKeys(value, name);
  const isView = checkView(value, shape, name);
  const parameters = scale === undefined ? undefined : readParameters(scale, value, precision, isView);
  if (!parameters) refuseParametersWithoutScale(value, name);
  // onnxruntime keeps its packed int4 in an Int8Array.
  const signedBytes = dtype === 'int4' && value.type === dtype ? bytesOf(data, name) : undefined;
  const stored =
    signedBytes?.kind === 'Int8Array'
      ? new Uint8Array(signedBytes.buffer, signedBytes.byteOffset, signedBytes.byteLength)
      : data;
  const description = {
    dtype: stated.dtype === undefined ? dtype : stated.dtype,
    shape: stated.shape === undefined ? shape : stated.shape,
    bitOrder: stated.bitOrder === undefined ? bitOrder : stated.bitOrder,
    rowBytes: stated.rowBytes === undefined ? rowBytes : stated.rowBytes,
    bitOffset: stated.bitOffset === undefined ? bitOffset : stated.bitOffset,
    byteOrder: stated.byteOrder === undefined ? byteOrder : stated.byteOrder,
    ggmlType:
      stated.ggmlType === undefined ? ownGgmlType(value.ggmlType, data, stated.dtype ?? dtype, name) : stated.ggmlType,
  };
  return readDescribed(stored, name, precision, description, parameters);
}

/** Beside a dtype, or numbers that have been decoded, a `ggmlType` only says where they came from. */
function ownGgmlType(ggmlType: unknown, data: unknown, dtype: unknown, name: string): unknown {
  const bytes = ggmlType !== undefined && dtype === undefined ? bytesOf(data, name) : undefined;
  return bytes && isRaw(bytes) ? ggmlType : undefined;
}

function refuseParametersWithoutScale(fields: ParameterFields, name: string): void {
  const { zeroPoint, codebook, groupIndex, offset } = fields;
  // A strided view has an offset too, and one of 0 changes nothing.
  const hasOffset = offset !== undefined && offset !== null && offset !== 0 && offset !== 0n;
  if (zeroPoint === undefined && codebook === undefined && groupIndex === undefined && !hasOffset) return;
  const key = Object.entries({ zeroPoint, codebook, groupIndex, offset }).find(([, given]) => given !== undefined)?.[0];
  refuse(
    'ARGUMENT',
    `${name} has ${hasOffset && key === 'offset' ? 'an' : 'a'} ${key} but no scale; expected a scale beside it`,
  );
}

/** Reads a sparse tensor, and refuses any other form. */
export function readSparse(value: unknown, name: string, precision: Precision = 'moved'): Operand {
  if (isRecord(value) && value.levels === undefined) {
    if ('data' in value) refuse('ARGUMENT', `${name} is dense; expected a sparse tensor, or sparsify() first`);
    const maker = Object.entries(SPARSE_MAKERS).find(([key]) => key in value)?.[1];
    if (maker) refuse('ARGUMENT', `${name} has no levels; expected ${maker}() first`);
  }
  const given = readFields(value, name, SPARSE_KEYS);
  const { scale } = given;
  const values = readTensor(given.values, 'values', precision);
  if (scale === undefined) refuseParametersWithoutScale(given, name);
  else if (values.parameters) refuse('ARGUMENT', `${name} and its values both have a scale; expected only one of them`);
  const sparsity = {
    levels: readList(given.levels, 'levels', readLevel),
    traversalOrder: readOptionalIntegers(given.traversalOrder, 'traversalOrder', 'FORMAT'),
    blockMap: readOptionalIntegers(given.blockMap, 'blockMap', 'FORMAT'),
    shape: readOptionalIntegers(given.shape, 'shape', 'FORMAT'),
    fill: readFill(given.fill),
    groupsFollowEntries: scale === undefined,
  };
  return operandOf(
    values,
    scale === undefined ? values.parameters : readParameters(scale, given, precision),
    undefined,
    sparsity,
  );
}

function readLevel(value: unknown, index: number): Level {
  const { format, size: givenSize, segments, indices } = readFields(value, 'a level', LEVEL_KEYS, 'FORMAT');
  const size = readInteger(givenSize, "a level's size", 'FORMAT');
  if (format === 'dense') return { size, segments: undefined, indices: undefined };
  if (format !== 'csr') refuseValue('FORMAT', `the format of levels[${index}]`, format, "'dense' or 'csr'");
  if (segments === undefined || indices === undefined)
    refuse('FORMAT', `levels[${index}] is csr; expected it to have segments and indices`);
  return { size, segments: readIndices(segments, 'segments'), indices: readIndices(indices, 'indices') };
}

export function readIndices(value: unknown, name: string): Operand {
  return readUnscaledTensor(value, name, 'exact');
}

export function readGgmlType(type: unknown, name: string, use: 'decode' | 'encode' = 'decode'): number {
  const serves = (key: string): boolean => use === 'decode' || GGML_TYPES[key as GgmlType].encodes;
  if (typeof type === 'string' && Object.hasOwn(GGML_TYPES, type) && serves(type))
    return GGML_TYPES[type as GgmlType].id;
  return refuseValue('DTYPE', name, type, `one of ${Object.keys(GGML_TYPES).filter(serves).join(', ')}`);
}

function readDescribed(
  data: unknown,
  name: string,
  precision: Precision,
  description: Description,
  parameters: Parameters | undefined,
): Operand {
  if (description.ggmlType === undefined) return readData(data, name, precision, description, parameters);
  const type = readGgmlType(description.ggmlType, 'ggmlType');
  if (description.dtype !== undefined)
    refuse('ARGUMENT', `${name} has a dtype and a ggmlType; expected only one of them`);
  if (!bytesOf(data, name)) refuseValue('ARGUMENT', name, data, 'a Uint8Array, a DataView or an ArrayBuffer');
  return operandOf(readData(data, name, precision, { ...description, dtype: 'uint8' }, undefined), parameters, type);
}

/** Reads a tensor to compute with, in a way that would lose a scale. */
export function readUnscaledTensor(value: unknown, name: string, precision: Precision = 'float32'): Operand {
  if (isRecord(value) && value.scale !== undefined) {
    refuse(
      'ARGUMENT',
      `${name} is quantized, and its scale would be lost; expected a tensor without one, such as dequantize() gives`,
    );
  }
  return readTensor(value, name, precision);
}

export function readOptionalTensor(value: unknown, name: string, precision?: Precision): Operand | undefined {
  return value === undefined ? undefined : readUnscaledTensor(value, name, precision);
}

export function readGrouping({ axis, blockSize }: ParameterFields): Grouping {
  return {
    axis: readInteger(axis, 'axis', 'SHAPE'),
    blockSize:
      typeof blockSize === 'object'
        ? readIntegers(blockSize, 'blockSize')
        : readInteger(blockSize, 'blockSize', 'SHAPE'),
  };
}

export function readParameters(
  scale: unknown,
  fields: ParameterFields,
  precision: Precision,
  ignoresOffset = false,
): Parameters {
  const { axis, blockSize } = readGrouping(fields);
  const scales = readUnscaledTensor(scale, 'scale', precision);
  const beside = scales.dtype === FLOAT64 ? 'exact' : precision;
  return {
    scale: scales,
    zeroPoint: readOptionalTensor(fields.zeroPoint, 'zeroPoint', 'exact'),
    offset: ignoresOffset ? undefined : readOptionalTensor(fields.offset, 'offset', beside),
    codebook: readOptionalTensor(fields.codebook, 'codebook', beside),
    groupIndex: readOptionalTensor(fields.groupIndex, 'groupIndex', 'exact'),
    axis,
    blockSize,
  };
}

/** The short way for a bare TypedArray, which says all there is to know. */
function readArray(array: unknown, name: string): Operand {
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

function readData(
  data: unknown,
  name: string,
  precision: Precision,
  description: Description,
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
    return { ...convertNumbers(data, name, precision, stated, shape, bitOrder), parameters };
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
  if (isBigEndian(operand) && !isRaw(bytes)) {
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
  return readTensor(explaining(`a plain array in ${name} holds values and not bytes`, convert).result, name);
}
