import { bytesOf } from './bytes.mjs';

/** Each field gets a slot of this size, which holds any scalar. */
const SLOT_BYTES = 8;

/**
 * A table is `{ [field number]: value }`. A value is a whole number, a string, a TypedArray, a table or an array of
 * tables. An object that appears twice is written once, where the order allows.
 */
export function writeFlatBuffer(root, identifier = '\0\0\0\0') {
  const bytes = [0, 0, 0, 0, ...bytesOf(identifier)];
  const pointers = [[0, root]];
  const positions = new Map();
  const put = (position, value, width) => {
    for (let i = 0; i < width; i++) bytes[position + i] = Number((BigInt(value) >> BigInt(8 * i)) & 255n);
  };
  const append = (value, width) => put(bytes.length, value, width);
  const appendPointer = (target, width) => {
    pointers.push([bytes.length, target]);
    append(0, width);
  };

  function appendTable(table) {
    const fields = Object.entries(table).filter(([, value]) => value !== undefined);
    const slots = Array.from({ length: Number(fields.at(-1)?.[0] ?? -1) + 1 }, (_, number) =>
      fields.findIndex(([key]) => Number(key) === number),
    );
    const vtable = bytes.length;
    append(4 + 2 * slots.length, 2);
    append(4 + SLOT_BYTES * fields.length, 2);
    for (const slot of slots) append(slot < 0 ? 0 : 4 + SLOT_BYTES * slot, 2);
    append(0, bytes.length % 4);
    const position = bytes.length;
    append(position - vtable, 4);
    for (const [, value] of fields) (typeof value === 'number' ? append : appendPointer)(value, SLOT_BYTES);
    return position;
  }

  function appendVector(value) {
    const position = bytes.length;
    const elements = typeof value === 'string' ? bytesOf(value) : value;
    append(elements.length, 4);
    if (Array.isArray(elements)) for (const table of elements) appendPointer(table, 4);
    else for (const byte of bytesOf(elements)) bytes.push(byte);
    append(0, 4 - (bytes.length % 4));
    return position;
  }

  for (const [pointer, target] of pointers) {
    // An offset only points forwards.
    if (!(positions.get(target) > pointer))
      positions.set(target, target.length === undefined ? appendTable(target) : appendVector(target));
    put(pointer, positions.get(target) - pointer, 4);
  }
  return Uint8Array.from(bytes);
}
