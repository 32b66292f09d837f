import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cast, densify, dequantize, dequantizeGgml, pack, quantize, take } from 'tensorbits';
import { openModel, writeModel } from 'tensorbits/models';
import { refuses } from '../../js/support/checks.mjs';
import { assertRefused, assertValues, floatsOf } from '../helpers.mjs';
import { writeSafetensors } from '../writers/safetensors.mjs';
import { describedKinds, exact, reopened, written } from './support.mjs';

/** As the format's specification reads a file. */
function parse(bytes) {
  const length = Number(new DataView(bytes.buffer).getBigUint64(0, true));
  const { __metadata__: metadata, ...entries } = JSON.parse(new TextDecoder().decode(bytes.subarray(8, 8 + length)));
  return { metadata, entries, start: 8 + length, data: bytes.subarray(8 + length) };
}

function numbersOf(given) {
  if (given.ggmlType) return dequantizeGgml(given);
  const dense = given.levels ? densify(given) : given;
  return dense.scale ? dequantize(dense) : cast(dense, 'float32');
}

test('plain tensors are written as the specification has them', async () => {
  const file = parse(
    await written(
      'safetensors',
      { a: [[1], [2]], b: cast([1], 'bfloat16'), c: [true, false] },
      { metadata: { by: 'me' } },
    ),
  );
  assert.deepEqual(file.metadata, { by: 'me' });
  assert.deepEqual(file.entries, {
    a: { dtype: 'F32', shape: [2, 1], data_offsets: [0, 8] },
    b: { dtype: 'BF16', shape: [1], data_offsets: [8, 10] },
    c: { dtype: 'BOOL', shape: [2], data_offsets: [10, 12] },
  });
  assert.deepEqual([file.start % 8, ...file.data], [0, 0, 0, 0x80, 0x3f, 0, 0, 0, 0x40, 0x80, 0x3f, 1, 0]);
});

test('every array starts on a multiple of its element, with no gaps', async () => {
  const tensors = {
    a: new Uint8Array(3),
    b: new Float32Array(1),
    c: new Int16Array(1),
    d: new Float64Array(2),
    ...describedKinds(),
  };
  const { entries, data } = parse(await written('safetensors', tensors));
  let end = 0;
  for (const { dtype, data_offsets: offsets } of Object.values(entries)) {
    assert.deepEqual([offsets[0], end % (/\d+/.exec(dtype)[0] / 8)], [end, 0]);
    end = offsets[1];
  }
  assert.equal(end, data.length);
});

for (const [kind, given] of Object.entries(describedKinds())) {
  test(`${kind} comes back bit for bit, by rows, and through a second file`, async () => {
    const first = await reopened('safetensors', { w: given });
    const numbers = numbersOf(given);
    for (const { tensors, metadata } of [first, await reopened('safetensors', first.tensors)]) {
      assert.deepEqual([tensors.map(({ name }) => name), metadata, tensors[0].shape], [['w'], {}, numbers.shape]);
      const [w] = tensors;
      if (given.ggmlType) assert.deepEqual([w.stored.dtype, await w.readBytes()], [given.ggmlType, given.data]);
      else assert.deepEqual(await (given.levels ? w.readSparse() : w.read()), given);
      await assertValues(w, [...numbers.data]);
      const indices = numbers.shape[0] > 0 ? [-1, 0] : [];
      assert.deepEqual(
        await floatsOf(w, { indices }),
        Array.from(take(numbers, indices).data, (x) => x + 0),
      );
    }
  });
}

test('padded, offset and big-endian tensors are written tight', async () => {
  const model = await reopened('safetensors', {
    padded: pack(
      [
        [1, 2, 3],
        [4, 5, 6],
      ],
      'uint4',
      { rowAlignment: 4 },
    ),
    offset: { data: Uint8Array.of(0xfa, 0xbc, 0xde), dtype: 'uint12', bitOrder: 'msb', shape: [1], bitOffset: 4 },
    big: { data: Uint8Array.of(0x3f, 0xc0, 0, 0), dtype: 'float32', byteOrder: 'big' },
  });
  assert.deepEqual([...(await model.get('padded').readBytes())], [0x21, 0x43, 0x65]);
  assert.deepEqual([await floatsOf(model.get('offset')), await floatsOf(model.get('big'))], [[0xabc], [1.5]]);
});

test('names and metadata stay text, and a part never takes a name that is in use', async () => {
  const names = ['__proto__', '', 'a"}, "b\\', '\n\x1b\0', '\ufeff名前😀', 'w:scale', 'w:values'];
  const tensors = [['w', quantize(exact(2, 4), 'int4', { axis: 0 })], ...names.map((name, i) => [name, [i]])];
  const metadata = Object.fromEntries([...names.map((name) => [name, name]), ['n', 5], ['list', [1n, 'x']]]);
  const model = await reopened('safetensors', tensors, { metadata });
  assert.deepEqual(model.metadata, { ...metadata, n: '5', list: '["1","x"]' });
  assert.equal(model.tensors.length, tensors.length);
  for (const [i, name] of names.entries()) assert.deepEqual(await floatsOf(model.get(name)), [i]);
  assert.deepEqual(await floatsOf(model.get('w')), [...exact(2, 4).data]);
  refuses('ARGUMENT', () => writeModel('safetensors', { __metadata__: [1] }), /keeps for itself/);
  refuses('ARGUMENT', () => writeModel('safetensors', {}, { metadata: { tensorbits: 'x' } }), /tensorbits/);
  refuses('ARGUMENT', () => writeModel('safetensors', { '\ud800': [1] }), /Unicode/);
});

const described = (description) =>
  openModel(
    writeSafetensors([{ name: 'p', dtype: 'U8', shape: [1], data: Uint8Array.of(0x21) }], {
      tensorbits: JSON.stringify(description),
    }),
  );
const NIBBLES = { part: 'p', dtype: 'uint4', shape: [2], bitOrder: 'lsb' };

test('a later version of the description is refused by name', async () => {
  const tensors = [{ name: 'w', values: NIBBLES }];
  assert.deepEqual(await floatsOf((await described({ version: 1, tensors })).get('w')), [1, 2]);
  await assertRefused(described({ version: 3, tensors }), /version 3; this release reads up to version 2/);
});

test('a damaged description is refused', async () => {
  const faults = [
    { values: { ...NIBBLES, part: 'gone' } },
    { values: { ...NIBBLES, shape: [9] } },
    { values: { ...NIBBLES, dtype: 'int4x' } },
    { values: { ...NIBBLES, bitOrder: 'up' } },
    { values: { ...NIBBLES, dtype: 'Q4_0' } },
    { values: null },
    { values: NIBBLES, name: 7 },
    { values: NIBBLES, zeroPoint: NIBBLES },
    { values: NIBBLES, scale: NIBBLES, axis: 'x' },
    { values: NIBBLES, sparse: { shape: [2], levels: [], fill: 'x' } },
  ];
  for (const fault of faults)
    await assertRefused(described({ version: 1, tensors: [{ name: 'w', ...fault }] }), /description/);
  for (const junk of [null, [], { version: 1 }]) await assertRefused(described(junk), /description/);
  await assertRefused(described({ version: 1, tensors: Array(1e5).fill({}) }), /description/, 'LIMIT');
});
