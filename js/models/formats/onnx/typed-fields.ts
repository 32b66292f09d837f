// Turns the repeated number fields of a message into the bytes that `raw_data` would hold.
import { allocate, refuseFile } from '../../io/errors.js';
import type { Span } from '../../io/header.js';
import { computedRegion, type Region, subregion } from '../../io/region.js';
import type { ElementType } from '../../tensors/stored-array.js';
import { type Field, WireReader } from './protobuf.js';

/** What a pass over a message saw of one repeated field. */
export class Occurrences {
  count = 0;
  payloadBytes = 0;
  last: Span = { start: 0, end: 0 };

  constructor(readonly number: number) {}

  add(field: Field): void {
    this.count++;
    this.payloadBytes += field.end - field.start;
    this.last = field;
  }
}

const hasFixedWidth = (type: ElementType): boolean => /^(float32|float64|complex\d+|string)$/.test(type.name);

/** Types narrower than a byte have a byte's worth in each entry. */
const entryBytesOf = (type: ElementType): number => Math.ceil((type.bits ?? 8) / 8);

function* payloadsOf(message: Uint8Array, origin: number, number: number): Generator<Span> {
  const wire = new WireReader(message, origin);
  while (wire.position < wire.end) {
    const field = wire.field(wire.end);
    if (field.number === number) yield { start: field.start - origin, end: field.end - origin };
  }
}

function joinPayloads(message: Uint8Array, payloads: Iterable<Span>, raw: Uint8Array): void {
  let filled = 0;
  for (const { start, end } of payloads) {
    raw.set(message.subarray(start, end), filled);
    filled += end - start;
  }
}

function decodeVarints(message: Uint8Array, payloads: Iterable<Span>, raw: Uint8Array, width: number): void {
  const wire = new WireReader(message, 0);
  let filled = 0;
  for (const { start, end } of payloads) {
    for (wire.position = start; wire.position < end; filled += width) {
      wire.varint();
      for (let byte = 0; byte < width; byte++) {
        raw[filled + byte] = byte < 4 ? wire.low >>> (8 * byte) : wire.high >>> (8 * byte - 32);
      }
    }
    if (wire.position > end) refuseFile('its last stored number is cut short');
  }
  if (filled !== raw.length) refuseFile(`${filled / width} numbers are stored; expected ${raw.length / width}`);
}

/** `needed` is the size that the shape implies. How many varints there really are shows only when they are read. */
export function typedRegion(
  file: Region,
  message: Span,
  field: Occurrences,
  type: ElementType,
  needed: number,
): Region {
  const { count, payloadBytes, last, number } = field;
  const isFixed = hasFixedWidth(type);
  if (count === 0 || (isFixed && count === 1)) return subregion(file, last.start, payloadBytes, 'a typed field');

  const width = entryBytesOf(type);
  const size = isFixed ? payloadBytes : Math.min(needed, payloadBytes * width);
  // Rows cannot be found without decoding all before them.
  return computedRegion(size, async () => {
    const bytes = await file.read(message.start, message.end - message.start);
    const raw = allocate<Uint8Array>(Uint8Array, size);
    const payloads = payloadsOf(bytes, message.start, number);
    if (isFixed) joinPayloads(bytes, payloads, raw);
    else decodeVarints(bytes, payloads, raw, width);
    return raw;
  });
}
