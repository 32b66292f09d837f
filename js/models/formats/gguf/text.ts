// GGUF's strings should be UTF-8, but a vocabulary may have tokens that are parts of characters. As in Python's
// surrogateescape, such a byte stands in a string as the lone surrogate U+DC00 + byte, so that no two strings merge.
import type { ByteBuilder } from '../byte-builder.js';
import { checkText } from '../item.js';

const ESCAPES = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/gu;
/** In bytes that are read as Latin-1: what may be one character of several bytes, or else a stray byte. */
const SEQUENCE = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { ignoreBOM: true });

function decodeSequence(sequence: string): string {
  const bytes = Uint8Array.from(sequence, (letter) => letter.charCodeAt(0));
  const text = decoder.decode(bytes);
  if (sequence === '\xef\xbf\xbd' || !text.includes('\ufffd')) return text;
  return String.fromCharCode(...Array.from(bytes, (byte) => ESCAPES + byte));
}

/** `text` is what a decoder made of `bytes`. */
export function withStrayBytes(text: string, bytes: Uint8Array): string {
  if (!text.includes('\ufffd')) return text;
  return new TextDecoder('utf-16le').decode(Uint16Array.from(bytes)).replace(SEQUENCE, decodeSequence);
}

export function addText(builder: ByteBuilder, text: string): ByteBuilder {
  if (!/\p{Cs}/u.test(text)) return builder.counted(() => builder.text(text));
  checkText(text, 'the text', true);
  return builder.counted(() => {
    for (const [i, run] of text.split(ESCAPED_BYTE).entries()) {
      if (i % 2 === 0) builder.text(run);
      else builder.field('setUint8', 1, run.charCodeAt(0) - ESCAPES);
    }
  });
}
