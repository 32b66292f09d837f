function quote(text: string): string {
  // Escapes keep a name from a file inside its string. JSON leaves two line ends as they are, which would end a comment.
  return /^[\w .+-]*$/.test(text)
    ? `'${text}'`
    : JSON.stringify(text).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
}

/** JavaScript source for a number, string, boolean, RegExp, array or plain object. TypedArrays become plain arrays. */
export function literal(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value !== 'object' || value === null || value instanceof RegExp) return String(value);
  if (Symbol.iterator in value) return `[${Array.from(value as Iterable<unknown>, literal).join(', ')}]`;
  const entries = Object.entries(value).filter(([, entry]) => entry !== undefined);
  return entries.length === 0 ? '{}' : `{ ${entries.map(([key, entry]) => `${key}: ${literal(entry)}`).join(', ')} }`;
}

/** A matrix, with a row on each line. */
export function matrixLines(name: string, rows: readonly (readonly number[])[]): string[] {
  return [`const ${name} = [`, ...rows.map((row) => `  ${literal(row)},`), '];'];
}

export function importLine(...names: string[]): string {
  return `import { ${[...new Set(names)].sort().join(', ')} } from 'tensorbits';`;
}

type Printed = number | Iterable<number | bigint>;

/** Prints an expression, with the value that it has on screen as a comment. */
export function logLine(expression: string, value: Printed): string {
  return `console.log(${expression}); // ${literal(value)}`;
}

/** As `logLine`, for a value whose last digits would only distract. */
export function roundedLogLine(expression: string, value: Printed): string {
  const shorten = (number: number | bigint): number => Number(Number(number).toPrecision(6));
  const rounded = typeof value === 'number' ? shorten(value) : Array.from(value, shorten);
  return `console.log(${expression}); // about ${literal(rounded)}`;
}
