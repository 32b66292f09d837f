// Bytes outside a list. Each form is matched whole, and any other text is refused.

const PYTHON_BYTES = /^(?:b(['"])((?:\\.|(?!\1)[^\\])*)\1|bytearray\((b['"].*)\))$/;
const ESCAPES: Record<string, number> = { '\\n': 10, '\\r': 13, '\\t': 9, '\\\\': 92, "\\'": 39, '\\"': 34 };
/** The lines of `xxd` and of `hexdump -C`: an offset, up to 16 bytes, and those as text. */
const DUMP_LINES = [
  /^([\da-f]{8}): ((?:[\da-f]{4} ?){0,7}(?:[\da-f]{2}){1,2})(?: {2}.*)?$/i,
  /^(00[\da-f]{6})(?: {2}((?:[\da-f]{2} {0,2}){1,16})(?: *\|.*\|)?)?$/i,
];

const hexBytes = (digits: string): number[] =>
  (digits.match(/[\da-f]{1,2}/gi) ?? []).map((pair) => Number.parseInt(pair, 16));

function pythonByte(piece: string): number {
  if (piece.length === 4) return Number.parseInt(piece.slice(2), 16);
  const byte = /^[ -[\]-~]$/.test(piece) ? piece.charCodeAt(0) : ESCAPES[piece];
  if (byte === undefined) throw new Error(`“${piece}” is not a byte as Python prints one, such as \\x0a.`);
  return byte;
}

/** Bytes as Python or Node prints them. Any other text gives undefined. */
export function parsePrintedBytes(text: string): number[] | undefined {
  const [, , python, inner] = PYTHON_BYTES.exec(text) ?? [];
  if (inner !== undefined) return parsePrintedBytes(inner);
  if (python !== undefined) return (python.match(/\\x[\da-fA-F]{2}|\\?./g) ?? []).map(pythonByte);
  const hex = /^<Buffer((?: [\da-f]{2})*) ?>$/.exec(text)?.[1];
  return hex === undefined ? undefined : hexBytes(hex);
}

/** Undefined unless the text starts as a dump does. */
export function parseDump(text: string): number[] | undefined {
  const lines = text.split('\n').map((line) => line.trim());
  const form = DUMP_LINES.find((each) => each.exec(lines[0] ?? '')?.[2]);
  if (!form) return undefined;
  const start = Number.parseInt(text.slice(0, 8), 16);
  const bytes: number[] = [];
  for (const [index, line] of lines.entries()) {
    const [, offset = '', digits = ''] = form.exec(line) ?? [];
    if (Number.parseInt(offset, 16) !== start + bytes.length) {
      throw new Error(
        `Line ${index + 1} of this dump does not go on from the line before. Paste every line, or only the bytes.`,
      );
    }
    bytes.push(...hexBytes(digits));
  }
  return bytes;
}

/** Takes "87 0a", "870a", "87:0a", "0x87, 0xa", "\x87\x0a" and "0b1010 0b11". */
export function parseByteWords(text: string): number[] {
  const words = text.replaceAll('\\x', ' 0x').match(/[^\s,;]+/g) ?? [];
  const areAll = (form: RegExp): boolean => words.every((word) => form.test(word));
  if (areAll(/^(0b[01]+|0x[\da-f]{1,2})$/i)) return words.map(Number);
  if (areAll(/^[01]{8}$/)) {
    throw new Error('These could be binary or hex. Write binary as 0b101, and hex with a space after each byte.');
  }
  if (areAll(/^\d+$/) && /[,;\t]|^\d+\n/.test(text)) {
    throw new Error(
      'These could be decimal or hex. Put decimal bytes in [brackets], and only spaces between hex bytes.',
    );
  }
  if (areAll(/^[\da-f]{1,2}$/i) || /^(([\da-f]{2})+|[\da-f]{1,2}(:[\da-f]{1,2})+)$/i.test(text)) return hexBytes(text);
  // A longer word may be an offset, or a number whose byte order is unknown.
  const stray = words.find((word) => !/^[\da-f]{1,2}$/i.test(word));
  throw new Error(`“${stray}” is not one hex byte. Write them all alike, as 87 0a, with no offsets.`);
}
