// Bit streams, one bit at a time.

export const BIT_ORDERS = ['lsb', 'msb', 'mindspore'];

/** Which bit of a value comes at step `i` of its `bits` steps. */
const valueBit = (i, bits, order) => (order === 'lsb' ? i : bits - 1 - i);
/** Which bit of its byte holds the stream's bit `position`. */
const byteBit = (position, order) => (order === 'msb' ? 7 - (position % 8) : position % 8);

export function writeBits(values, bits, order) {
  const bytes = new Uint8Array(Math.ceil((values.length * bits) / 8));
  for (let position = 0; position < values.length * bits; position++) {
    const bit = (values[Math.floor(position / bits)] >>> valueBit(position % bits, bits, order)) & 1;
    bytes[position >>> 3] |= bit << byteBit(position, order);
  }
  return bytes;
}

export function readBits(bytes, count, bits, order) {
  const values = Array(count).fill(0);
  for (let position = 0; position < count * bits; position++) {
    const bit = (bytes[position >>> 3] >> byteBit(position, order)) & 1;
    values[Math.floor(position / bits)] += bit * 2 ** valueBit(position % bits, bits, order);
  }
  return values;
}

export function signExtend(pattern, bits) {
  return pattern >= 2 ** (bits - 1) ? pattern - 2 ** bits : pattern;
}
