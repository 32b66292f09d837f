// Numbers in brackets, as programs write and print them. Whatever this grammar does not consume is refused.
//
//   text   = values
//   values = value, with one kind of separator between them: commas or spaces. A semicolon ends a row, as in MATLAB
//   value  = number | "[" values "]" | "(" values ")" | "{" values "}" | call
//   call   = one of ARRAY_MAKER "(" value {"," keyword "=" setting} ")" | TypedArray "(" length ")" "[" values "]"
import { NUMBER_WITH_COMMA, parseNumber, refuseWord } from './number.js';
import { SPACE } from './table.js';

export type Nested = number | Nested[];

const CLOSERS: Record<string, string> = { '[': ']', '(': ')', '{': '}' };
const MOST_DEPTH = 8;
/** Each gives the numbers that it is given, and no others. */
const ARRAY_MAKER =
  /^((np|numpy|jnp|torch|tf)\.)?(array|asarray|tensor|constant|size|bytes|bytearray|bool_?|b?float\d+|u?int\d+|(big)?(u?int|float)\d+array(\.from)?)$/i;
const TAKES_LENGTH = /^(bytes|bytearray|\w+\dArray|torch\.Tensor)$/;
const NAME = /(?:new +)?([a-z_][\w.]*)\(/iy;
const KEYWORD = /\s*,\s*(dtype|shape|device|grad_fn|requires_grad)=(\([\d, ]*\)|\[[\d, ]*\]|[\w.:'"<>]+)/y;
const WORD = new RegExp(`(?:(?!${SPACE.source})[^,;[\\](){}])+`, 'y');

export function shapeOf(value: Nested | undefined): number[] {
  return Array.isArray(value) ? [value.length, ...shapeOf(value[0])] : [];
}

export function leavesOf(value: Nested): number[] {
  return Array.isArray(value) ? value.flatMap(leavesOf) : [value];
}

/** A type that cannot hold a number would change it, so the text would not mean what it shows. */
function checkType(type: string, value: Nested): void {
  const [match, unsigned, bits = '64'] = /bool|(u?)(?:int|long)(\d+)?/i.exec(type) ?? [];
  if (!match) return;
  const count = unsigned === undefined ? 2 : 2 ** Number(bits);
  const low = unsigned === '' ? -count / 2 : 0;
  const stray = leavesOf(value).find((number) => !Number.isInteger(number) || number < low || number >= low + count);
  if (stray !== undefined) throw new Error(`${type} would change ${stray}. Paste the numbers that it gives.`);
}

function checkShape(stated: string, value: Nested): void {
  if ((stated.match(/\d+/g) ?? []).join() === shapeOf(value).join()) return;
  throw new Error(
    `The text says that its shape is ${stated}, but its numbers have the shape (${shapeOf(value).join(', ')}).`,
  );
}

class Parser {
  readonly #text: string;
  #position = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** Up to and including `closer`, or to the end of the text. */
  values(closer = '', depth = 0): Nested[] {
    if (depth > MOST_DEPTH) throw new Error(`The brackets are more than ${MOST_DEPTH} deep.`);
    const rows: Nested[][] = [[]];
    const separators = new Set<string>();
    const start = this.#position;
    this.#take(/\s*/y);
    while (this.#next() !== closer) {
      rows.at(-1)?.push(this.#value(depth));
      const [gap = ''] = this.#take(/\s*[,;]?\s*/y) ?? [];
      if (this.#next() === closer) break;
      if (gap === '') this.#refuseRest();
      if (gap.includes(';')) rows.push([]);
      // A line may wrap after a comma, with or without a space after the others.
      else if (!/,.*\n/.test(gap)) separators.add(gap === ',' ? 'tight' : gap.includes(',') ? 'comma' : 'space');
    }
    const number = rows.flat().find((value) => !Array.isArray(value));
    const hasNumbers = number !== undefined;
    if (hasNumbers && rows.flat().some(Array.isArray)) {
      throw new Error(`${number} is in no row. Put each row in a pair of brackets, or use none.`);
    }
    if (hasNumbers) this.#checkSeparators(separators, rows.length, this.#text.slice(start, this.#position));
    this.#position += closer.length;
    return rows.length > 1 && hasNumbers ? rows : rows.flat();
  }

  #checkSeparators(separators: Set<string>, rowCount: number, text: string): void {
    const withCommas = text.split(/,?[\s;]+/).filter((word) => word.includes(','));
    const isDoubtful =
      separators.size > 1 || (rowCount > 1 && withCommas.every((word) => NUMBER_WITH_COMMA.test(word)));
    const doubtful = isDoubtful && withCommas.find((word) => NUMBER_WITH_COMMA.test(word));
    if (doubtful) refuseWord(doubtful);
    if (separators.size > 1 && separators.has('space')) {
      throw new Error('Some of these numbers have a comma between them and some only a space. Use one or the other.');
    }
  }

  #value(depth: number): Nested {
    const closer = CLOSERS[this.#next()];
    if (closer) {
      // Outside any list, parentheses round one number are a spreadsheet's minus sign.
      const [whole, inside = ''] = (depth === 0 && /^\( *([\d.,]+) *\)/.exec(this.#text.slice(this.#position))) || [];
      if (whole && (!inside.includes(',') || NUMBER_WITH_COMMA.test(inside))) refuseWord(whole);
      this.#position++;
      return this.values(closer, depth + 1);
    }
    const [, name] = this.#take(NAME) ?? [];
    if (name) return this.#call(name, depth + 1);
    return parseNumber(this.#take(WORD)?.[0] ?? this.#refuseRest());
  }

  #call(name: string, depth: number): Nested {
    if (!ARRAY_MAKER.test(name) || depth > MOST_DEPTH) {
      throw new Error(`This page does not run ${name}(…). Paste the numbers that it gives.`);
    }
    const [, length] = (name.endsWith('Array') && this.#take(/(\d+)\) *(?=\[)/y)) || [];
    this.#take(/\s*/y);
    const value = this.#value(depth);
    if (typeof value === 'number' && TAKES_LENGTH.test(name)) {
      throw new Error(`${name}(${value}) gives a length, and no numbers.`);
    }
    checkType(name, value);
    if (length) {
      checkShape(`(${length})`, value);
      return value;
    }
    for (let match = this.#take(KEYWORD); match; match = this.#take(KEYWORD)) {
      const [, keyword, setting = ''] = match;
      if (keyword === 'dtype') checkType(setting, value);
      if (keyword === 'shape') checkShape(setting, value);
    }
    return this.#take(/\s*\)/y) ? value : this.#refuseRest();
  }

  #next(): string {
    return this.#text.charAt(this.#position);
  }

  #take(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.#position;
    const match = pattern.exec(this.#text) ?? undefined;
    this.#position += match?.[0].length ?? 0;
    return match;
  }

  #refuseRest(): never {
    const rest = this.#text.slice(this.#position);
    if (rest === '') throw new Error('A bracket is not closed.');
    if (/^[,;]\s*[\d\])]/.test(rest)) throw new Error('Two separators come together, so a number is missing.');
    const shown = rest.length > 24 ? `${rest.slice(0, 24)}…` : rest;
    throw new Error(`This page cannot read “${shown}”. It runs no code, so paste only the numbers.`);
  }
}

export function isList(text: string): boolean {
  return /^\s*([[({]|(new +)?[a-z_][\w.]*\(|Parameter containing:)/i.test(text);
}

export function parseList(text: string): Nested {
  const values = new Parser(text.replace(/^\s*Parameter containing:/, '')).values();
  return values.length === 1 ? (values[0] as Nested) : values;
}
