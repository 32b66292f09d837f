import { linear, nearest, quantize, reshape, topK } from 'tensorbits';
import { randomTensor, type Sweep } from './sweep.js';

const matrixOf = (...given: Parameters<typeof randomTensor>) => reshape(randomTensor(...given), [-1, given[0].at(-1)!]);

export const COMPUTE_SWEEPS: Sweep[] = [
  {
    name: 'linear',
    dtypes: ['int4', 'int8', 'float16', 'float32'],
    prepare(shape, dtype) {
      const isScaled = dtype === 'int4' || dtype === 'int8';
      const weights = isScaled ? quantize(matrixOf(shape, 'float32'), dtype, { axis: 0 }) : matrixOf(shape, dtype);
      const x = randomTensor(shape.slice(-1), 'float32');
      return (out) => linear(x, weights, { out }).data;
    },
  },
  {
    name: 'nearest',
    dtypes: ['uint1', 'float32'],
    prepare(shape, dtype) {
      const [query, table] = [randomTensor(shape.slice(-1), dtype), matrixOf(shape, dtype)];
      return () => nearest(query, table, { metric: dtype === 'uint1' ? 'hamming' : 'euclidean' }).indices.data;
    },
  },
  {
    name: 'topK of 1',
    dtypes: ['float32'],
    prepare(shape, dtype) {
      const input = randomTensor(shape, dtype);
      return () => topK(input, 1).indices.data;
    },
  },
];
