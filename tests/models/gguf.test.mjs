import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { dequantizeGgml } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import {
  assertRefused,
  assertValues,
  countingSource,
  openTensor,
  populate,
  sequence,
  temporaryFolder,
} from './helpers.mjs';
import { countingNetwork } from './server.mjs';
import { concat, uint32, uint64 } from './writers/bytes.mjs';
import { writeSplitGguf } from './writers/checkpoints.mjs';
import { GGML, writeGguf } from './writers/gguf.mjs';

const HALVES = [0x3c00, 0x4000, 0x4200];
const codes = sequence(96, (i) => i - 48);
const Q8_0 = {
  name: 'w',
  type: GGML.Q8_0,
  shape: [3, 32],
  data: concat(HALVES.flatMap((scale, i) => [Uint16Array.of(scale), Int8Array.from(codes.slice(32 * i, 32 * i + 32))])),
};
const Q8_0_VALUES = codes.map((code, i) => code * (1 + (i >> 5)));

for (const [version, alignment] of [
  [2, 32],
  [3, 8],
  [3, 4096],
]) {
  test(`reads version ${version} at alignment ${alignment}, with the dimensions reversed`, async () => {
    const half = { name: 'half', type: GGML.F16, shape: [1, 3, 1], data: Uint16Array.from(HALVES) };
    const { format, tensors } = await openModel(writeGguf([half, Q8_0], { version, alignment }));
    assert.equal(format, 'gguf');
    assert.deepEqual({ ...tensors[1] }, { name: 'w', shape: [3, 32], byteLength: 102, encoding: 'Q8_0' });
    assert.deepEqual(await tensors[0].read(), { data: half.data, dtype: 'float16', shape: [1, 3, 1] });
    await assertValues(tensors[1], Q8_0_VALUES);
  });
}

test('slices a vector within its blocks', async () => {
  await assertValues(await openTensor(writeGguf([{ ...Q8_0, shape: [96] }])), Q8_0_VALUES);
});

test('reads only the blocks of the rows asked for', async () => {
  const source = countingSource(writeGguf([Q8_0]));
  const tensor = await openTensor(source);
  source.bytesRead = 0;
  await tensor.readFloat32({ rows: [1, 2] });
  assert.equal(source.bytesRead, 34);
});

/** Each type's number in the file, and the bytes of 256 values. */
const BLOCK_TYPES = {
  Q4_0: [2, 144],
  Q4_1: [3, 160],
  Q5_0: [6, 176],
  Q5_1: [7, 192],
  Q8_0: [8, 272],
  Q2_K: [10, 84],
  Q3_K: [11, 110],
  Q4_K: [12, 144],
  Q5_K: [13, 176],
  Q6_K: [14, 210],
  IQ4_NL: [20, 144],
  IQ4_XS: [23, 136],
  MXFP4: [39, 136],
};
for (const [name, [type, rowBytes]] of Object.entries(BLOCK_TYPES)) {
  test(`hands ${name} to its decoder`, async () => {
    const data = Uint8Array.from(sequence(2 * rowBytes, (i) => (37 * i) % 61));
    const tensor = await openTensor(writeGguf([{ name: 'w', type, shape: [2, 256], data }]));
    assert.equal(tensor.encoding, name);
    await assertValues(tensor, [...dequantizeGgml(data, name).data]);
  });
}

test('lists types that it cannot decode, with their sizes', async () => {
  const undecoded = (type, size) => ({ name: `${type}`, type, shape: [256], data: new Uint8Array(size) });
  const { tensors } = await openModel(writeGguf([undecoded(GGML.Q8_K, 292), undecoded(200, 64), Q8_0]));
  assert.deepEqual(
    tensors.map(({ byteLength }) => byteLength),
    [292, 64, 102],
  );
  await assertRefused(tensors[0].readFloat32(), /Q8_K, is not supported/);
  await assertRefused(tensors[1].readFloat32(), /200, is not supported/);
  await assertValues(tensors[2], Q8_0_VALUES);
});

test('codes with a scale in a tensor of its own are not given as numbers', async () => {
  const scale = { name: 'x.scale', type: GGML.F32, shape: [1], data: Float32Array.of(2) };
  const int8 = { name: 'x.weight', type: GGML.I8, shape: [2], data: Int8Array.of(1, 2) };
  const nvfp4 = { name: 'x.weight', type: GGML.NVFP4, shape: [64], data: new Uint8Array(36) };
  for (const weight of [int8, nvfp4]) {
    const files = writeSplitGguf([[weight], [scale]]);
    const firstPart = [`http://127.0.0.1/${Object.keys(files)[0]}`, { fetch: countingNetwork(files).fetch }];
    for (const [source, options] of [[writeGguf([weight, scale])], [{ files }], firstPart]) {
      const tensor = await openTensor(source, 'x.weight', options);
      await assertRefused(tensor.readFloat32(), /"x.scale" is beside it/);
      assert.match(tensor.encoding, /not decoded/);
      assert.equal((await tensor.readBytes()).length, weight.data.length);
    }
  }
  await assertValues(await openTensor(writeGguf([int8]), 'x.weight'), [1, 2]);
  // Gemma 4 has a scale for each expert beside weights that are complete.
  const complete = [{ ...Q8_0, name: 'x.weight' }, scale];
  await assertValues(await openTensor(writeGguf(complete), 'x.weight'), Q8_0_VALUES);
  const bitnet = writeGguf(complete, { metadata: [['general.architecture', 'string', 'bitnet']] });
  await assertRefused((await openTensor(bitnet, 'x.weight')).readFloat32(), /"x.scale"/);
});

test('a weight whose scale may be in a part that is not there stays refused', async (t) => {
  const weight = { name: 'x.weight', type: 40, shape: [1, 64], data: new Uint8Array(36) };
  const scale = { name: 'x.scale', shape: [1], data: Float32Array.of(0.001) };
  const [[name, first]] = Object.entries(writeSplitGguf([[weight], [scale]]));
  await assertRefused((await openTensor(first, 'x.weight')).readFloat32(), /another of the model's 2 parts/);
  const alone = await openModelFile(join(populate(temporaryFolder(t), { [name]: first }), name));
  await assertRefused(alone.get('x.weight').readStored(), /00002-of-00002.*missing/);
  const unscaled = await openModel({ files: writeSplitGguf([[weight], [{ ...scale, name: 'y.scale' }]]) });
  await assertValues(unscaled.get('x.weight'), Array(64).fill(0));
});

test('reads every type of metadata', async () => {
  const scalars = {
    uint8: 255,
    int8: -1,
    uint16: 65535,
    int16: -2,
    uint32: 2 ** 32 - 1,
    int32: -3,
    float32: 0.5,
    bool: true,
    string: '\ufeffé',
    uint64: 2n ** 64n - 1n,
    float64: 0.1,
  };
  const metadata = [
    ...Object.entries(scalars).map(([type, value]) => [type, type, value]),
    ['small', 'int64', -4n],
    [
      '__proto__',
      'array',
      [
        'array',
        [
          ['string', ['a', '']],
          ['int16', [1, -1]],
        ],
      ],
    ],
  ];
  const model = await openModel(writeGguf([], { metadata }));
  assert.deepEqual(model.metadata, {
    ...scalars,
    small: -4,
    ['__proto__']: [
      ['a', ''],
      [1, -1],
    ],
  });
});

test('reads a vocabulary that spans many pages', async () => {
  const words = sequence(20_000, (i) => (i === 5000 ? 'x'.repeat(300_000) : `é${i}`.repeat(i % 3)));
  const model = await openModel(writeGguf([Q8_0], { metadata: [['words', 'array', ['string', words]]] }));
  assert.deepEqual(model.metadata.words, words);
  await assertValues(model.tensors[0], Q8_0_VALUES);
});

const start = (tensors, keys) => ['GGUF', uint32(3), uint64(tensors), uint64(keys)];
const key = (...value) => concat([...start(0, 1), uint64(1), 'k', ...value]);
const nested = sequence(100).reduce((inner) => ['array', [inner]], ['uint8', []]);
const BAD_FILES = [
  [/big-endian/, concat(['GGUF', [0, 0, 0, 3], uint64(0), uint64(0)])],
  [/version is 1/, writeGguf([], { version: 1 })],
  [/number of tensors is 1099511627776/, concat(start(2 ** 40, 0))],
  [/number of metadata keys is 1099511627776/, concat(start(0, 2 ** 40))],
  [/metadata "k" .* past the end/, key(uint32(8), uint64(2 ** 40))],
  [/length of the metadata "k" is 4294967296/, key(uint32(9), uint32(0), uint64(2 ** 32))],
  [/unknown type 13/, key(uint32(13))],
  [/given twice/, writeGguf([], { metadata: Array(2).fill(['k', 'uint8', 1]) })],
  [/general.alignment/, writeGguf([], { metadata: [['general.alignment', 'uint32', 0]] })],
  [/rows of 48; expected whole Q8_0 blocks/, writeGguf([{ ...Q8_0, shape: [2, 48] }])],
  [/data of "w" .* past the end/, writeGguf([{ ...Q8_0, shape: [2 ** 30, 32] }])],
  [/nesting/, writeGguf([], { metadata: [['k', 'array', nested]] }), 'LIMIT'],
];
for (const [message, bytes, code] of BAD_FILES) {
  test(`refuses a file with ${message}`, () => assertRefused(openModel(bytes), message, code));
}
