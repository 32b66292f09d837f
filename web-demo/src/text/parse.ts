// What each kind of field takes.

import { parseByteWords, parseDump, parsePrintedBytes } from './bytes.js';
import { formatCount } from './format.js';
import { isList, leavesOf, type Nested, parseList, shapeOf } from './lists.js';
import { parseTable } from './table.js';

const MOST_NUMBERS = 256;
const LONGEST_TEXT = 20_000;
const MINUS_SIGNS = /[\u2010-\u2013\u2212\uff0d]/g;
const INVISIBLE = /[\u200b\u200e\u200f\ufeff]/g;

function cleaned(text: string): string {
  if (text.length <= LONGEST_TEXT) return text.replace(INVISIBLE, '').replace(MINUS_SIGNS, '-').replace(/\r\n?/g, '\n');
  throw new Error(
    `That is ${formatCount(text.length)} characters; this field has room for ${formatCount(LONGEST_TEXT)}.`,
  );
}

function counted(numbers: number[], limit: number, noun: string): number[] {
  if (numbers.length === 0) throw new Error(`Type some ${noun}.`);
  if (numbers.length > limit) throw new Error(`That is ${numbers.length} ${noun}; this picture has room for ${limit}.`);
  return numbers;
}

function parseNested(typed: string, areWhole = false): Nested {
  const text = cleaned(typed);
  return parsePrintedBytes(text.trim()) ?? (isList(text) ? parseList(text) : parseTable(text, areWhole));
}

export function parseNumbers(text: string, limit = MOST_NUMBERS): number[] {
  return counted(leavesOf(parseNested(text)), limit, 'numbers');
}

/** For a field that takes no fractions, where "2,3" can only be two numbers. */
export function parseWholeNumbers(text: string, limit = MOST_NUMBERS): number[] {
  const numbers = counted(leavesOf(parseNested(text, true)), limit, 'numbers');
  const stray = numbers.find((number) => !Number.isInteger(number));
  if (stray !== undefined) throw new Error(`${stray} is not a whole number.`);
  return numbers;
}

export function parseOneNumber(text: string): number {
  const [number, extra] = parseNumbers(text);
  if (extra !== undefined) throw new Error('Type one number, without separators.');
  return number as number;
}

/** A whole number from `low` to `high`. */
export function parseInRange(text: string, low: number, high: number): number {
  const number = text.trim() === '' ? Number.NaN : parseOneNumber(text);
  if (Number.isInteger(number) && number >= low && number <= high) return number;
  throw new Error(`Type a whole number from ${low} to ${high}.`);
}

/** Also takes "2x3", "2 × 3" and "(6)". */
export function parseShape(text: string): number[] {
  return parseWholeNumbers(text.replace(/(?<=\d)\s*[x×*]\s*/gi, ', ').replace(/^\s*\((.*)\)\s*$/, '[$1]'));
}

export function parseMatrix(text: string): number[][] {
  const nested = parseNested(text);
  const numbers = counted(leavesOf(nested), MOST_NUMBERS, 'numbers');
  if (!Array.isArray(nested) || !nested.some(Array.isArray)) return [numbers];
  const [width] = shapeOf(nested[0]);
  return (nested as Nested[][]).map((row, index) => {
    if (row.some(Array.isArray)) throw new Error('The brackets are three deep, but this field takes a matrix.');
    if (row.length !== width) throw new Error(`Row ${index + 1} has length ${row.length}, but row 1 has ${width}.`);
    return row as number[];
  });
}

/** A list in brackets holds numbers, as code does. Words without a prefix are hex. */
export function parseBytes(typed: string): Uint8Array {
  const text = cleaned(typed).trim();
  const numbers =
    parsePrintedBytes(text) ?? parseDump(text) ?? (isList(text) ? leavesOf(parseList(text)) : parseByteWords(text));
  const stray = counted(numbers, MOST_NUMBERS, 'bytes').find((byte) => byte !== (byte & 0xff));
  if (stray !== undefined) throw new Error(`${stray} is not a byte, a whole number from 0 to 255.`);
  return Uint8Array.from(numbers);
}
