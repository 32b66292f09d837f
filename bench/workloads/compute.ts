import { type AnyTensorLike, fromCsr, linear, nearest, quantize, quantizeGgml, summarize, topK } from 'tensorbits';
import { randomBytes, randomFloats, randomPattern, wordsOf } from '../data.js';
import { randomWeights } from '../ggml-data.js';
import { job, type OnnxJob, type Workload } from '../workload.js';
import * as loops from './compute-loops.js';

export const WIDTH = 384;
export const K = 10;
const LOGITS = 150_000;
const BLOCK = 32;

/** 100,000 at the usual side of 4,096. */
export const tableRows = (side: number): number => Math.round(100_000 * (side / 4096) ** 2);

interface Matrix {
  weights: AnyTensorLike;
  arrays: ArrayBufferView[];
  products: loops.Products;
  onnx?(x: Float32Array, vectors: number): OnnxJob;
}

const squareOf = (side: number) => ({ data: randomWeights(side * side), shape: [side, side] });

function multiplying(name: string, lead: number | undefined, make: (side: number) => Matrix, vectors = 1): Workload {
  return {
    name: `linear, ${vectors === 1 ? 'one vector' : `${vectors} vectors`} by ${name}`,
    code: 'linear(x, weights, { out })',
    ...(lead && { lead }),
    prepare(side, place) {
      const { weights, arrays, products, onnx } = make(side);
      const x = randomFloats(vectors * side, 4);
      const placed = place({ x: { data: x, shape: [vectors, side] }, weights });
      return job({
        inputs: [x, ...arrays],
        allocate: () => new Float32Array(vectors * side),
        library: (out) => linear(placed.x, placed.weights, { out }).data,
        loop(out) {
          for (let at = 0; at < x.length; at += side)
            products(new Float64Array(x.subarray(at, at + side)), out.subarray(at, at + side));
        },
        tolerance: 1e-4,
        ...(onnx && { onnx: onnx(x, vectors) }),
      });
    },
  };
}

function int4(side: number): Matrix {
  const weights = quantize(squareOf(side), 'int4', { blockSize: BLOCK });
  const scales = weights.scale.data as Float32Array;
  return { weights, arrays: [weights.data, scales], products: loops.int4Products(wordsOf(weights.data), scales) };
}

function uint4(side: number): Matrix {
  const weights = quantize(squareOf(side), 'uint4', { blockSize: BLOCK, symmetric: true });
  const scales = weights.scale.data as Float32Array;
  return {
    weights,
    arrays: [weights.data, scales],
    products: loops.int4Products(wordsOf(weights.data), scales, 0x88888888),
    onnx: (x, vectors) => ({
      operator: 'MatMulNBits',
      domain: 'com.microsoft',
      inputs: [{ data: x, dtype: 'float32', shape: [vectors, side] }],
      weights: [{ data: weights.data, dtype: 'uint8', shape: [side, side / BLOCK, BLOCK / 2] }, weights.scale],
      attributes: { K: side, N: side, bits: 4, block_size: BLOCK },
    }),
  };
}

const blocksOf = (type: 'Q4_0' | 'Q4_K', loop: (blocks: Uint8Array) => loops.Products) => (side: number) => {
  const weights = quantizeGgml(squareOf(side), type);
  return { weights, arrays: [weights.data], products: loop(weights.data) };
};

function float32(side: number): Matrix {
  const weights = squareOf(side);
  return { weights, arrays: [weights.data], products: loops.float32Products(weights.data) };
}

function csr(side: number): Matrix {
  const { segments, indices } = randomPattern(side, side, 0.1);
  const values = randomWeights(indices.length);
  const weights = fromCsr({ shape: [side, side], values, rowPointers: segments, columnIndices: indices });
  return { weights, arrays: [segments, indices, values], products: loops.csrProducts(segments, indices, values) };
}

const NEAREST_INT8: Workload = {
  name: 'nearest in int8',
  code: 'nearest(query, table, { k: 10 })',
  lead: 5,
  prepare(side, place) {
    const rows = tableRows(side);
    const data = new Int8Array(randomBytes(rows * WIDTH, 6).buffer);
    const scale = randomFloats(rows, 7, 0.009, 0.01);
    const query = randomFloats(WIDTH, 4);
    const placed = place({ query, table: { data, shape: [rows, WIDTH], scale, axis: 0 } });
    const products = loops.int8Products(data, scale);
    const scores = new Float32Array(rows);
    return job({
      inputs: [data, scale],
      allocate: () => new Int32Array(K),
      library: () => nearest(placed.query, placed.table, { k: K }).indices.data,
      loop(out) {
        products(new Float64Array(query), scores);
        loops.selectLargest(scores, out);
      },
    });
  },
};

const NEAREST_BITS: Workload = {
  name: 'nearest by Hamming distance',
  code: "nearest(query, bits, { k: 10, metric: 'hamming' })",
  lead: 4,
  prepare(side, place) {
    const rows = tableRows(side);
    const data = randomBytes((rows * WIDTH) / 8, 6);
    const query = randomBytes(WIDTH / 8, 4);
    const placed = place({
      query: { data: query, dtype: 'uint1' },
      table: { data, dtype: 'uint1', shape: [rows, WIDTH] },
    } as const);
    const scores = new Float32Array(rows);
    return job({
      inputs: [data],
      allocate: () => new Int32Array(K),
      library: () => nearest(placed.query, placed.table, { k: K, metric: 'hamming' }).indices.data,
      loop(out) {
        loops.hammingScores(wordsOf(data), wordsOf(query), scores);
        loops.selectLargest(scores, out);
      },
    });
  },
};

const TOP_K: Workload = {
  name: 'topK of 10 among 150,000 logits',
  code: 'topK(logits, 10)',
  lead: 2,
  callsPerRound: 50,
  prepare(_side, place) {
    const logits = randomWeights(LOGITS);
    const placed = place(logits);
    return job({
      inputs: [logits],
      allocate: () => new Int32Array(K),
      library: () => topK(placed, K).indices.data,
      loop: (out) => loops.selectLargest(logits, out),
    });
  },
};

const SUMMARIZE: Workload = {
  name: 'summarize float32',
  code: 'summarize(weights)',
  lead: 3,
  prepare(side, place) {
    const weights = randomWeights(side * side);
    const placed = place(weights);
    return job({
      inputs: [weights],
      allocate: () => new Float64Array(6),
      library() {
        const { zeros, nans, infinities, min, max, mean, deviation } = summarize(placed);
        return Float64Array.of(zeros, nans + infinities, min, max, mean, deviation);
      },
      loop: (out) => loops.summarizeFloats(weights, out),
      tolerance: 1e-12,
    });
  },
};

/** Products and searches. `side` is a multiple of 256. */
export const COMPUTE: Workload[] = [
  multiplying('int4', 8, int4),
  multiplying('Q4_0', 8, blocksOf('Q4_0', loops.q4_0Products)),
  multiplying('Q4_K', 7, blocksOf('Q4_K', loops.q4_KProducts)),
  multiplying('float32', 2.5, float32),
  multiplying('CSR, 10% full', 2, csr),
  NEAREST_INT8,
  NEAREST_BITS,
  TOP_K,
  SUMMARIZE,
];

/** What onnxruntime's MatMulNBits does too. */
export const MAT_MUL_N_BITS: Workload[] = [
  { ...multiplying('uint4', undefined, uint4), onnxLead: 10 },
  { ...multiplying('uint4', undefined, uint4, 32), onnxLead: 1.4 },
];
