// Seeded inputs, so that every run and contestant gets the same data.

export function randomWords(count: number, seed: number): Uint32Array {
  const words = new Uint32Array(count);
  let state = Math.imul(seed, 0x9e3779b9) | 1;
  for (let i = 0; i < count; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    words[i] = state;
  }
  return words;
}

export function randomBytes(count: number, seed: number, mask = 0xff): Uint8Array {
  const words = randomWords(Math.ceil(count / 4), seed);
  for (let i = 0; i < words.length; i++) words[i] = words[i]! & (mask * 0x01010101);
  return new Uint8Array(words.buffer, 0, count);
}

/** Floats from `low` up to `high`. */
export function randomFloats(count: number, seed: number, low = -1, high = 1): Float32Array {
  const words = randomWords(count, seed);
  const floats = new Float32Array(words.buffer);
  for (let i = 0; i < count; i++) floats[i] = low + (words[i]! / 2 ** 32) * (high - low);
  return floats;
}

/** A CSR pattern with about `density` of its positions present. */
export function randomPattern(
  rows: number,
  columns: number,
  density: number,
): { segments: Int32Array; indices: Int32Array } {
  const draws = randomWords(rows * columns, 7);
  const limit = density * 2 ** 32;
  const segments = new Int32Array(rows + 1);
  let count = 0;
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < columns; column++)
      if (draws[row * columns + column]! < limit) draws[count++] = column;
    segments[row + 1] = count;
  }
  return { segments, indices: new Int32Array(draws.buffer.slice(0, 4 * count)) };
}

export function wordsOf(array: ArrayBufferView): Int32Array {
  return new Int32Array(array.buffer, array.byteOffset, array.byteLength >>> 2);
}

export function floatTable(bits: number, numberOf: (code: number) => number): Float32Array {
  return Float32Array.from({ length: 2 ** bits }, (_, code) => numberOf(code));
}

/** The number that a finite code of a small IEEE-like float stands for. */
export function smallFloat(code: number, exponentBits: number, fractionBits: number): number {
  const exponent = (code >> fractionBits) & (2 ** exponentBits - 1);
  const fraction = (code & (2 ** fractionBits - 1)) / 2 ** fractionBits;
  const magnitude = (exponent ? 1 + fraction : 2 * fraction) * 2 ** (exponent - 2 ** (exponentBits - 1) + 1);
  return code >> (exponentBits + fractionBits) ? -magnitude : magnitude;
}
