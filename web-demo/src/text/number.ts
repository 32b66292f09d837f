const NUMBER = /^([+-]?)((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|0x[\da-f]+|0b[01]+|nan|inf|infinity)$/i;

/** With a decimal comma, or commas between its thousands. */
export const NUMBER_WITH_COMMA = /^[+-]?(\d+(\.\d{3})*,\d+(e[+-]?\d+)?|\d{1,3}(,\d{3})+(\.\d*)?)$/i;

/** Refuses a word, with the likeliest reason that it is no plain number. */
export function refuseWord(word: string): never {
  let fault = 'is not a number';
  if (/^\( *[\d.,]+ *\)$/.test(word)) {
    fault = 'may be a negative number. Write a minus sign, or leave out the parentheses';
  } else if (NUMBER_WITH_COMMA.test(word)) {
    fault =
      'could be one number or two. Use a point for decimals and no thousands separators, or put a space after the comma';
  } else if (/^[+-]?\d[\d.]*[\s,'’][\d\s.,'’+-]+$/.test(word)) {
    fault = 'has a separator among its digits. Use one kind of separator between numbers, and none inside them';
  }
  throw new Error(`“${word}” ${fault}.`);
}

/** One number as code writes it, or true or false. */
export function parseNumber(word: string): number {
  if (/^(true|false)$/i.test(word)) return Number(word.toLowerCase() === 'true');
  const [, sign, digits = refuseWord(word)] = NUMBER.exec(word) ?? [];
  if (/^0\d/.test(digits)) {
    throw new Error(`“${word}” starts with a zero. Leave out thousands separators, and write binary as 0b101.`);
  }
  const isInfinite = /^inf/i.test(digits);
  const magnitude = isInfinite ? Number.POSITIVE_INFINITY : Number(digits);
  const isRounded = /^(\d+|0[xb].*)$/i.test(digits) && magnitude > Number.MAX_SAFE_INTEGER;
  if (isRounded || (magnitude > Number.MAX_VALUE && !isInfinite)) {
    throw new Error(`“${word}” is too large for a JavaScript number to hold exactly.`);
  }
  return sign === '-' ? 0 - magnitude : magnitude;
}
