// Tensors of every form and dtype, each beside its numbers.
import assert from 'node:assert/strict';
import fc from 'fast-check';
import { cast, densify, dequantize, dequantizeGgml, quantize, quantizeGgml, sparsify, toArray } from 'tensorbits';
import { anyType, seed, size } from '../../js/support/arbitraries.mjs';
import { CAMERA_TYPES } from '../../js/support/cameras.mjs';
import { sameList } from '../../js/support/checks.mjs';
import { countOf, randomFloats, randomTensor } from '../../js/support/tensors.mjs';

const shape = fc.array(size(0, 5), { maxLength: 3 });
const matrixShape = fc.array(size(1, 6), { minLength: 2, maxLength: 3 });
const floats = (sizes, seed) => ({ data: randomFloats(countOf(sizes), seed), shape: sizes });
const withNumbers = (tensor, numbers = tensor) => ({ tensor, numbers });

const plain = fc.tuple(anyType, shape, seed).map(([type, sizes, seed]) => withNumbers(randomTensor(type, sizes, seed)));

const camera = fc
  .tuple(fc.constantFrom(...CAMERA_TYPES), matrixShape, seed)
  .map(([{ dtype, bitOrder }, sizes, seed]) => {
    const pixels = randomTensor({ dtype, bitOrder: 'lsb' }, sizes, seed);
    return withNumbers(cast(pixels, dtype, { bitOrder }), pixels);
  });

const codes = fc
  .tuple(
    fc.constantFrom('int3', 'uint4', 'int8', 'uint16', 'int32', 'nf4', 'float4e2m1', 'float8e4m3fn', 'float8e5m2fnuz'),
    fc.constantFrom({}, { axis: 0 }, { axis: -1 }, { blockSize: 2 }, { blockSize: 2, axis: 0 }),
    matrixShape,
    seed,
  )
  .map(([dtype, grouping, sizes, seed]) => quantize(floats(sizes, seed), dtype, grouping));
const quantized = codes.map((tensor) => withNumbers(tensor, dequantize(tensor)));

const blocks = fc
  .tuple(fc.constantFrom('Q4_0', 'Q8_0', 'Q6_K', 'MXFP4'), size(1, 3), seed)
  .map(([type, rows, seed]) => {
    const tensor = quantizeGgml(floats([rows, 256], seed), type);
    return withNumbers(tensor, dequantizeGgml(tensor));
  });

const sparse = fc.tuple(anyType, matrixShape, seed).map(([type, sizes, seed]) => {
  const tensor = sparsify(randomTensor(type, sizes, seed), type.dtype === 'float8e8m0' ? { fill: 1 } : {});
  return withNumbers(tensor, densify(tensor));
});

/** Scales that `quantize` does not make, on dense tensors and on sparse ones. */
const scaledByHand = fc
  .tuple(size(0, 3), size(1, 5), fc.constantFrom('float32', 'float64'), seed)
  .map(([kind, rows, dtype, seed]) => {
    const codes = randomTensor({ dtype: 'int4', bitOrder: 'lsb' }, [rows, 4], seed);
    const scales = (...sizes) =>
      cast({ data: Float64Array.from(randomFloats(countOf(sizes), seed), (x) => x / 3), shape: sizes }, dtype);
    const entries = sparsify(codes);
    const tensor = [
      () => ({ ...codes, scale: scales(rows), offset: scales(rows), axis: 0 }),
      () => ({ ...codes, scale: scales(rows, 2), groupIndex: Int32Array.of(1, 0, 0, 1) }),
      () => ({ ...entries, scale: scales(rows), axis: 0 }),
      () => ({
        ...entries,
        values: { ...entries.values, scale: scales(Math.ceil(entries.values.shape[0] / 3)), blockSize: 3 },
      }),
    ][kind]();
    const numbers = dequantize(tensor, { dtype });
    return withNumbers(tensor, numbers.levels ? densify(numbers) : numbers);
  });

export const anyTensor = fc.oneof(plain, plain, camera, quantized, scaledByHand, blocks, sparse, sparse);

/** Whole numbers as bigints, so that no dtype rounds another's. */
const exactly = (tensor) =>
  [toArray(tensor)]
    .flat(Infinity)
    .map((value) => (typeof value === 'number' && !Number.isInteger(value) ? value : BigInt(value)));

export async function assertSameNumbers(copy, numbers, label) {
  assert.deepEqual(copy.shape, numbers.shape, label);
  sameList(exactly(await copy.readStored()), exactly(numbers), label);
}

/** The one thing that has numbers and no place: GGUF has no type for the upper half of uint64. */
export const isBeyond = (format, numbers) =>
  format === 'gguf' && numbers.dtype === 'uint64' && exactly(numbers).some((value) => value >= 2n ** 63n);
