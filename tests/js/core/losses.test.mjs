// Arguments that could lose numbers without a word.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as bits from 'tensorbits';
import { openModel, writeModel } from 'tensorbits/models';
import { refuses } from '../support/checks.mjs';
import { fails } from '../support/streams.mjs';

const { concat, dequantize, mvn, quantize, toArray, transpose } = bits;
const bytesOf = (stream) => new Response(stream).arrayBuffer().then((buffer) => new Uint8Array(buffer));

/** Each gives back the two numbers of `pair`. */
const MOVES = {
  tensor: (pair) => bits.tensor(pair),
  toArray: (pair) => Float64Array.from(toArray(pair)),
  reshape: (pair) => bits.reshape(pair, [2]),
  flatten: (pair) => bits.flatten(pair),
  transpose: (pair) => transpose(pair),
  slice: (pair) => bits.slice(pair, []),
  take: (pair) => bits.take(pair, [0, 1]),
  concat: (pair) => concat([pair]),
  pad: (pair) => bits.pad(pair, []),
  gatherElements: (pair) => bits.gatherElements(pair, [0, 1]),
  sparsify: (pair) => bits.sparsify(pair).values,
  densify: (values) => bits.densify({ values, levels: [{ format: 'dense', size: 2 }] }),
  fromCoo: (values) => bits.fromCoo({ shape: [2], indices: [0, 1], values }).values,
  fromCsr: (values) => bits.fromCsr({ shape: [1, 2], rowPointers: [0, 2], columnIndices: [0, 1], values }).values,
  fromBitmask: (values) => bits.fromBitmask({ mask: [true, true], values }).values,
  readValue: (init) => new bits.VariableStore().readValue('v', { init }),
  assign: (pair) => {
    const store = new bits.VariableStore();
    store.assign('v', pair);
    return store.readValue('v');
  },
  'a moved offset': (offset) => bits.flatten({ data: new Int8Array(2), scale: 1, offset }).offset,
};

for (const [name, move] of Object.entries(MOVES)) {
  test(`${name} refuses a plain number that float32 would change, and takes it with a dtype`, () => {
    for (const lost of [16777217, -123456789, 1e300, -4e38, 2n ** 60n + 1n])
      refuses('VALUE', () => move([1, lost]), /element 1 of .*dtype/);
    assert.deepEqual(toArray(move({ data: [16777217, 1e300], dtype: 'float64' })), [16777217, 1e300]);
    for (const pair of [
      [0.1, 1e20],
      [2 ** 40, 2n ** 60n],
      [NaN, -Infinity],
    ])
      assert.deepEqual(
        toArray(move(pair)),
        pair.map((number) => Math.fround(Number(number))),
      );
  });
}

test('functions that compute round plain numbers to float32', () => {
  assert.deepEqual(dequantize([16777217], { scale: 1, offset: 16777217 }).data, Float32Array.of(2 ** 25));
  assert.deepEqual(quantize([1e300], 'int8', { scale: 1 }).data, Int8Array.of(127));
  assert.deepEqual(mvn([16777217, 16777216], { axes: [0] }).data, Float32Array.of(0, 0));
});

test('writeModel refuses such a plain array too', async () => {
  for (const format of ['safetensors', 'gguf', 'npz'])
    await fails('VALUE', (async () => bytesOf(writeModel(format, { ids: [16777217, 123456789] })))(), /dtype/);
});

test('an out that overlaps an input through a second wrapper of shared memory is refused', () => {
  const memory = new SharedArrayBuffer(64);
  const data = new Float32Array(memory, 0, 6);
  data.set([1, 2, 3, 4, 5, 6]);
  const matrix = { data, shape: [2, 3] };
  const outAt = (buffer, byteOffset) => ({ out: new Float32Array(buffer, byteOffset, 6) });
  for (const byteOffset of [0, 20])
    refuses('ARGUMENT', () => transpose(matrix, [1, 0], outAt(structuredClone(memory), byteOffset)), /overlaps/);
  assert.deepEqual([...data], [1, 2, 3, 4, 5, 6]);
  for (const apart of [outAt(structuredClone(memory), 24), outAt(new SharedArrayBuffer(64), 0)])
    assert.deepEqual([...transpose(matrix, [1, 0], apart).data], [1, 4, 2, 5, 3, 6]);
});

test("so is one that overlaps a model's bytes", async () => {
  const file = await bytesOf(writeModel('safetensors', { w: Float32Array.of(1, 2, 3) }));
  const shared = new Uint8Array(new SharedArrayBuffer(file.length));
  shared.set(file);
  const [weight] = (await openModel(shared)).tensors;
  await fails(
    'ARGUMENT',
    weight.readFloat32({ out: new Float32Array(structuredClone(shared.buffer), 0, 3) }),
    /overlaps/,
  );
  assert.deepEqual([...shared], [...file]);
  const out = new Float32Array(new SharedArrayBuffer(12));
  assert.deepEqual([...(await weight.readFloat32({ out })).data], [1, 2, 3]);
});
