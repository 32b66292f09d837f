import { decode, Parser } from 'saxen';
import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit, MAX_HEADER_BYTES, MAX_NESTING } from '../../io/limits.js';

const SLICE_BYTES = 2 ** 22;
/** A nested graph lies three elements deep in the one around it. */
const MAX_DEPTH = 4 * MAX_NESTING;

export type Attribute = (name: string) => string | undefined;

/** Is given each child of an element, and returns the visitor of that child's children, or nothing to skip them. */
export type Visitor = (element: string, attribute: Attribute) => Visitor | undefined;

/** saxen cuts a character reference to 16 bits, so those are resolved here. */
function decodeValue(value: string): string {
  return value.replace(/&(?:#(x[\da-f]{1,5}|\d{1,6})|\w+);/gi, (reference, number?: string) =>
    number ? String.fromCodePoint(Number(`0${number}`)) : decode(reference),
  );
}

/** Walks a file's elements, a slice at a time. No DTD is read, so no entity expands and nothing is fetched. */
export async function visitXml(header: Header, root: Visitor): Promise<void> {
  const { file, job } = header;
  checkLimit(file.size, MAX_HEADER_BYTES, 'the size of the XML');
  const visitors: (Visitor | undefined)[] = [root];
  let bytesSinceElement = 0;
  const refuseXml = (error: Error, context: () => { data: string }): never =>
    refuseFile(`the XML is truncated or damaged: ${error.message}, near ${quote(context().data.trim())}`);
  const parser = new Parser()
    .on('error', refuseXml)
    .on('warn', refuseXml)
    .on('closeTag', () => visitors.pop())
    .on('openTag', (element, attributes) => {
      const attribute: Attribute = (name) => {
        const value = attributes()[name];
        if (value === undefined) return undefined;
        header.spend(value.length);
        // A copy, as a part of a string would keep its whole slice of the file in memory.
        return JSON.parse(JSON.stringify(decodeValue(value)));
      };
      bytesSinceElement = 0;
      checkLimit(visitors.push(visitors.at(-1)?.(element, attribute)), MAX_DEPTH, 'the nesting of the XML');
    });

  const utf8 = new TextDecoder();
  let rest = '';
  for (let at = 0; at < file.size; at += SLICE_BYTES) {
    const bytes = await file.read(at, Math.min(SLICE_BYTES, file.size - at), job);
    const text = rest + utf8.decode(bytes, { stream: true });
    // saxen takes a '>' for the end of a tag if a slice ends within the quotes around it.
    const cut = Math.max(text.lastIndexOf('<'), 0);
    rest = text.slice(cut);
    bytesSinceElement += bytes.length;
    parser.write(text.slice(0, cut));
    checkLimit(bytesSinceElement, SLICE_BYTES, 'the length of a tag, a comment or a text in the XML');
  }
  parser.write(rest).end();
}
