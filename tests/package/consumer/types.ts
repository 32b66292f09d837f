// Compiled, never run. `exactly<T>()(value)` compiles only if the value's type and T are each other's subtypes.
import type * as ort from 'onnxruntime-web';
import * as bits from 'tensorbits';
import { init } from 'tensorbits/core';
import { type Model, openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';

type Same<A, B> = 0 extends 1 & A ? false : [A] extends [B] ? ([B] extends [A] ? true : false) : false;
declare function exactly<Expected>(): <Given>(
  value: Given,
  ...proof: Same<Given, Expected> extends true ? [] : [never]
) => void;

declare const floats: Float32Array;
declare const bytes: Uint8Array;
declare const pixels: Uint8ClampedArray;
declare const unknownTensor: bits.Tensor;
declare const ortTensor: ort.Tensor;
declare const ortFloats: ort.TypedTensor<'float32'>;

// @ts-expect-error: the check itself can fail
exactly<Int8Array>()(bytes);

exactly<Uint8Array>()(bits.pack(floats, 'int16').data);
exactly<bits.BitOrder>()(bits.pack(floats, 'int4').bitOrder);
exactly<Int8Array>()(bits.unpack(bits.pack(floats, 'int4')).data);
exactly<Uint16Array>()(bits.unpack({ data: bytes, dtype: 'uint12' }).data);
exactly<Int32Array>()(bits.unpack({ data: bytes, dtype: 'int17', shape: [2n] }).data);
exactly<BigInt64Array>()(bits.unpack(bits.pack(floats, 'int33')).data);
exactly<BigUint64Array>()(bits.unpack({ data: bytes, dtype: 'uint64', bitOrder: 'msb', bitOffset: 3 }).data);
exactly<Uint8Array>()(bits.unpack(bits.cast(floats, 'nf4')).data);

exactly<Float32Array>()(bits.tensor([[1], [2]]).data);
exactly<Uint8Array>()(bits.tensor(pixels).data);
exactly<'bool'>()(bits.tensor([[true], [false]]).dtype);
exactly<Float32Array>()(bits.tensor(bytes, { dtype: 'float32', byteOrder: 'big' }).data);
exactly<Uint16Array>()(bits.tensor(bytes, { dtype: 'bfloat16' }).data);
exactly<Uint8Array>()(bits.tensor(bytes, { dtype: 'int16', bitOrder: 'msb' }).data);
exactly<BigInt64Array>()(bits.cast(floats, 'int64').data);
exactly<Uint8Array>()(bits.cast(floats, 'int32', { bitOrder: 'msb' }).data);

exactly<Float32Array>()(bits.reshape(floats, [-1, 2]).data);
exactly<Uint8Array>()(bits.flatten(bits.pack(floats, 'int16')).data);
exactly<Uint8Array>()(bits.transpose({ data: pixels, shape: [2, 2] }, [1, 0], { out: pixels }).data);
exactly<Float64Array>()(bits.mvn(new Float64Array(2), { axes: [0] }).data);
exactly<Int16Array>()(bits.gatherElements(new Int16Array(2), [0]).data);
exactly<Float32Array>()(bits.densify(bits.sparsify(floats)).data);
exactly<Uint8Array>()(bits.densify(bits.sparsify(bits.pack(floats, 'int16'))).data);
exactly<Int8Array>()(bits.densify(bits.fromCoo({ shape: [2], indices: [0], values: new Int8Array(1) })).data);
const pointers = bits.tensor(Int32Array.of(0, 1));
bits.fromCsr({ shape: [1, 2], rowPointers: pointers, columnIndices: bits.tensor(Int32Array.of(1)), values: floats });
bits.fromCoo({ shape: [2, 2], coordinates: [[0], Int32Array.of(1)], values: floats, duplicates: 'sum' });
exactly<Float32Array>()(bits.fromCsc(bits.toCsc(bits.sparsify(floats))).values.data);
exactly<Int32Array>()(bits.ctcGreedyDecode(floats).classes.data);
exactly<BigInt64Array>()(bits.ctcGreedyDecode(floats, { lengthsDtype: 'int64' }).lengths.data);
exactly<Float32Array>()(new bits.VariableStore().readValue('h', { dtype: 'float32', shape: [null] }).data);

const quantized = bits.quantize(floats, 'int8', { blockSize: 32 });
exactly<Float32Array>()(bits.quantize(new Float64Array(1), 'int8').scale.data);
exactly<Float64Array>()(bits.quantize(new Float64Array(1), 'int8', { scale: 0.01, offset: 4e6 }).scale.data);
exactly<Int8Array>()(quantized.data);
exactly<number | undefined>()(quantized.scale.data.at(0));
exactly<'int8'>()(bits.transpose(quantized).dtype);
exactly<Float32Array>()(bits.dequantize(bits.transpose(quantized)).data);
exactly<Uint16Array>()(bits.dequantize(quantized, { dtype: 'float16' }).data);
exactly<Float32Array>()(bits.dequantizeGgml(bytes, 'Q4_K').data);
exactly<Float32Array>()(bits.dequantizeGgml(bits.quantizeGgml(floats, 'Q4_K')).data);
bits.transpose(quantized).scale satisfies bits.Tensor;
quantized satisfies bits.Quantized;

exactly<Float32Array>()(bits.transpose(ortFloats).data);
exactly<Float32Array>()(bits.cast(ortTensor, 'float32').data);
bits.transpose(ortTensor) satisfies bits.Tensor;
bits.unpack(unknownTensor) satisfies bits.Tensor;
exactly<bits.DType>()(bits.reshape(unknownTensor, [-1]).dtype);

// Results go to web APIs, and to TensorFlow.js and ndarray, which declare a shape as `number[]`.
const mask = bits.unpack(bits.pack([true, false], 'uint1'));
new Blob([mask.data, mask.data.subarray(1), bits.pack(floats, 'int4').data, bits.transpose(floats).data]);
new ImageData(new Uint8ClampedArray(mask.data.buffer), 1);
mask.data satisfies Uint8Array<ArrayBuffer>;
[
  mask.shape,
  quantized.shape,
  quantized.scale.shape,
  bits.pack(floats, 'int4').shape,
  bits.cast(floats, 'float16').shape,
  bits.dequantize(quantized).shape,
  bits.dequantizeGgml(bytes, 'Q4_K').shape,
  bits.slice(quantized, [[0, 1]]).scale.shape,
  bits.densify(bits.sparsify(floats)).shape,
  bits.mvn(floats, { axes: [0] }).shape,
  bits.ctcGreedyDecode(floats).classes.shape,
  new bits.VariableStore().readValue('h').shape,
] satisfies number[][];

export async function floatsOf(model: Model): Promise<Float32Array | undefined> {
  const weights = await model.tensors[0]?.read();
  return weights?.dtype === 'float32' ? weights.data : undefined;
}

const unknownResult = bits.transpose(unknownTensor);
if (unknownResult.dtype === 'float32') exactly<Float32Array>()(unknownResult.data);
if (unknownResult.dtype === 'int64') exactly<BigInt64Array>()(unknownResult.data);
if (unknownResult.dtype === 'uint4') exactly<Uint8Array>()(unknownResult.data);

// A `Tensor` is still one type, which a program can extend, build from its parts, and use generically.
export interface Named extends bits.Tensor {
  name: string;
}
export function assemble(data: bits.TypedArray, dtype: bits.DType, shape: readonly number[]): bits.Tensor {
  return { data, dtype, shape };
}
export function castTo<D extends bits.DType>(dtype: D): bits.Tensor<D> {
  return bits.cast(floats, dtype);
}

declare const download: ReadableStream<Uint8Array>;
const samples = download.pipeThrough(new bits.UnpackStream('uint12', { bitOffset: 4, count: 2 }));
samples.pipeTo(new WritableStream({ write: (chunk) => exactly<Uint16Array>()(chunk) }));
samples.pipeThrough(new bits.PackStream('uint10', { overflow: 'clamp' })) satisfies ReadableStream<BlobPart>;

declare const stored: {
  cast: bits.CastOptions;
  quantize: bits.QuantizeOptions;
  gather: bits.GatherOptions;
  mvn: bits.MvnOptions;
  dequantize: bits.DequantizeOptions;
};
exactly<Uint16Array>()(bits.cast(floats, 'float16', stored.cast).data);
exactly<Int8Array>()(bits.quantize(floats, 'int8', stored.quantize).data);
exactly<Float32Array>()(bits.gatherElements(floats, [0], stored.gather).data);
exactly<Float32Array>()(bits.mvn(floats, stored.mvn).data);
bits.dequantize(quantized, stored.dequantize) satisfies bits.Tensor;

exactly<Promise<void>>()(init(bytes));
exactly<Promise<Model>>()(openModel(bytes));
exactly<Promise<Model>>()(openModelFile('model.onnx'));

export function codeOf(error: unknown): bits.ErrorCode | undefined {
  return error instanceof bits.TensorError ? error.code : undefined;
}

// @ts-expect-error: no such width
bits.pack(floats, 'int65');
// @ts-expect-error: floats are not packed
bits.pack(floats, 'float32');
// @ts-expect-error: a misspelt option
bits.pack(floats, 'int4', { bitorder: 'msb' });
// @ts-expect-error: a misspelt option
bits.tensor(bytes, { dtype: 'int4', rowbytes: 4 });
// @ts-expect-error: int4 unpacks to an Int8Array
bits.unpack(bits.pack(floats, 'int4'), { out: bytes });
// @ts-expect-error: the result is float32
bits.dequantize(quantized, { out: new Float64Array(1) });
// @ts-expect-error: the result is float16
bits.cast(floats, 'float16', { out: floats });
// @ts-expect-error: the result is packed
bits.quantize(floats, 'int4', { out: new Int8Array(1) });
// @ts-expect-error: the result has the input's dtype
bits.transpose(floats, [0], { out: bytes });
// @ts-expect-error: axes are required
bits.mvn(floats, {});
// @ts-expect-error: a string is no tensor
bits.flatten('1 2 3');
// @ts-expect-error: no such type
bits.dequantizeGgml(bytes, 'Q8_K');
// @ts-expect-error: that type is only decoded
bits.quantizeGgml(floats, 'IQ2_XXS');
// @ts-expect-error: unpack drops the scale
bits.unpack(bits.quantize(floats, 'int4')).scale;
