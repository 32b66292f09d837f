import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dequantize, pack, quantize, tensor, transpose } from 'tensorbits';
import { closeList, sameList } from './support/checks.mjs';
import { runOperator } from './support/onnx.mjs';
import { randomFloats, range } from './support/tensors.mjs';

for (const [dtype, options] of [
  ['int4', {}],
  ['int4', { axis: 0 }],
  ['int4', { axis: 1, blockSize: 16 }],
  ['int4', { axis: 0, blockSize: 2, symmetric: false }],
  ['uint4', { axis: 1, blockSize: 16 }],
  ['int8', { axis: 1 }],
]) {
  test(`DequantizeLinear takes ${dtype} ${JSON.stringify(options)} as it is, and gives the same numbers`, async () => {
    const x = quantize({ data: randomFloats(5 * 37, 1), shape: [5, 37] }, dtype, options);
    const { scale, zeroPoint, axis = 0, blockSize = 0 } = x;
    const y = await runOperator({
      operator: 'DequantizeLinear',
      attributes: { axis, block_size: blockSize },
      inputs: { x, scale, ...(zeroPoint && { zeroPoint }) },
    });
    const expected = dequantize(x);
    assert.deepEqual(tensor(y).shape, expected.shape);
    sameList(y.data, expected.data);
  });
}

for (const symmetric of [true, false]) {
  test(`MatMulNBits multiplies by ${symmetric ? 'symmetric' : 'asymmetric'} uint4 weights`, async () => {
    // Three blocks to a row, so that rows of zero points end within a byte.
    const [N, K, blockSize] = [5, 96, 32];
    const weights = quantize({ data: randomFloats(N * K, 2), shape: [N, K] }, 'uint4', { blockSize, symmetric });
    const identity = range(K).map((row) => range(K).map((column) => Number(row === column)));
    const zeroPoints = pack(weights.zeroPoint, 'uint4', { rowAlignment: 1 });
    const y = await runOperator({
      operator: 'MatMulNBits',
      domain: 'com.microsoft',
      attributes: { K, N, bits: 4, block_size: blockSize },
      inputs: {
        A: tensor(identity),
        B: tensor(weights.data, { shape: [N, K / blockSize, blockSize / 2] }),
        scales: weights.scale,
        ...(!symmetric && { zeroPoints: tensor(zeroPoints.data, { shape: [N, zeroPoints.rowBytes] }) }),
      },
    });
    closeList(transpose(y).data, dequantize(weights).data, 1e-6);
  });
}
