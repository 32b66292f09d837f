import { cast, densify, nearest, pack, quantize, reshape, summarize, unpack } from 'tensorbits';
import type { ModelTensor } from 'tensorbits/models';

export const BLOCK_SIZE = 32;
/** A larger sparse tensor is never dense all at once. */
const MOST_DENSIFIED = 2 ** 20;

export interface Measurement {
  tensor: ModelTensor;
  isSparse: boolean;
  elements: number;
  zeros: number;
  maskBytes: number;
  /** Only matrices and higher ranks with finite values count as weights. */
  weights: { elements: number; int4Bytes: number; squares: number; squaredError: number } | undefined;
  milliseconds: { densify: number; read: number; mask: number; quantize: number };
}

function timed<Result>(totals: Measurement, step: keyof Measurement['milliseconds'], run: () => Result): Result {
  const start = performance.now();
  const result = run();
  totals.milliseconds[step] += performance.now() - start;
  return result;
}

function addPiece(piece: Float32Array, totals: Measurement): void {
  const { count, zeros, nans, infinities, mean, deviation } = summarize(piece);
  totals.zeros += zeros;

  const mask = timed(totals, 'mask', () => pack(cast(piece, 'bool'), 'uint1'));
  timed(totals, 'mask', () => unpack(mask));
  totals.maskBytes += mask.data.byteLength;

  // NaN and infinity have no 4-bit form.
  if (nans + infinities > 0) totals.weights = undefined;
  const { weights } = totals;
  if (!weights) return;
  const int4 = timed(totals, 'quantize', () => quantize(reshape(piece, [1, -1]), 'int4', { blockSize: BLOCK_SIZE }));
  const [error = 0] = nearest(piece, int4, { metric: 'euclidean' }).scores.data;
  weights.elements += count;
  weights.int4Bytes += int4.data.byteLength + int4.scale.data.byteLength;
  weights.squares += count * (mean ** 2 + deviation ** 2);
  weights.squaredError += error ** 2;
}

/** Works through a tensor in flat memory, and calls `onProgress` with the stored bytes that each piece stands for. */
export async function measure(tensor: ModelTensor, onProgress: (bytes: number) => void): Promise<Measurement> {
  const { shape } = tensor;
  const elements = shape.reduce((count, size) => count * size, 1);
  const sparse = await tensor.readSparse();
  const totals: Measurement = {
    tensor,
    isSparse: sparse !== undefined,
    elements,
    zeros: 0,
    maskBytes: 0,
    weights: shape.length > 1 && elements > 0 ? { elements: 0, int4Bytes: 0, squares: 0, squaredError: 0 } : undefined,
    milliseconds: { densify: 0, read: 0, mask: 0, quantize: 0 },
  };
  // pieces() densifies too. This times that step alone, without the file.
  if (sparse && elements <= MOST_DENSIFIED) timed(totals, 'densify', () => densify(sparse));

  let start = performance.now();
  for await (const piece of tensor.pieces()) {
    totals.milliseconds.read += performance.now() - start;
    addPiece(piece, totals);
    onProgress((tensor.byteLength * piece.length) / elements);
    start = performance.now();
  }
  return totals;
}
