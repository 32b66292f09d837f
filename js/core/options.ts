import { isTypedArray } from './bytes.js';
import type { ErrorCode } from './errors.js';
import { refuse, refuseValue } from './refuse.js';

/** Twice the largest rank, as a sparse tensor may have that many levels. The frame has room for no more. */
export const MAX_LIST_LENGTH = 64;

export type Fields<Key extends string> = { readonly [K in Key]?: unknown };

const NO_OPTIONS = {};

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !ArrayBuffer.isView(value);
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || isTypedArray(value);
}

/** Checks that `value` is an object with no other keys than `known`, so that a misspelt one is not ignored. */
export function readFields<Key extends string>(
  value: unknown,
  name: string,
  known: readonly Key[],
  code: ErrorCode = 'ARGUMENT',
): Fields<Key> {
  // A Map, a Promise or a buffer has no keys, and would pass for an empty object.
  if (!isRecord(value) || Symbol.toStringTag in value)
    refuseValue(code, name, value, `an object with some of ${known.join(', ')}`);
  for (const key in value) {
    // Unlike `includes`, this compiles to a few comparisons of addresses.
    let at = 0;
    while (at < known.length && known[at] !== key) at++;
    if (at === known.length)
      refuse('ARGUMENT', `${name} has the unknown key '${key}'; expected some of ${known.join(', ')}`);
  }
  return value as Fields<Key>;
}

export function readOptions<Key extends string>(value: unknown, known: readonly Key[]): Fields<Key> {
  return value === undefined ? NO_OPTIONS : readFields(value, 'options', known);
}

/** The position of `value` among `choices`, which are in the order of their C++ enum. */
export function readChoice(
  value: unknown,
  name: string,
  choices: readonly string[],
  code: ErrorCode = 'ARGUMENT',
): number | undefined {
  if (value === undefined) return undefined;
  const index = choices.indexOf(value as string);
  return index >= 0 ? index : refuseValue(code, name, value, choices.map((choice) => `'${choice}'`).join(' or '));
}

export function readBoolean(value: unknown, name: string): boolean | undefined {
  return value === undefined || typeof value === 'boolean'
    ? value
    : refuseValue('ARGUMENT', name, value, 'true or false');
}

export function readNumber(value: unknown, name: string): number | undefined {
  return value === undefined || (typeof value === 'number' && !Number.isNaN(value))
    ? value
    : refuseValue('ARGUMENT', name, value, 'a number');
}

export function readInteger(value: unknown, name: string, code: ErrorCode): number | undefined {
  return value === undefined ? undefined : requireInteger(value, name, code);
}

/** A number that is not whole is a `code` error. */
export function requireInteger(value: unknown, name: string, code: ErrorCode): number {
  if (Number.isInteger(value)) return value as number;
  if (typeof value !== 'bigint')
    refuseValue(typeof value === 'number' ? code : 'ARGUMENT', name, value, 'a whole number');
  const number = Number(value);
  return number < value || number > value ? refuseValue('LIMIT', name, value, 'what a number holds exactly') : number;
}

function lengthOfList(value: unknown, name: string): number {
  if (!isList(value)) refuseValue('ARGUMENT', name, value, 'an array');
  const { length } = value;
  if (length <= MAX_LIST_LENGTH) return length;
  return refuse('LIMIT', `${name} has ${length} entries; the limit of rank is ${MAX_LIST_LENGTH / 2}`);
}

/** Reads a short list, each entry once. */
export function readList<Entry>(
  value: unknown,
  name: string,
  readEntry: (entry: unknown, index: number) => Entry,
): Entry[] {
  const entries = new Array<Entry>(lengthOfList(value, name));
  for (let i = 0; i < entries.length; i++) entries[i] = readEntry((value as unknown[])[i], i);
  return entries;
}

export function readIntegers(value: unknown, name: string, code: ErrorCode = 'SHAPE'): number[] {
  const entries = new Array<number>(lengthOfList(value, name));
  for (let i = 0; i < entries.length; i++) {
    const entry = (value as unknown[])[i];
    entries[i] = Number.isInteger(entry) ? (entry as number) : requireInteger(entry, `${name}[${i}]`, code);
  }
  return entries;
}

export function readOptionalIntegers(value: unknown, name: string, code: ErrorCode = 'SHAPE'): number[] | undefined {
  return value === undefined ? undefined : readIntegers(value, name, code);
}

/** Reads the option `fill`, as `Frame.scalar` takes it. Whether the dtype can hold it is for the module to say. */
export function readFill(fill: unknown): number | bigint | undefined {
  if (fill === undefined || typeof fill === 'number') return fill;
  if (typeof fill === 'boolean') return Number(fill);
  if (typeof fill !== 'bigint') return refuseValue('ARGUMENT', 'fill', fill, 'a number or a bigint');
  return fill >= -(2n ** 63n) && fill < 2n ** 64n ? fill : refuseValue('VALUE', 'fill', fill, 'at most 64 bits');
}
