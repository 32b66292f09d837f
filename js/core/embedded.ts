/** A module as scripts/lib/embedding.mjs writes it into an entry: a character for each byte, or two for a rare one. */
export interface Embedded {
  /** By a character's code, plus 128 after a space or 256 after `!`. */
  readonly byteOfCode: readonly number[];
  readonly text: string;
}

export function bytesOfEmbedded({ byteOfCode, text }: Embedded): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    bytes[length++] = byteOfCode[code > 33 ? code : 128 * (code - 31) + text.charCodeAt(++i)] as number;
  }
  return bytes.subarray(0, length);
}
