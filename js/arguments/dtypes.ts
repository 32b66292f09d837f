import { refuseValue } from '../runtime/refuse.js';
import type { DType } from '../types.js';
import type { ArrayType } from './bytes.js';

export interface DTypeInfo {
  readonly name: DType;
  /** `kind * 256 + bits`, with the `Kind` of src/tensorbits/dtype.h. */
  readonly code: number;
  /** Absent for a dtype that is always packed. */
  readonly array: ArrayType | undefined;
}

/** In the order of `BitOrder` in C++. */
export const BIT_ORDERS = ['lsb', 'msb', 'mindspore'] as const;

const byName = new Map<unknown, DTypeInfo>();
const byCode = new Map<number, DTypeInfo>();
const byArrayKind = new Map<string, DTypeInfo>();

function define(name: DType, kind: number, bits: number, array?: ArrayType): DTypeInfo {
  const info = { name, code: kind * 256 + bits, array };
  byName.set(name, info);
  byCode.set(info.code, info);
  if (array && !byArrayKind.has(array.name)) byArrayKind.set(array.name, info);
  return info;
}

const UNSIGNED: Record<number, ArrayType> = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array };
const SIGNED: Record<number, ArrayType> = { 8: Int8Array, 16: Int16Array, 32: Int32Array };
for (let bits = 1; bits <= 32; bits++) {
  define(`uint${bits}` as DType, 0, bits, UNSIGNED[bits]);
  define(`int${bits}` as DType, 1, bits, SIGNED[bits]);
}
export const UINT64: DTypeInfo = define('uint64', 0, 64, BigUint64Array);
export const INT64: DTypeInfo = define('int64', 1, 64, BigInt64Array);
define('bool', 2, 8, Uint8Array);
export const FLOAT64: DTypeInfo = define('float64', 3, 64, Float64Array);
export const FLOAT32: DTypeInfo = define('float32', 4, 32, Float32Array);
byArrayKind.set('Float16Array', define('float16', 5, 16, Uint16Array));
define('bfloat16', 6, 16, Uint16Array);
define('float8e4m3fn', 7, 8, Uint8Array);
define('float8e5m2', 8, 8, Uint8Array);
define('float8e8m0', 9, 8, Uint8Array);
define('float4e2m1', 10, 4);
define('nf4', 11, 4);
export const UINT8: DTypeInfo = readDType('uint8', 'dtype');
byArrayKind.set('Uint8ClampedArray', UINT8);

export function readDType(value: unknown, name: string): DTypeInfo {
  const expected =
    'uint1 to uint32, int1 to int32, uint64, int64, bool, float64, float32, float16, bfloat16, float8e4m3fn, float8e5m2, float8e8m0, float4e2m1 or nf4';
  return byName.get(value) ?? refuseValue('DTYPE', name, value, expected);
}

export function dtypeFromCode(code: number): DTypeInfo {
  return byCode.get(code) as DTypeInfo;
}

/** The dtype that a TypedArray has when none is stated. Other views and buffers have none. */
export function dtypeOfArray(kind: string): DTypeInfo | undefined {
  return byArrayKind.get(kind);
}

export function arrayTypeOf(dtype: DTypeInfo, hasBitOrder: boolean): ArrayType {
  return (hasBitOrder ? undefined : dtype.array) ?? Uint8Array;
}
