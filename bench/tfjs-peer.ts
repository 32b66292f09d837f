import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Peer } from './measure.js';
import type { TfjsJob } from './workload.js';

// The part of TensorFlow.js that is used. It is installed only for the benchmark, so its own types may be missing.
interface TfTensor {
  dataSync(): Float32Array | Int32Array;
  dispose(): void;
}
type TfFunction = (...operands: unknown[]) => TfTensor;
interface Tf
  extends Record<
    'tensor' | 'sparseToDense' | 'transpose' | 'gather' | 'argMax' | 'add' | 'sub' | 'mul' | 'rsqrt',
    TfFunction
  > {
  env(): { set(flag: string, value: boolean): void };
  setBackend(name: string): Promise<boolean>;
  tidy<Result>(body: () => Result): Result;
  moments(x: unknown, axes: unknown, keepDims: boolean): { mean: TfTensor; variance: TfTensor };
}

function compute(tf: Tf, { operation, inputs, sizes }: TfjsJob): TfTensor {
  const [first, second] = inputs.map(({ data, shape }) => tf.tensor(data, shape));
  switch (operation) {
    case 'sparseToDense':
      return tf.sparseToDense(first, second, sizes);
    case 'transpose':
      return tf.transpose(first);
    case 'gather':
      return tf.gather(first, second, 1, 1);
    case 'argMax':
      return tf.argMax(first, -1);
    case 'normalize': {
      const { mean, variance } = tf.moments(first, sizes, true);
      return tf.mul(tf.sub(first, mean), tf.rsqrt(tf.add(variance, 1e-9)));
    }
  }
}

function run(tf: Tf, job: TfjsJob): Float32Array | Int32Array {
  // An array returned through `tidy` would be searched for tensors, an element at a time.
  const result = tf.tidy(() => compute(tf, job));
  const data = result.dataSync();
  result.dispose();
  return data;
}

export const tfjsPeer: Peer = async ({ tfjs }) => {
  if (!tfjs) return undefined;
  const require = createRequire(join(import.meta.dirname, 'peers/package.json'));
  const tf: Tf = require('@tensorflow/tfjs-core');
  require('@tensorflow/tfjs-backend-wasm');
  tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  if (!(await tf.setBackend('wasm'))) throw new Error('the WASM backend of TensorFlow.js did not load');
  return { run: () => run(tf, tfjs), dispose: () => {} };
};
