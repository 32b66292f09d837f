// Protocol Buffers libraries decode a message from one buffer, and an ONNX model is one message with its weights inside.
import { refuseFile } from '../../io/errors.js';
import type { Header, Span } from '../../io/header.js';

export const VARINT = 0;
export const FIXED64 = 1;
export const DELIMITED = 2;
export const FIXED32 = 5;

const MAX_VARINT_BYTES = 10;

/** About the memory that a repeated field takes once it is an entry of a Map, beyond its text. */
export const ENTRY_COST = 128;

/** Its span is that of its payload, so a repeated field reads the same whether it is packed or not. */
export interface Field extends Span {
  readonly number: number;
  readonly wireType: number;
  /** A varint's value as a signed integer, rounded beyond 2^53. */
  readonly value: number;
}

/** Decodes the wire format from bytes that start at `origin` in the file. */
export class WireReader {
  position: number;
  /** The two halves of the last varint. */
  low = 0;
  high = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly origin: number,
  ) {
    this.position = origin;
  }

  get end(): number {
    return this.origin + this.bytes.length;
  }

  varint(): number {
    let low = 0;
    let high = 0;
    for (let shift = 0; shift < 7 * MAX_VARINT_BYTES; shift += 7) {
      const byte = this.bytes[this.position++ - this.origin] ?? this.#refuse('a number is cut short');
      const bits = byte & 0x7f;
      if (shift < 32) low |= bits << shift;
      if (shift >= 28) high |= shift === 28 ? bits >>> 4 : bits << (shift - 32);
      if (byte < 0x80) {
        this.low = low >>> 0;
        this.high = high;
        return high * 2 ** 32 + this.low;
      }
    }
    return this.#refuse('a number is longer than 10 bytes');
  }

  /** Reads the next field of a message that ends at `limit`, and moves past it. */
  field(limit: number): Field {
    const tag = this.varint();
    const number = Math.floor(tag / 8);
    const wireType = tag % 8;
    if (number < 1) this.#refuse('a field has no number');
    let start = this.position;
    let value = 0;
    if (wireType === VARINT) value = this.varint();
    else if (wireType === FIXED64) this.position += 8;
    else if (wireType === FIXED32) this.position += 4;
    else if (wireType === DELIMITED) {
      const length = this.varint();
      start = this.position;
      this.position += length;
    } else this.#refuse(`a field has the wire type ${wireType}`);
    const end = this.position;
    if (end < start || end > limit) {
      this.position = start;
      this.#refuse(`a field of ${end - start} bytes runs past the end`);
    }
    return { number, wireType, value, start, end };
  }

  #refuse(fault: string): never {
    return refuseFile(`${fault}, at offset ${this.position}; the file is truncated, damaged or not ONNX`);
  }
}

/** Visits the fields of a message. A payload is read only if its visitor reads it, and then returns a promise. */
export async function visitFields(
  header: Header,
  message: Span,
  visit: (field: Field) => PromiseLike<unknown> | false | undefined,
): Promise<void> {
  const { end } = message;
  let wire: WireReader | undefined;
  for (let at = message.start; at < end; at = wire.position) {
    // A field starts with at most two varints.
    const needed = Math.min(2 * MAX_VARINT_BYTES, end - at);
    if (!wire || at + needed > wire.end) wire = new WireReader(await header.atLeast(at, needed, 'a field'), at);
    const pending = visit(wire.field(end));
    if (pending) await pending;
  }
}

/** The last of each field whose number is at most `highest`. */
export async function lastFields(header: Header, message: Span, highest: number): Promise<Record<number, Field>> {
  const fields: Record<number, Field> = {};
  await visitFields(header, message, (field) => {
    if (field.number <= highest) fields[field.number] = field;
  });
  return fields;
}

/** The payload of a field that should be a string, bytes or a message. */
export function delimited(field: Field): Span {
  if (field.wireType === DELIMITED) return field;
  return refuseFile(`field ${field.number} at offset ${field.start} has no length; the file is damaged or not ONNX`);
}

export function readText(header: Header, field: Field): Promise<string> {
  return header.text(delimited(field), 'a string');
}

export async function readFloat(header: Header, { start }: Field): Promise<number> {
  return (await header.view(start, 4, 'a number')).getFloat32(0, true);
}

/** Reads a StringStringEntryProto. */
export async function readPair(header: Header, field: Field): Promise<[key: string, value: string]> {
  const pair: [string, string] = ['', ''];
  header.spend(ENTRY_COST);
  await visitFields(header, delimited(field), async (part) => {
    if (part.number <= pair.length) pair[part.number - 1] = await readText(header, part);
  });
  return pair;
}
