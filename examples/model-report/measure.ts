import { cast, densify, dequantize, pack, quantize, reshape, type Tensor, TensorError, unpack } from 'tensorbits';
import type { ModelTensor } from 'tensorbits/models';

export const BLOCK_SIZE = 32;
/** About this many elements are in memory at once, whatever the model's size. */
const SLICE_ELEMENTS = 2 ** 20;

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

type Matrix = Tensor<'float32'>;

function timed<Result>(totals: Measurement, step: keyof Measurement['milliseconds'], run: () => Result): Result {
  const start = performance.now();
  const result = run();
  totals.milliseconds[step] += performance.now() - start;
  return result;
}

function addMask(matrix: Matrix, totals: Measurement): void {
  const packed = timed(totals, 'mask', () => pack(cast(matrix, 'bool'), 'uint1'));
  const { data: mask } = timed(totals, 'mask', () => unpack(packed));
  totals.maskBytes += packed.data.byteLength;
  totals.zeros += mask.length - sumOf(mask);
}

function sumOf(values: Uint8Array): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] as number;
  return sum;
}

function sumsOfSquares(exact: Float32Array, rounded: Float32Array): { squares: number; squaredError: number } {
  let squares = 0;
  let squaredError = 0;
  for (let i = 0; i < exact.length; i++) {
    const value = exact[i] as number;
    squares += value ** 2;
    squaredError += (value - (rounded[i] as number)) ** 2;
  }
  return { squares, squaredError };
}

function addQuantized(matrix: Matrix, totals: Measurement): void {
  const { weights } = totals;
  if (!weights) return;
  try {
    const int4 = timed(totals, 'quantize', () => quantize(matrix, 'int4', { blockSize: BLOCK_SIZE }));
    const { squares, squaredError } = sumsOfSquares(matrix.data, dequantize(int4).data);
    weights.elements += matrix.data.length;
    weights.int4Bytes += int4.data.byteLength + int4.scale.data.byteLength;
    weights.squares += squares;
    weights.squaredError += squaredError;
  } catch (error) {
    // NaN and infinity have no 4-bit form.
    if (!(error instanceof TensorError && error.code === 'VALUE')) throw error;
    totals.weights = undefined;
  }
}

/** Works through a tensor by rows, and calls `onProgress` with the stored bytes that each slice stands for. */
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
  // readFloat32 densifies too. This times that step alone, without the file.
  if (sparse && elements <= SLICE_ELEMENTS) timed(totals, 'densify', () => densify(sparse));

  const height = shape[0] ?? 1;
  const step = Math.ceil(SLICE_ELEMENTS / (elements / height));
  for (let begin = 0; begin < height && elements > 0; begin += step) {
    const end = Math.min(height, begin + step);
    const start = performance.now();
    const slice = await tensor.readFloat32(shape.length > 0 ? { rows: [begin, end] } : {});
    totals.milliseconds.read += performance.now() - start;
    const matrix = reshape(slice, [end - begin, -1]);
    addMask(matrix, totals);
    addQuantized(matrix, totals);
    onProgress((tensor.byteLength * (end - begin)) / height);
  }
  return totals;
}
