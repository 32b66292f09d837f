import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cast, dequantize, quantize, quantizeGgml } from 'tensorbits';
import { convertModel, openModel } from 'tensorbits/models';
import { refuses, sameList } from '../../js/support/checks.mjs';
import { countingSource } from '../helpers.mjs';
import { bytesOf, reopened, wavy, written } from './support.mjs';

const filled = (value, ...shape) => ({ ...wavy(...shape), data: wavy(...shape).data.fill(value) });

async function converted(model, format, options) {
  const reports = [];
  const bytes = await bytesOf(convertModel(model, format, { ...options, onTensor: (report) => reports.push(report) }));
  const result = await openModel(bytes);
  return {
    result,
    reports,
    types: Object.fromEntries(reports.map(({ name }) => [name, result.get(name).stored.dtype])),
  };
}

test('onTensor hears of each tensor, with a reason only where it is not as was asked', async () => {
  const tensors = {
    w: wavy(2, 256),
    ids: Int32Array.of(1),
    head1: wavy(2, 256),
    head2: wavy(2, 256),
    done: quantizeGgml(wavy(1, 256), 'Q4_K'),
  };
  const { result, reports } = await converted(await reopened('gguf', tensors), 'gguf', { to: 'Q4_K', keep: /head/g });
  assert.deepEqual(reports, [
    { name: 'w', from: 'float32', to: 'Q4_K' },
    { name: 'ids', from: 'int32', to: 'int32', reason: 'integers' },
    { name: 'head1', from: 'float32', to: 'float32', reason: 'asked to keep' },
    { name: 'head2', from: 'float32', to: 'float32', reason: 'asked to keep' },
    { name: 'done', from: 'Q4_K', to: 'Q4_K' },
  ]);
  assert.deepEqual(await result.get('w').readBytes(), quantizeGgml(tensors.w, 'Q4_K').data);
  assert.deepEqual(await result.get('head2').read(), tensors.head2);
  assert.deepEqual(result.metadata, { 'general.file_type': 14, 'general.quantization_version': 2 });
});

test("rows that are not whole blocks take llama.cpp's fallback, and float16 only after that", async () => {
  const model = await reopened('gguf', { whole: wavy(2, 256), wide: wavy(2, 576), odd: wavy(2, 33) });
  for (const [to, wide] of Object.entries({ Q4_K: 'Q5_0', Q5_K: 'Q5_1', Q6_K: 'Q8_0', Q4_0: 'Q4_0' })) {
    const { types, reports } = await converted(model, 'gguf', { to });
    assert.deepEqual(types, { whole: to, wide, odd: 'float16' });
    assert.match(reports[2].reason, /not whole blocks/);
  }
});

test('a model with an architecture keeps what llama.cpp keeps', async () => {
  const kept = ['token_types.weight', 'blk.0.ffn_up_exps.bias', 'blk.0.ssm_conv1d.weight', 'blk.0.ffn_gate_inp.weight'];
  const tensors = [...kept, 'blk.0.ffn_up.weight'].map((name) => [name, wavy(2, 256)]);
  const model = await reopened('gguf', tensors, { metadata: { 'general.architecture': 'any' } });
  for (const to of ['Q4_K', 'Q8_0', 'float16']) {
    assert.deepEqual(Object.values((await converted(model, 'gguf', { to })).types), [...kept.map(() => 'float32'), to]);
    assert.equal((await converted(await reopened('gguf', tensors), 'gguf', { to })).types[kept[0]], to);
  }
});

test('the file type stays as it was if no tensor takes the new one', async () => {
  const model = await reopened('gguf', { bias: wavy(32) }, { metadata: { 'general.file_type': 0 } });
  assert.deepEqual((await converted(model, 'gguf', { to: 'Q8_0' })).result.metadata, { 'general.file_type': 0 });
});

test('a tensor whose values are too small or too large for the type is kept and named', async () => {
  const wide = (value) => ({ data: new Float64Array(64).fill(value), dtype: 'float64', shape: [2, 32] });
  const cases = [
    ['Q8_0', filled(1e-6, 2, 32), /so small/],
    // Its scale would be the smallest float16, and a quarter short.
    ['Q8_0', filled(1e-5, 2, 32), /so small/],
    ['Q4_K', filled(-1e-9, 1, 256), /so small/],
    ['float16', filled(1e-9, 2, 32), /so small/],
    ['bfloat16', wide(1e-60), /so small/],
    ['float32', wide(5e-324), /so small/],
    ['int8', wide(1e-60), /so small/],
    ['int8', wide(1e300), /cannot hold/],
    ['Q4_1', filled(1e5, 2, 32), /cannot hold/],
    ['nf4', filled(Number.NaN, 2, 32), /cannot hold/],
    ['float16', filled(65520, 2, 32), /cannot hold/],
  ];
  for (const [to, w, reason] of cases) {
    const { result, reports } = await converted(await reopened('npz', { w }), 'safetensors', { to });
    assert.deepEqual(await result.get('w').read(), w, to);
    assert.match(reports[0].reason, reason);
  }
  const speck = wavy(2, 256);
  speck.data.fill(1e-12, 0, 256);
  const usual = await reopened('npz', {
    zeros: filled(0, 2, 256),
    small: filled(1e-3, 2, 256),
    speck,
    large: filled(6e4, 2, 256),
  });
  for (const to of ['Q8_0', 'Q4_1', 'Q4_K', 'Q5_K', 'Q6_K', 'MXFP4', 'float16', 'int4', 'uint2'])
    assert.deepEqual(Object.values((await converted(usual, 'safetensors', { to })).types), [to, to, to, to]);
});

test('a row may end in a short block, and a convolution has a scale for each slice', async () => {
  const cases = [
    [wavy(3, 33), { blockSize: 32 }],
    // Neither its batches of rows nor their zero points end on a byte.
    [wavy(8001, 35), { blockSize: 32 }],
    [wavy(2, 2 ** 18 + 37), { blockSize: 32 }],
    [wavy(5, 7, 3, 3), { axis: 0 }],
    [wavy(3, 2 ** 17 + 1, 3), { axis: 0 }],
  ];
  const model = await reopened('npz', { ...cases.map(([w]) => w) });
  for (const to of ['uint3', 'int8']) {
    const { result } = await converted(model, 'safetensors', { to });
    for (const [i, [w, grouping]] of cases.entries())
      assert.deepEqual(await result.get(`${i}`).read(), quantize(w, to, grouping));
  }
});

test('scales too many to wait in memory are made in a pass of their own', async () => {
  const w = cast(wavy(2049, 2048), 'float16');
  const { result } = await converted(await reopened('npy', { w }), 'safetensors', { to: 'int4', blockSize: 1 });
  const [actual, expected] = [await result.tensors[0].read(), quantize(w, 'int4', { blockSize: 1 })];
  sameList(actual.data, expected.data);
  sameList(actual.scale.data, expected.scale.data);
});

test('bad arguments are refused by the call itself', async () => {
  const model = await reopened('gguf', { w: wavy(1, 32) });
  const calls = [
    [/model is/, Promise.resolve(model), 'gguf'],
    [/model is/, { ...model, tensors: [wavy(1)] }, 'gguf'],
    [/format is 'tflite'/, model, 'tflite'],
    [/to is 'Q3_K_M'.*Q4_K_M/, model, 'gguf', { to: 'Q3_K_M' }],
    [/to is 4/, model, 'gguf', { to: 4 }],
    [/safetensors/, model, 'npz', { to: 'Q4_K_M' }],
    [/blockSize/, model, 'safetensors', { to: 'int4', blockSize: 0 }],
    [/blockSize/, model, 'safetensors', { blockSize: 32 }],
    [/keep is 'w'/, model, 'gguf', { keep: 'w' }],
    [/onTensor/, model, 'gguf', { onTensor: 1 }],
    [/unknown key 'match'/, model, 'gguf', { match: /w/ }],
  ];
  for (const [message, ...args] of calls) refuses('ARGUMENT', () => convertModel(...args), message);
  const onTensor = () => assert.fail('no more');
  await assert.rejects(bytesOf(convertModel(model, 'gguf', { onTensor })), { code: 'ARGUMENT', message: /no more/ });
});

test('nothing is read until the stream is, and an abort or a cancel ends the reading', async () => {
  const source = countingSource(await written('gguf', { w: { data: new Float32Array(2 ** 23), shape: [2048, 4096] } }));
  const model = await openModel(source);
  const stopping = new AbortController();
  const stops = [() => stopping.abort('enough'), (reader) => reader.cancel()];
  for (const stop of stops) {
    source.bytesRead = 0;
    const reader = convertModel(model, 'gguf', {
      to: 'Q8_0',
      signal: stop === stops[0] ? stopping.signal : undefined,
    }).getReader();
    await new Promise(setImmediate);
    assert.equal(source.bytesRead, 0);
    const first = reader.read().catch((reason) => reason);
    stop(reader);
    assert.deepEqual(await first, stop === stops[0] ? 'enough' : { done: true, value: undefined });
    await new Promise((resolve) => setTimeout(resolve, 100));
    assert.ok(source.bytesRead < source.size / 2, `${source.bytesRead} bytes were read`);
  }
});

test('one part of a split model is not passed off as the whole', async () => {
  const metadata = { 'split.no': 0, 'split.count': 2, 'split.tensors.count': 2 };
  const part = await reopened('gguf', { w: wavy(1, 32) }, { metadata });
  await assert.rejects(bytesOf(convertModel(part, 'gguf')), { code: 'ARGUMENT', message: /allParts/ });
});

test("chunks are the reader's to keep, though the numbers pass through one buffer", async () => {
  const w = quantize(wavy(1100, 1024), 'int8', { axis: 0 });
  const model = await reopened('safetensors', { w });
  for (const to of [undefined, 'float32']) {
    const chunks = [];
    for await (const chunk of convertModel(model, 'npy', { to })) chunks.push(chunk);
    sameList((await (await openModel(new Blob(chunks))).tensors[0].read()).data, dequantize(w).data);
  }
});
