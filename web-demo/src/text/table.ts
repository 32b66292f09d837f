// Numbers without brackets, as typed or as a spreadsheet copies them: a row on each line, one kind of separator between
// all cells, and one number in each cell.
import { NUMBER_WITH_COMMA, parseNumber, refuseWord } from './number.js';

/** A no-break or thin space before three digits groups them, and so ends no cell. */
export const SPACE = /(?!(?<=\d)[\u00a0\u2009\u202f]\d{3}(?!\d))\s+/;
const OUTSIDE_QUOTES = '(?=[^"]*(?:"[^"]*"[^"]*)*$)';
const [TAB, COMMA] = [/\t/, /,/];
/** The first that the text has is its separator. */
const SEPARATORS = [TAB, /;/, /,\s+|\s+,/, SPACE, COMMA];

function withoutEmptyLastColumn(lines: string[]): string[] {
  return lines.every((line) => line.endsWith('\t')) ? lines.map((line) => line.slice(0, -1)) : lines;
}

function parseCell(cell: string, row: number): number {
  const word = cell.trim().replace(/^"(.*)"$/, '$1');
  if (word === '') throw new Error(`Row ${row + 1} has an empty cell, so a number is missing.`);
  return parseNumber(word);
}

/** In whole numbers a comma cannot be a decimal mark. */
export function parseTable(text: string, areWhole: boolean): number[][] {
  const hasTabs = TAB.test(text.trim());
  const all = text.split('\n').map((line) => (hasTabs ? line : line.trim().replace(/\s*[,;]$/, '')));
  const isFilled = (line: string): boolean => /[^\s,;]/.test(line);
  const lines = withoutEmptyLastColumn(all.filter(isFilled));
  const separator = SEPARATORS.find((each) => lines.some((line) => each.test(line)));
  // A blank line parts rows, but in a column it is an empty cell.
  if (!separator) {
    return all
      .slice(all.findIndex(isFilled), all.findLastIndex(isFilled) + 1)
      .map((line, row) => [parseCell(line, row)]);
  }
  const withCommas = separator === COMMA ? lines.filter((line) => line.includes(',')) : [];
  const mayBeOneNumber = (line: string): boolean => NUMBER_WITH_COMMA.test(line) && (!areWhole || /,\d{3}/.test(line));
  if (withCommas[0] && withCommas.every(mayBeOneNumber)) refuseWord(withCommas[0]);
  const cellEnd = new RegExp(`(?:${separator.source})${OUTSIDE_QUOTES}`);
  return lines.map((line, row) => line.split(cellEnd).map((cell) => parseCell(cell, row)));
}
