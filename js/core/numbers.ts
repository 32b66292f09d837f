import type { TypedArray } from '../types.js';
import { allocateArray } from './bytes.js';
import { isList, MAX_LIST_LENGTH } from './options.js';
import { refuse, refuseValue } from './refuse.js';

/**
 * How a plain number is taken: rounded to float32, or as it is. `moved` is `float32` for a function that computes nothing,
 * where a whole number must stay itself and a finite one finite. `logical` takes numbers and booleans mixed.
 */
export type Precision = 'float32' | 'moved' | 'exact' | 'logical';

export function isNumbers(value: unknown): boolean {
  return typeof value === 'number' || typeof value === 'bigint' || Array.isArray(value);
}

/** The lengths along the first entries, and what they lead to. */
function firstPath(value: unknown, name: string): { shape: number[]; entry: unknown } {
  const shape: number[] = [];
  let entry = value;
  for (; isList(entry); entry = entry[0]) {
    if (shape.push(entry.length) > MAX_LIST_LENGTH / 2)
      refuse('LIMIT', `${name} is nested deeper than the limit of rank, ${MAX_LIST_LENGTH / 2}`);
  }
  return { shape, entry };
}

/** Calls `visit` with each innermost row, and the index of its first element. */
function forEachRow(
  value: unknown,
  name: string,
  shape: number[],
  visit: (row: ArrayLike<unknown>, length: number, first: number) => void,
): void {
  let first = 0;
  // With no elements, no allocation bounds the walk, and rows that are shared could make it endless.
  const checkedAt = shape.at(-1) === 0 ? new Map<unknown, number>() : undefined;
  const descend = (row: unknown, depth: number): void => {
    const length = shape[depth] ?? 1;
    if (!isList(row) || row.length !== length)
      refuse('SHAPE', `${name} is ragged; expected ${length} entries in every row at depth ${depth}`);
    if (depth + 1 < shape.length) {
      if (checkedAt?.get(row) === depth) return;
      for (let i = 0; i < length; i++) descend(row[i], depth + 1);
      checkedAt?.set(row, depth);
    } else {
      visit(row, length, first);
      first += length;
    }
  };
  descend(shape.length === 0 ? [value] : value, 0);
}

function readBooleans(value: unknown, name: string, shape: number[], count: number): Uint8Array {
  const data = allocateArray(Uint8Array, count) as Uint8Array;
  forEachRow(value, name, shape, (row, length, first) => {
    for (let i = 0; i < length; i++) {
      const entry = row[i];
      if (typeof entry !== 'boolean') refuseEntry(entry, first + i, name, 'true or false, as element 0 is');
      data[first + i] = +entry;
    }
  });
  return data;
}

function refuseEntry(entry: unknown, index: number, name: string, expected: string): never {
  return refuseValue(isList(entry) ? 'SHAPE' : 'ARGUMENT', `element ${index} of ${name}`, entry, expected);
}

function checkRounding(entry: number | bigint, index: number, name: string): void {
  const rounded = Math.fround(Number(entry));
  const isLost =
    typeof entry === 'bigint'
      ? !Number.isFinite(rounded) || BigInt(rounded) !== entry
      : Number.isSafeInteger(entry) || (Number.isFinite(entry) && !Number.isFinite(rounded));
  if (isLost) {
    const expected = `a dtype, as in { data, dtype: 'float64' }: a plain array is float32, which makes it ${rounded}`;
    refuseValue('VALUE', `element ${index} of ${name}`, entry, expected);
  }
}

/** Reads a number, or a flat or nested array of numbers or of booleans. Only booleans give a `Uint8Array`. */
export function readNumbers(value: unknown, name: string, precision: Precision): { data: TypedArray; shape: number[] } {
  const { shape, entry: firstEntry } = firstPath(value, name);
  const count = shape.reduce((product, size) => product * size, 1);
  if (typeof firstEntry === 'boolean' && precision !== 'logical')
    return { data: readBooleans(value, name, shape, count), shape };
  const isMoved = precision === 'moved';
  const data = allocateArray(isMoved || precision === 'float32' ? Float32Array : Float64Array, count) as Float64Array;
  let needs64Bits = false;
  forEachRow(value, name, shape, (row, length, first) => {
    for (let i = 0; i < length; i++) {
      const entry = row[i];
      if (typeof entry === 'number') {
        data[first + i] = entry;
      } else if (typeof entry === 'bigint' || (typeof entry === 'boolean' && precision === 'logical')) {
        data[first + i] = Number(entry);
        needs64Bits ||= !Number.isSafeInteger(Number(entry));
      } else {
        refuseEntry(entry, first + i, name, 'a number');
      }
      if (isMoved && data[first + i] !== entry) checkRounding(entry as number | bigint, first + i, name);
    }
  });
  if (!needs64Bits || precision !== 'exact') return { data, shape };

  const signed = data.some((entry) => entry < 0);
  const wide = allocateArray(signed ? BigInt64Array : BigUint64Array, count) as BigInt64Array;
  forEachRow(value, name, shape, (row, length, first) => {
    for (let i = 0; i < length; i++) {
      const entry = Number.isInteger(row[i]) ? BigInt(row[i] as number) : row[i];
      if (typeof entry === 'bigint') wide[first + i] = entry;
      if (wide[first + i] !== entry)
        refuseValue(
          'VALUE',
          `element ${first + i} of ${name}`,
          entry,
          `a whole number that ${signed ? 'int64' : 'uint64'} can hold`,
        );
    }
  });
  return { data: wide, shape };
}
