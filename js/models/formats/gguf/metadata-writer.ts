import type { TypedArray } from '../../../api.js';
import { isTypedArray } from '../../../core/bytes.js';
import { isRecord } from '../../../core/options.js';
import { refuseValue } from '../../../core/refuse.js';
import { quote } from '../../io/errors.js';
import { checkLimit, MAX_NESTING } from '../../io/limits.js';
import type { StoredTypes, ValueType } from '../../tensors/metadata-types.js';
import type { ByteBuilder } from '../byte-builder.js';
import { addText } from './text.js';

const BOOL = 7;
export const STRING = 8;
const ARRAY = 9;
/** By GGUF's numbers for them, as DataView names them. */
const NUMBERS = [
  'Uint8',
  'Int8',
  'Uint16',
  'Int16',
  'Uint32',
  'Int32',
  'Float32',
  'Uint8',
  '',
  '',
  'BigUint64',
  'BigInt64',
  'Float64',
];
const BITS = /* @__PURE__ */ NUMBERS.map((name) => Number(/\d+/.exec(name)));
const SETTERS = /* @__PURE__ */ NUMBERS.map((name) => `set${name}` as 'setUint8');
/** What a value with no stored type is tried as. llama.cpp wants most counts as uint32, and most lists as int32. */
const SCALAR_TYPES = [STRING, BOOL, 4, 5, 10, 11, 6, 12];
const FIRST_ENTRY_TYPE = 5;
export const WIDE_TYPES = [10, 11];

const typeOfArray = (array: TypedArray): number => NUMBERS.indexOf(array[Symbol.toStringTag].replace('Array', ''));
const isList = (value: unknown): value is ArrayLike<unknown> & Iterable<unknown> =>
  Array.isArray(value) || isTypedArray(value);

export function isValueType(type: unknown, depth = 1): type is ValueType {
  if (!isRecord(type)) return typeof type === 'number' && type !== ARRAY && type in NUMBERS;
  const { entry, nested } = type;
  if (entry !== ARRAY) return typeof entry === 'number' && isValueType(entry) && nested === undefined;
  return (
    depth < MAX_NESTING &&
    Array.isArray(nested) &&
    nested.every((each) => isRecord(each) && isValueType(each, depth + 1))
  );
}

/** Whether the type holds the value exactly. */
export function fits(value: unknown, type: ValueType): boolean {
  if (typeof type === 'object') {
    if (!isList(value) || (type.nested && type.nested.length !== value.length)) return false;
    return Array.from(value).every((entry, i) => fits(entry, type.nested?.[i] ?? type.entry));
  }
  if (type === STRING || type === BOOL) return typeof value === (type === STRING ? 'string' : 'boolean');
  const name = NUMBERS[type] as string;
  if (name.startsWith('Float'))
    return typeof value === 'number' && (name === 'Float64' || Object.is(Math.fround(value), value));
  if (typeof value !== 'bigint' && !Number.isSafeInteger(value)) return false;
  const span = 2 ** (BITS[type] as number);
  const least = name.includes('Uint') ? 0 : -span / 2;
  return (value as number) >= least && (value as number) < least + span;
}

function typeFor(value: unknown, what: string, depth = 1): ValueType {
  checkLimit(depth, MAX_NESTING, `the nesting of ${what}`);
  const own = isTypedArray(value) ? typeOfArray(value) : -1;
  if (own >= 0) return { entry: own };
  if (Array.isArray(value) && isList(value[0]) && value.every(isList))
    return { entry: ARRAY, nested: value.map((entry) => typeFor(entry, what, depth + 1)) };
  const isWide = typeof (Array.isArray(value) ? value[0] : value) === 'bigint';
  const tried = isList(value)
    ? (isWide ? WIDE_TYPES : [FIRST_ENTRY_TYPE, ...SCALAR_TYPES]).map((entry) => ({ entry }))
    : isWide
      ? WIDE_TYPES
      : SCALAR_TYPES;
  return (
    tried.find((type) => fits(value, type)) ??
    refuseValue('ARGUMENT', what, value, 'a string, a boolean, a number, or an array of one of those')
  );
}

function addValue(builder: ByteBuilder, value: unknown, type: ValueType): void {
  if (typeof type === 'object') {
    const entries = Array.from(value as unknown[]);
    builder.uint32(type.entry).uint64(entries.length);
    for (const [i, entry] of entries.entries()) addValue(builder, entry, type.nested?.[i] ?? type.entry);
  } else if (type === STRING) addText(builder, value as string);
  else builder.field(SETTERS[type] as 'setUint8', (BITS[type] as number) / 8, value as number);
}

/** A tensor without axes states its type, as a whole number that is to be a float32 has to. */
function scalarIn(given: unknown): [value: unknown, type: number] | undefined {
  const { data, dtype, shape, ...more } = isRecord(given) ? given : ({} as Record<string, unknown>);
  if (!isTypedArray(data) || !Array.isArray(shape) || shape.length > 0 || Object.keys(more).length > 0)
    return undefined;
  const type = typeOfArray(data);
  return NUMBERS[type]?.replace('Big', '').toLowerCase() === dtype ? [data[0], type] : undefined;
}

/** A value keeps the type that it was read with, as long as that still holds it. */
export function addMetadata(
  builder: ByteBuilder,
  pairs: readonly [string, unknown][],
  types: StoredTypes | undefined,
): void {
  for (const [key, given] of pairs) {
    const what = `the metadata ${quote(key)}`;
    const [value, stored] = scalarIn(given) ?? [given, types?.get(key)];
    const type = stored !== undefined && fits(value, stored) ? stored : typeFor(value, what);
    addText(builder, key).uint32(typeof type === 'object' ? ARRAY : type);
    addValue(builder, value, type);
  }
}
