/** The bytes of a string in UTF-8, of a TypedArray, or of an array of byte values. */
export function bytesOf(value) {
  if (typeof value === 'string') return new TextEncoder().encode(value);
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  return Uint8Array.from(value);
}

export function concat(parts) {
  return new Uint8Array(Buffer.concat(parts.map(bytesOf)));
}

export const uint32 = (value) => bytesOf(Uint32Array.of(value));
export const uint64 = (value) => bytesOf(BigUint64Array.of(BigInt(value)));
export const padding = (length, alignment) => new Uint8Array((alignment - (length % alignment)) % alignment);

/** Packs codes of 2, 4 or 8 bits, the first in the low bits. */
export function packLowFirst(codes, bits) {
  const bytes = new Uint8Array(Math.ceil((codes.length * bits) / 8));
  codes.forEach((code, i) => {
    bytes[(i * bits) >> 3] |= (code & (2 ** bits - 1)) << ((i * bits) % 8);
  });
  return bytes;
}
