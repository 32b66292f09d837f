import { INTEGER_CODES, NAMED_DTYPES, WIDEST_PACKED_INTEGER } from '../generated/tables.js';
import type { DType } from '../types.js';
import type { ArrayType } from './bytes.js';
import { refuseValue } from './refuse.js';

export interface DTypeInfo {
  readonly name: DType;
  /** What the module knows it by. */
  readonly code: number;
  /** Absent for a dtype that is always packed. */
  readonly array: ArrayType | undefined;
  /** The name of that array, as a function's `name` is slow to read. */
  readonly kind: string | undefined;
}

const byName = new Map<unknown, DTypeInfo>();
const byCode = new Map<number, DTypeInfo>();
const byArrayKind = new Map<string, DTypeInfo>();

function define(name: DType, code: number, array?: ArrayType): void {
  const info = { name, code, array, kind: array?.name };
  byName.set(name, info);
  byCode.set(code, info);
  if (array && !byArrayKind.has(array.name)) byArrayKind.set(array.name, info);
}

for (const [prefix, code] of Object.entries(INTEGER_CODES))
  for (let bits = 1; bits <= WIDEST_PACKED_INTEGER; bits++) define(`${prefix}${bits}` as DType, code + bits);
define('uint0', INTEGER_CODES.uint);
for (const [name, code, array] of NAMED_DTYPES) define(name, code, array);

const ALL_NAMES = [
  ...Object.keys(INTEGER_CODES).map(
    (prefix) => `${prefix}${prefix === 'uint' ? 0 : 1} to ${prefix}${WIDEST_PACKED_INTEGER}`,
  ),
  ...NAMED_DTYPES.map(([name]) => name).filter((name) => !/int/.test(name)),
].join(', ');

export const UINT8: DTypeInfo = readDType('uint8', 'dtype');
export const BOOL: DTypeInfo = readDType('bool', 'dtype');
export const UINT64: DTypeInfo = readDType('uint64', 'dtype');
export const INT64: DTypeInfo = readDType('int64', 'dtype');
export const FLOAT32: DTypeInfo = readDType('float32', 'dtype');
export const FLOAT64: DTypeInfo = readDType('float64', 'dtype');
byArrayKind.set('Float16Array', readDType('float16', 'dtype'));
byArrayKind.set('Uint8ClampedArray', UINT8);

export function readDType(value: unknown, name: string, expected?: string): DTypeInfo {
  return byName.get(value) ?? refuseValue('DTYPE', name, value, expected ?? `one of ${ALL_NAMES}`);
}

export function dtypeNamed(name: unknown): DTypeInfo | undefined {
  return byName.get(name);
}

export function kindOfArray(dtype: DTypeInfo, hasBitOrder: boolean): string {
  return (hasBitOrder ? undefined : dtype.kind) ?? 'Uint8Array';
}

export function dtypeFromCode(code: number): DTypeInfo {
  return byCode.get(code) as DTypeInfo;
}

export function bitsOf({ code }: DTypeInfo): number {
  return code % 256;
}

/** The dtype that a TypedArray has when none is stated. Other views and buffers have none. */
export function dtypeOfArray(kind: string): DTypeInfo | undefined {
  return byArrayKind.get(kind);
}

export function arrayTypeOf(dtype: DTypeInfo, hasBitOrder: boolean): ArrayType {
  return (hasBitOrder ? undefined : dtype.array) ?? Uint8Array;
}
