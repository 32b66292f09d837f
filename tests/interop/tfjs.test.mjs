// The published models of face-api, against TensorFlow.js's own decoder.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { openModelFile } from 'tensorbits/node';
import { npmPackage } from '../../scripts/lib/downloads.mjs';

const tf = createRequire(import.meta.url)(join(npmPackage('@tensorflow/tfjs-core@4.22.0'), 'dist/tf-core.js'));
// decodeWeights runs no kernel, so a backend need only keep its results.
const keeping = { write: (values) => ({ values }), readSync: ({ values }) => values, refCount: () => 1 };
tf.registerBackend('keeping', () => Object.assign(new tf.KernelBackend(), keeping));

const folder = join(npmPackage('@vladmandic/face-api@1.7.15'), 'model');
const manifests = readdirSync(folder).filter((name) => name.endsWith('.json'));
assert.equal(manifests.length, 7);

for (const name of manifests) {
  test(name, async () => {
    const groups = JSON.parse(readFileSync(join(folder, name), 'utf8'));
    const bytes = Buffer.concat(groups.flatMap(({ paths }) => paths.map((path) => readFileSync(join(folder, path)))));
    const weights = groups.flatMap((group) => group.weights);
    const decoded = tf.io.decodeWeights(new Uint8Array(bytes).buffer, weights);
    const { tensors } = await openModelFile(join(folder, name));
    assert.equal(tensors.length, weights.length);
    for (const [i, { name, shape, dtype, quantization }] of weights.entries()) {
      assert.deepEqual([tensors[i].name, tensors[i].shape], [name, shape]);
      const [expected, { data }] = [decoded[name].dataSync(), await tensors[i].readFloat32()];
      // TensorFlow.js scales in float64, and dequantize in float32.
      const isScaled = quantization && dtype === 'float32';
      const bound = isScaled ? 2 ** -22 * (Math.abs(quantization.min) + 255 * quantization.scale) : 0;
      assert.equal(data.length, expected.length);
      assert.ok(
        data.every((value, at) => Math.abs(value - expected[at]) <= bound),
        name,
      );
    }
  });
}
