// Reads a tensor argument in any of its forms.

import { GGML_TYPES } from '../generated/tables.js';
import type { GgmlType } from '../types.js';
import { type ArrayDescription, readData, readTypedArray } from './arrays.js';
import { bytesOf, isRaw, isTypedArray } from './bytes.js';
import { FLOAT64 } from './dtypes.js';
import { checkView, PARAMETER_KEYS, refuseMisleadingKeys } from './keys.js';
import type { Precision } from './numbers.js';
import { type Grouping, type Level, type Operand, operandOf, type Parameters } from './operand.js';
import {
  type Fields,
  isList,
  isRecord,
  readFields,
  readFill,
  readInteger,
  readIntegers,
  readList,
  readOptionalIntegers,
} from './options.js';
import { refuse, refuseValue } from './refuse.js';

type Description = ArrayDescription & Fields<'ggmlType'>;
type ParameterFields = Fields<(typeof PARAMETER_KEYS)[number]>;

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
  if (stated === NO_DESCRIPTION && isTypedArray(value)) return readTypedArray(value, name);
  if (isRecord(value) && 'data' in value) return readTensorObject(value, name, precision, stated);
  if (isRecord(value) && 'values' in value && !(Symbol.toStringTag in value)) return readSparse(value, name, precision);
  return readDescribed(value, name, precision, stated, undefined);
}

/** Reads a plain or quantized tensor. */
export function readTensor(value: unknown, name: string, precision?: Precision): Operand {
  const operand = readOperand(value, name, precision);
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
  refuse('ARGUMENT', `${name} has ${key === 'offset' ? 'an' : 'a'} ${key} but no scale; expected a scale beside it`);
}

/** Reads a sparse tensor, and refuses any other form. */
export function readSparse(value: unknown, name: string, precision: Precision = 'moved'): Operand {
  if (isList(value) || (isRecord(value) && 'data' in value))
    refuse('ARGUMENT', `${name} is dense; expected a sparse tensor, or sparsify() first`);
  if (isRecord(value) && value.levels === undefined) {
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

/** Reads an array, or the bytes of GGML blocks, that says nothing of itself. */
export function readDescribed(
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
