// The cameras' packed raw formats, byte by byte as V4L2's pixel format tables and GigE Vision give them.

/** For each order and dtype: the pixels of a group, and its bytes. */
const GROUPS = {
  'mipi uint10': [
    4,
    ([a, b, c, d]) => [a >> 2, b >> 2, c >> 2, d >> 2, (a & 3) | ((b & 3) << 2) | ((c & 3) << 4) | ((d & 3) << 6)],
  ],
  'mipi uint12': [2, ([a, b]) => [a >> 4, b >> 4, (a & 15) | ((b & 15) << 4)]],
  'mipi uint14': [
    4,
    ([a, b, c, d]) => [
      ...[a >> 6, b >> 6, c >> 6, d >> 6],
      (a & 63) | ((b & 3) << 6),
      ((b & 63) >> 2) | ((c & 15) << 4),
      ((c & 63) >> 4) | ((d & 63) << 2),
    ],
  ],
  'gige uint10': [2, ([a, b]) => [a >> 2, (a & 3) | ((b & 3) << 4), b >> 2]],
  'gige uint12': [2, ([a, b]) => [a >> 4, (a & 15) | ((b & 15) << 4), b >> 4]],
};

export const CAMERA_TYPES = Object.keys(GROUPS).map((key) => ({
  bitOrder: key.split(' ')[0],
  dtype: key.split(' ')[1],
}));

/** `filler` stands for the pixels that a short last group lacks. */
export function cameraBytes(pixels, { bitOrder, dtype }, filler = 0) {
  const [length, bytesOf] = GROUPS[`${bitOrder} ${dtype}`];
  const bytes = [];
  for (let at = 0; at < pixels.length; at += length)
    bytes.push(...bytesOf(Array.from({ length }, (_, i) => pixels[at + i] ?? filler)));
  return Uint8Array.from(bytes);
}

/** A frame whose rows are padded to `alignment`. With `junk`, all that is no pixel's is ones. */
export function cameraFrame(pixels, type, [height, width], alignment, junk = false) {
  const filler = junk ? 2 ** Number(type.dtype.slice(4)) - 1 : 0;
  const rowAt = (y) => cameraBytes(pixels.slice(y * width, (y + 1) * width), type, filler);
  const rowBytes = Math.ceil(rowAt(0).length / alignment) * alignment;
  const data = new Uint8Array(height * rowBytes).fill(junk ? 255 : 0);
  for (let y = 0; y < height; y++) data.set(rowAt(y), y * rowBytes);
  return { data, dtype: type.dtype, shape: [height, width], bitOrder: type.bitOrder, rowBytes };
}
