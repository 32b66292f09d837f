import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openModel } from 'tensorbits/models';
import { assertRefused, assertValues, countingSource, floatsOf, openTensor, sequence } from './helpers.mjs';
import { concat } from './writers/bytes.mjs';
import { withLength, writeSafetensors } from './writers/safetensors.mjs';

const floats = (name, shape, values) => ({ name, dtype: 'F32', shape, data: Float32Array.from(values) });
const openWeight = (tensors) => openTensor(writeSafetensors(tensors), tensors[0].name);

const DTYPES = [
  ['BOOL', [1, 0], [1, 0]],
  ['U8', [255, 1], [255, 1]],
  ['I8', [255, 1], [-1, 1]],
  ['U16', Uint16Array.of(65535, 1), [65535, 1]],
  ['I16', Int16Array.of(-300, 1), [-300, 1]],
  ['U32', Uint32Array.of(2 ** 31, 1), [2 ** 31, 1]],
  ['I32', Int32Array.of(-70000, 1), [-70000, 1]],
  ['U64', BigUint64Array.of(2n ** 63n, 1n), [2 ** 63, 1]],
  ['I64', BigInt64Array.of(-5n, 1n), [-5, 1]],
  ['F4', [0xf1], [0.5, -6]],
  ['F8_E4M3', [0x7e, 0xb8], [448, -1]],
  ['F8_E5M2', [0x7c, 0xbc], [Infinity, -1]],
  ['F8_E8M0', [127, 130], [1, 8]],
  ['F8_E4M3FNUZ', [0x7f, 0xc0], [240, -1]],
  ['F8_E5M2FNUZ', [0x7f, 0xc0], [57344, -1]],
  ['F16', Uint16Array.of(0x3c00, 0xfbff), [1, -65504]],
  ['BF16', Uint16Array.of(0x3f80, 0xc040), [1, -3]],
  ['F32', Float32Array.of(0.1, Number.NaN), [0.1, Number.NaN]],
  ['F64', Float64Array.of(0.1, 1e300), [0.1, Infinity]],
];
for (const [dtype, data, expected] of DTYPES) {
  test(`reads ${dtype} at an odd offset`, async () => {
    const tensors = [
      { name: 'odd', dtype: 'U8', shape: [], data: [0] },
      { name: 'w', dtype, shape: [2], data },
    ];
    await assertValues(await openTensor(writeSafetensors(tensors)), expected);
  });
}

test('keeps the order of names like numbers, and __proto__ is just a name', async () => {
  const names = ['b', '10', '2', '__proto__', 'größe'];
  const metadata = { ['__proto__']: 'x', format: 'pt' };
  const model = await openModel(
    writeSafetensors(
      names.map((name, i) => floats(name, [], [i])),
      metadata,
    ),
  );
  assert.deepEqual(
    model.tensors.map(({ name }) => name),
    names,
  );
  assert.deepEqual(await floatsOf(model.tensors[3]), [3]);
  assert.deepEqual(model.metadata, metadata);
});

test('is told by content even where its length looks like the mark of another format', async () => {
  for (const length of [0x0280, 0x8b1f, 0x683c, 0x227b, 0x0808]) {
    assert.equal((await openModel(withLength('{}'.padEnd(length)))).format, 'safetensors');
  }
});

test('scales int8 and float8 weights as a whole, by row or in groups', async () => {
  const int8 = { name: 'x.weight', dtype: 'I8', shape: [2, 4], data: new Int8Array(8).fill(2) };
  const float8 = { ...int8, dtype: 'F8_E4M3', data: new Uint8Array(8).fill(0x40) };
  const cases = [
    [[], [3], [6, 6, 6, 6, 6, 6, 6, 6]],
    [[2], [1, 2], [2, 2, 2, 2, 4, 4, 4, 4]],
    [
      [2, 1],
      [1, 2],
      [2, 2, 2, 2, 4, 4, 4, 4],
    ],
    [
      [2, 2],
      [1, 2, 3, 4],
      [2, 2, 4, 4, 6, 6, 8, 8],
    ],
  ];
  for (const [shape, scales, expected] of cases) {
    await assertValues(await openWeight([int8, floats('x.weight_scale', shape, scales)]), expected);
    await assertValues(await openWeight([float8, floats('x.weight_scale_inv', shape, scales)]), expected);
  }
  const zeroPoint = { name: 'x.weight_zero_point', dtype: 'I8', shape: [2, 1], data: [1, 3] };
  const shifted = await openWeight([int8, floats('x.weight_scale', [2, 1], [1, 2]), zeroPoint]);
  await assertValues(shifted, [1, 1, 1, 1, -2, -2, -2, -2]);
});

test('scales ragged 128 x 128 tiles, and reads only the rows and scales asked for', async () => {
  const [height, width] = [4200, 300];
  const weight = { name: 'w', dtype: 'F8_E4M3', shape: [height, width], data: Buffer.alloc(height * width, 0x38) };
  const source = countingSource(writeSafetensors([weight, floats('w_scale_inv', [33, 3], sequence(99))]));
  const tensor = await openTensor(source);
  const expected = Float32Array.from(weight.data, (_, i) => 3 * ((i / width) >> 7) + ((i % width) >> 7));
  for (const rows of [
    [0, height],
    [1, height],
    [128, 129],
    [127, 300],
  ]) {
    assert.deepEqual((await tensor.readFloat32({ rows })).data, expected.slice(rows[0] * width, rows[1] * width));
  }
  source.bytesRead = 0;
  await tensor.readFloat32({ rows: [130, 132] });
  assert.equal(source.bytesRead, 2 * width + 3 * 4);
});

const UNREADABLE = [
  [/GPTQ or AWQ/, 'x.qweight I32', 'x.scales F32'],
  [/compressed-tensors/, 'x.weight_packed I32', 'x.weight_scale F32'],
  [/bitsandbytes 4-bit/, 'x.weight U8', 'x.weight.absmax F32'],
  [/bitsandbytes 4-bit/, 'x.weight F32', 'x.weight.quant_state.bitsandbytes__nf4 U8'],
  [/bitsandbytes int8/, 'x.weight I8', 'x.SCB F32'],
  [/MLX/, 'x.weight U32', 'x.scales F32'],
  [/MXFP4/, 'x.down_proj_blocks U8', 'x.down_proj_scales U8'],
  [/NVFP4/, 'x.weight U8', 'x.weight_scale F8_E4M3', 'x.weight_scale_2 F32'],
  [/packed in a way that is not known/, 'x.weight U8', 'x.weight_scale F32'],
  [/two scales/, 'x.weight I8', 'x.weight_scale F32', 'x.weight_scale_inv F32'],
  [/is uint8; expected a float type/, 'x.weight F8_E4M3', 'x.weight_scale U8'],
  [/"Q3", is not supported/, 'x.weight Q3'],
];
for (const [message, ...entries] of UNREADABLE) {
  test(`lists but refuses ${entries.join(' beside ')}`, async () => {
    const tensors = entries.map((entry) => {
      const [name, dtype] = entry.split(' ');
      return { name, dtype, shape: [1], data: new Uint8Array(dtype.endsWith('32') ? 4 : 1) };
    });
    const tensor = await openWeight(tensors);
    await assertRefused(tensor.readFloat32(), message);
    assert.deepEqual(await tensor.readBytes(), tensors[0].data);
  });
}

test('does not guess at a tile size', async () => {
  const weight = { name: 'w', dtype: 'I8', shape: [100, 100], data: new Int8Array(10_000) };
  const tensor = await openWeight([weight, floats('w_scale', [2, 2], [1, 2, 3, 4])]);
  await assertRefused(tensor.readFloat32(), /scale has the shape \[2, 2\]/);
});

const entry = (shape, offsets) => JSON.stringify({ dtype: 'U8', shape, data_offsets: offsets });
const BAD_HEADERS = [
  [/not valid JSON/, '{"w":'],
  [/lacks a dtype/, '{"w":null}'],
  [/__metadata__ is not an object/, '{"__metadata__":3}'],
  [/ascending order/, `{"w":${entry([1], [1, 0])}}`],
  [/past the end/, `{"w":${entry([9], [0, 9])}}`],
  [/do not fit U8 of shape \[3\]/, `{"w":${entry([3], [0, 4])}}`],
  [/negative or not a whole number/, `{"w":${entry(['4'], [0, 4])}}`],
  [/"a" and "b" overlap/, `{"a":${entry([3], [0, 3])},"b":${entry([2], [2, 4])}}`],
  [/limit is 1099511627776 elements/, `{"w":${entry([0, 2 ** 32, 2 ** 32], [0, 0])}}`, 'LIMIT'],
  [/rank of "w" is 33/, `{"w":${entry(Array(33).fill(1), [0, 1])}}`, 'LIMIT'],
];
for (const [message, json, code] of BAD_HEADERS) {
  test(`refuses a header with ${message}`, () =>
    assertRefused(openModel(concat([withLength(json), new Uint8Array(4)])), message, code));
}
