// A write is exact or refused.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cast, fromCoo, pack, tensor, toArray } from 'tensorbits';
import { convertModel, openModel, writeModel } from 'tensorbits/models';
import { refuses } from '../../js/support/checks.mjs';
import { assertRefused } from '../helpers.mjs';
import { GGML, writeGguf } from '../writers/gguf.mjs';
import { bytesOf, reopened, written } from './support.mjs';

const WAYS = [
  (model, format) => written(format, model.tensors, format === 'npz' ? {} : { metadata: model.metadata }),
  (model, format) => bytesOf(convertModel(model, format)),
];
const sparse = (values) => ({ ...fromCoo({ shape: [2], indices: [[1]], values }) });

test('numbers that float32 would round take a type that holds them', async () => {
  const cases = [
    [Uint32Array.of(16777217), 'gguf', 'int64', [16777217n]],
    [BigUint64Array.of(2n ** 40n + 1n), 'gguf', 'int64', [2n ** 40n + 1n]],
    [pack([2 ** 25 + 1], 'uint27'), 'npz', 'uint32', [2 ** 25 + 1]],
    [pack([-(2 ** 25) - 1], 'int27'), 'gguf', 'int32', [-(2 ** 25) - 1]],
    [pack([2n ** 60n + 1n], 'uint61'), 'npz', 'uint64', [2n ** 60n + 1n]],
    [sparse(Float64Array.of(1e300)), 'npz', 'float64', [0, 1e300]],
    [sparse(BigInt64Array.of(16777217n)), 'npz', 'int64', [0n, 16777217n]],
    [
      { ...tensor(Int32Array.of(51234561)), scale: cast(0.01, 'float64'), offset: cast(4e6, 'float64') },
      'npz',
      'float64',
      [51234561 * 0.01 + 4e6],
    ],
    [Uint16Array.of(65535), 'gguf', 'float32', [65535]],
  ];
  for (const [w, format, dtype, values] of cases) {
    for (const write of WAYS) {
      const copy = await (await openModel(await write(await reopened('safetensors', { w }), format))).get('w').read();
      assert.deepEqual([copy.dtype, toArray(copy)], [dtype, values]);
    }
  }
  const huge = await reopened('npz', { w: BigUint64Array.of(1n, 2n ** 63n) });
  for (const write of WAYS) await assert.rejects(write(huge, 'gguf'), { code: 'DTYPE', message: /"w".*beyond int64/ });
});

const STRAY = [
  [0x80],
  [0x81],
  [0xe2, 0x96],
  [0xef, 0xbf, 0xbd, 0xff],
  [0xc3, 0xa9, 0xed, 0xb2, 0x80],
  [0xf0, 0x9f, 0x92, 0x80],
];
const METADATA = [
  ['tokens', 'array', ['string', STRAY.map((bytes) => Uint8Array.from(bytes))]],
  ['stray', 'string', Uint8Array.of(0x61, 0xff)],
  ['looks like a number', 'string', '12'],
  ['scores', 'array', ['float32', [-0, 0.1, -Infinity]]],
  [
    'nested',
    'array',
    [
      'array',
      [
        ['uint8', [1]],
        ['string', ['"a"']],
        ['bool', []],
      ],
    ],
  ],
  ['whole', 'float32', 10000],
  ['zero', 'float64', -0],
  ['infinite', 'float64', Infinity],
  ['small', 'int8', -3],
  ['narrow', 'uint64', 3n],
  ['wide', 'uint64', 2n ** 64n - 1n],
  ['longs', 'array', ['int64', [1n, -(2n ** 63n)]]],
  ['no', 'bool', false],
];
const TYPED = writeGguf([{ name: 'w', type: GGML.F32, shape: [16], data: new Float32Array(16) }], {
  metadata: METADATA,
  alignment: 64,
});

test("GGUF's strings keep the bytes that are not UTF-8", async () => {
  const model = await openModel(TYPED);
  // As Python's bytes.decode('utf-8', 'surrogateescape') gives them.
  assert.deepEqual(model.metadata.tokens, [
    '\udc80',
    '\udc81',
    '\udce2\udc96',
    '\ufffd\udcff',
    'é\udced\udcb2\udc80',
    '💀',
  ]);
  for (const write of WAYS) assert.deepEqual([...(await write(model, 'gguf'))], [...TYPED]);
  for (const [format, text] of [
    ['gguf', '\ud800'],
    ['gguf', '\udc00'],
    ['safetensors', '\udc80'],
  ])
    refuses('ARGUMENT', () => writeModel(format, {}, { metadata: { text } }), /Unicode/);
});

test('GGUF metadata comes back from safetensors with its types', async () => {
  for (const write of WAYS) {
    const middle = await openModel(await write(await openModel(TYPED), 'safetensors'));
    assert.deepEqual([middle.metadata.whole, middle.metadata['looks like a number']], ['10000', '12']);
    const again = await openModel(await write(middle, 'safetensors'));
    assert.deepEqual([...(await write(again, 'gguf'))], [...TYPED]);
  }
});

test('text that is no longer of its stated type stays text', async () => {
  const texts = { a: 'x', b: '300', c: '[1', d: '1', e: '', f: '[]' };
  const types = JSON.stringify({ a: 6, b: 0, c: { entry: 5 }, d: 99, e: 4, f: { entry: 9 }, gone: 4 });
  assert.deepEqual(
    (await reopened('gguf', {}, { metadata: { ...texts, 'tensorbits.gguf_types': types } })).metadata,
    texts,
  );
});

test('a tensor without axes gives a metadata value its type', async () => {
  const file = await written('gguf', {}, { metadata: { base: cast(10000, 'float32'), n: cast(2, 'uint16') } });
  const expected = writeGguf([], {
    metadata: [
      ['base', 'float32', 10000],
      ['n', 'uint16', 2],
    ],
  });
  assert.deepEqual([...file.subarray(0, expected.length)], [...expected]);
  refuses('ARGUMENT', () => writeModel('gguf', {}, { metadata: { half: cast(1, 'float16') } }));
});

test('blocks whose scale is a tensor of its own go to GGUF only with it', async () => {
  const model = await openModel(
    writeGguf([
      { name: 'x.weight', type: GGML.NVFP4, shape: [1, 64], data: new Uint8Array(36).fill(0x38) },
      { name: 'x.scale', type: GGML.F32, shape: [1, 1], data: Float32Array.of(0.001) },
    ]),
  );
  const [weight, scale] = model.tensors;
  for (const tensors of [[weight], { w: weight, 'x.scale': scale }, { 'x.weight': weight, s: scale }])
    await assert.rejects(written('gguf', tensors), { code: 'DTYPE', message: /x\.scale/ });
  for (const bytes of [
    written('gguf', model.tensors),
    bytesOf(convertModel(model, 'gguf', { to: 'float16' })),
    written('safetensors', [weight]),
  ]) {
    const copy = await openModel(await bytes);
    await assertRefused(copy.get('x.weight').readFloat32(), /x\.scale/);
    assert.deepEqual(await copy.get('x.weight').readBytes(), await weight.readBytes());
    if (copy.format === 'gguf') assert.deepEqual(await copy.get('x.scale').read(), await scale.read());
  }
});
