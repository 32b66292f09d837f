/** A module as scripts/lib/embedding.mjs writes it into an entry: one character for each byte. */
export interface Embedded {
  readonly byteOfCode: readonly number[];
  readonly text: string;
}

export function bytesOfEmbedded({ byteOfCode, text }: Embedded): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = byteOfCode[text.charCodeAt(i)] as number;
  return bytes;
}
