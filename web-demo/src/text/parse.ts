const MINUS_SIGNS = /[\u2010-\u2013\u2212\uff0d]/g;
const INVISIBLE = /[\u200b\u200e\u200f\ufeff]/g;
const BRACKETS = /[[\](){}]/g;
const NUMBER = /^([+-]?)((?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|0x[\da-f]+|0b[01]+|nan|inf|infinity)$/i;

function parseToken(token: string): number {
  const [, sign, digits] = NUMBER.exec(token) ?? [];
  if (digits === undefined) throw new Error(`“${token}” is not a number.`);
  if (/^0\d/.test(digits)) {
    throw new Error(`“${token}” starts with a zero. Leave out thousands separators, and write binary as 0b101.`);
  }
  const magnitude = /^inf/i.test(digits) ? Number.POSITIVE_INFINITY : Number(digits);
  return sign === '-' ? 0 - magnitude : magnitude;
}

/** In "1,5 2,5" and "1,5; 2,5" the commas may be decimal marks, so neither reading is safe. */
function refuseDecimalCommas(line: string): void {
  const words = line.trim().split(/[\s;]+/);
  const suspect = words.find((word) => /^[+-]?[\d.]+,\d+$/.test(word));
  if (suspect && words.length > 1 && !words.some((word) => word.endsWith(','))) {
    throw new Error(`“${suspect}” could be one number or two. Use a point for decimals, or a space after the comma.`);
  }
}

/** Rows end at a line break, between brackets, or, in text of one line, at a semicolon. */
function parseRows(text: string): number[][] {
  if (/,\s*,/.test(text)) throw new Error('A number is missing between two commas.');
  const lines = text
    .replace(INVISIBLE, '')
    .replace(MINUS_SIGNS, '-')
    .replace(/[\])}][\s,;]*[[({]/g, '\n')
    .replace(BRACKETS, ' ')
    .trim()
    .split(/[\r\n]+/);
  lines.forEach(refuseDecimalCommas);
  return (lines.length === 1 ? lines.flatMap((line) => line.split(';')) : lines)
    .map((line) => (line.match(/[^\s,;]+/g) ?? []).map(parseToken))
    .filter((row) => row.length > 0);
}

function checkCount(count: number, limit: number, noun: string): void {
  if (count === 0) throw new Error(`Type some ${noun}.`);
  if (count > limit) throw new Error(`That is ${count} ${noun}; this picture has room for ${limit}.`);
}

export function parseNumbers(text: string, limit = 256): number[] {
  const numbers = parseRows(text).flat();
  checkCount(numbers.length, limit, 'numbers');
  return numbers;
}

/** Also takes "2x3" and "2 × 3". */
export function parseShape(text: string): number[] {
  return parseNumbers(text.replace(/(?<=\d)\s*[x×*]\s*/gi, ', '));
}

export function parseMatrix(text: string): number[][] {
  const rows = parseRows(text);
  checkCount(rows.flat().length, 256, 'numbers');
  const width = rows[0]?.length;
  const ragged = rows.findIndex((row) => row.length !== width);
  if (ragged >= 0) throw new Error(`Row ${ragged + 1} has length ${rows[ragged]?.length}, but row 1 has ${width}.`);
  return rows;
}

/** Takes "87 0a", "870a", "0x87, 0xa" and "\x87\x0a". */
export function parseHexBytes(text: string): Uint8Array {
  const words = text
    .replace(INVISIBLE, '')
    .replace(BRACKETS, ' ')
    .replaceAll('\\x', ' ')
    .match(/[^\s,;:]+/g);
  const pairs = (words ?? []).flatMap((word) => {
    // With a prefix, a longer word would be a number whose byte order is unknown.
    if (/^0x[\da-f]{1,2}$/i.test(word)) return word.slice(2);
    if (!/^([\da-f]|([\da-f]{2})+)$/i.test(word)) throw new Error(`“${word}” is not hex bytes, such as 87 0a.`);
    return word.match(/..?/g) ?? [];
  });
  checkCount(pairs.length, 256, 'bytes');
  return Uint8Array.from(pairs, (pair) => Number.parseInt(pair, 16));
}
