// Rewrites some fields of a protobuf file and copies the rest, so that fields which are unknown here survive.
import type { Header, Span } from '../../io/header.js';
import { type Region, subregion } from '../../io/region.js';
import { ByteBuilder } from '../byte-builder.js';
import { DELIMITED, type Field, VARINT, visitFields } from './protobuf.js';

/** Bytes that are made when their turn comes. */
export interface Deferred {
  readonly size: number;
  chunks(): AsyncIterable<Uint8Array>;
}

/** A span stands for those bytes of the old file. */
export type Segment = Uint8Array | Span | Deferred;
export type Wire = readonly Segment[];

/** A field with the span of all of it, from its tag. */
export interface WholeField extends Field {
  readonly whole: Span;
}

const COPY_BYTES = 2 ** 22;
const JOINED_BYTES = 2 ** 16;
/** A shorter span is served from the header's cache. */
const SHORT_SPAN = 2 ** 14;

const sizeOfSegment = (segment: Segment): number =>
  'start' in segment ? segment.end - segment.start : 'size' in segment ? segment.size : segment.length;

export const sizeOf = (wire: Wire): number => wire.reduce((sum, segment) => sum + sizeOfSegment(segment), 0);

function varints(...values: number[]): Uint8Array {
  const bytes: number[] = [];
  for (let rest of values) {
    for (; rest > 0x7f; rest = Math.floor(rest / 0x80)) bytes.push(0x80 + (rest % 0x80));
    bytes.push(rest);
  }
  return Uint8Array.from(bytes);
}

export const numberField = (number: number, value: number): Wire => [varints(8 * number + VARINT, value)];

export function messageField(number: number, ...fields: Wire[]): Wire {
  const payload = fields.flat();
  return [varints(8 * number + DELIMITED, sizeOf(payload)), ...payload];
}

export const textField = (number: number, text: string): Wire => messageField(number, [new TextEncoder().encode(text)]);

export async function fieldsOf(header: Header, message: Span): Promise<WholeField[]> {
  const fields: WholeField[] = [];
  await visitFields(header, message, (field) => {
    fields.push({ ...field, whole: { start: fields.at(-1)?.end ?? message.start, end: field.end } });
  });
  return fields;
}

/** A copy of the fields whose numbers are not among `numbers`. */
export function without(fields: readonly WholeField[], numbers: readonly number[]): Wire {
  return fields.filter(({ number }) => !numbers.includes(number)).map(({ whole }) => whole);
}

export function copyOf(region: Region, header: Header): Deferred {
  const { size } = region;
  async function* chunks(): AsyncGenerator<Uint8Array> {
    for (let at = 0; at < size; at += COPY_BYTES)
      yield await region.read(at, Math.min(COPY_BYTES, size - at), header.job);
  }
  return { size, chunks };
}

async function* piecesOf(wire: Wire, header: Header): AsyncGenerator<Uint8Array> {
  for (const segment of wire) {
    header.job.signal?.throwIfAborted();
    const size = sizeOfSegment(segment);
    if (!('start' in segment)) yield* 'size' in segment ? segment.chunks() : [segment];
    else if (size < SHORT_SPAN) yield (await header.atLeast(segment.start, size, 'a field')).slice(0, size);
    else yield* copyOf(subregion(header.file, segment.start, size, 'a field'), header).chunks();
  }
}

/** Most pieces are a few bytes, and each chunk costs its reader a write. So short ones are joined. */
export async function* bytesOfWire(wire: Wire, header: Header): AsyncGenerator<Uint8Array> {
  let joined = new ByteBuilder();
  for await (const piece of piecesOf(wire, header)) {
    if (joined.length > 0 && joined.length + piece.length > JOINED_BYTES) {
      yield joined.finish();
      joined = new ByteBuilder();
    }
    if (piece.length > JOINED_BYTES) yield piece;
    else joined.bytes(piece);
  }
  yield joined.finish();
}

/** Changes to a file, each known by where its payload starts. The messages around them get their new lengths. */
export class Splice {
  readonly #replaced = new Map<number, Wire>();
  readonly #added = new Map<number, Record<'first' | 'last', Wire[]>>();

  constructor(private readonly header: Header) {}

  /** Puts any number of fields in the place of one. */
  replace(field: Field, ...fields: Wire[]): void {
    this.#replaced.set(field.start, fields.flat());
  }

  /** Adds fields before the message's own, or after them. Those added to one end keep their order. */
  add({ start }: Span, end: 'first' | 'last', fields: Wire): void {
    if (!this.#added.has(start)) this.#added.set(start, { first: [], last: [] });
    this.#added.get(start)?.[end].push(fields);
  }

  /** The new file. */
  apply(): Promise<Wire> {
    const ahead = [...this.#replaced.keys(), ...this.#added.keys()].sort((a, b) => b - a);
    return this.#rewrite({ start: 0, end: this.header.file.size }, ahead);
  }

  /** `ahead` has the changes that are not yet passed, with the nearest last. */
  async #rewrite(message: Span, ahead: number[]): Promise<Wire> {
    const { first = [], last = [] } = this.#added.get(message.start) ?? {};
    const wires = [...first];
    let [copied, tag] = [message.start, message.start];
    await visitFields(this.header, message, async (field) => {
      const before = { start: copied, end: tag };
      while ((ahead.at(-1) ?? Infinity) <= tag) ahead.pop();
      tag = field.end;
      if ((ahead.at(-1) ?? Infinity) > field.end) return;
      wires.push(
        [before],
        this.#replaced.get(field.start) ?? messageField(field.number, await this.#rewrite(field, ahead)),
      );
      copied = field.end;
    });
    return [...wires.flat(), { start: copied, end: message.end }, ...last.flat()];
  }
}
