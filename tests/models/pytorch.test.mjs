import assert from 'node:assert/strict';
import { appendFileSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { densify, toArray } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import {
  assertRefused,
  assertValues,
  countingSource,
  floatsOf,
  openTensor,
  populate,
  sequence,
  temporaryFolder,
} from './helpers.mjs';
import { serve } from './server.mjs';
import { bytesOf } from './writers/bytes.mjs';
import { jsonBytes } from './writers/checkpoints.mjs';
import { writeFloatModel } from './writers/index.mjs';
import { writeZip, zipPieces } from './writers/numpy.mjs';
import { Checkpoint, call, dict, global, object, raw, steps, tuple, writePyTorch } from './writers/pytorch.mjs';

const COUNTING = Float32Array.from(sequence(24));
const open = (make, options) => openTensor(writePyTorch((file) => dict({ w: make(file) }), options));
const namesOf = ({ tensors }) => tensors.map(({ name }) => name);
const namesIn = async (make) => namesOf(await openModel(writePyTorch((file) => make(file.tensor(COUNTING)))));

/** The positions in its storage of a view's elements. */
const positionsOf = (shape, strides, offset) =>
  shape.reduce((starts, size, axis) => starts.flatMap((at) => sequence(size, (i) => at + i * strides[axis])), [offset]);

for (const options of [{}, { zip64: true }, { deflate: true }, { legacy: true }]) {
  test(`views of shared storages are read from a file with ${JSON.stringify(options)}`, async () => {
    const views = [
      [[4, 6], [6, 1], 0],
      [[6, 4], [1, 6], 0],
      [[2, 2], [12, 3], 7],
      [[3, 2], [0, 1], 22],
      [[4, 3], [2, 1], 1],
      [[], [], 23],
      [[0, 3], [3, 1], 99],
    ];
    const make = (file) => [
      ...views.map(([shape, strides, offset]) => file.tensor(COUNTING, shape, { strides, offset })),
      file.tensor(Int16Array.of(-1, 2)),
    ];
    const { format, tensors } = await openModel(writePyTorch(make, options));
    assert.equal(format, 'pytorch');
    for (const [i, view] of views.entries()) {
      assert.deepEqual(await floatsOf(tensors[i]), positionsOf(...view));
      if (view[0][0] > 0) await assertValues(tensors[i], positionsOf(...view));
    }
    assert.deepEqual((await tensors.at(-1).read()).data, Int16Array.of(-1, 2));
  });
}

test('any strides give the elements that they point to', async () => {
  let seed = 1;
  function pick(choices) {
    seed = (seed * 48271) % 0x7fffffff;
    return choices[seed % choices.length];
  }
  for (const Type of [Int16Array, Float64Array]) {
    const data = Type.from(sequence(2 ** 17, (i) => i % 32749));
    const views = sequence(100, () => {
      const shape = sequence(pick([1, 2, 3, 4]), () => pick([1, 2, 3, 5]));
      return [shape, shape.map(() => pick([0, 1, 2, 3, 5, 15, 16, 80, 7000])), pick([0, 3])];
    });
    const make = (file) => views.map(([shape, strides, offset]) => file.tensor(data, shape, { strides, offset }));
    for (const [i, tensor] of (await openModel(writePyTorch(make))).tensors.entries())
      await assertValues(
        tensor,
        positionsOf(...views[i]).map((at) => data[at]),
      );
  }
});

test('reads the dtypes that have no storage class, and big-endian files', async () => {
  const typed = (dtype, bytes, shape) => (file) => {
    const view = file.view(Uint8Array.from(bytes), shape, { type: 'storage.Untyped' });
    return call('torch._utils._rebuild_tensor_v3', ...view, false, dict({}), global(`torch.${dtype}`));
  };
  await assertValues(await open(typed('float8_e4m3fn', [0x38, 0xc0], [2])), [1, -2]);
  await assertValues(await open(typed('uint16', [1, 1, 255, 255], [2])), [257, 65535]);
  await assertValues(await open(typed('float4_e2m1fn_x2', [0x21, 0xf3], [2, 1])), [0.5, 1, 1.5, -6]);
  await assertValues(await open(typed('uint16', [1, 2, 0, 3], [2]), { byteOrder: 'big' }), [258, 3]);
  await assertRefused((await open(typed('complex32', [0, 0, 0, 0], [1]))).readFloat32(), /complex32, is not supported/);
});

test('a tensor with no numbers of its own is listed, and refused', async () => {
  const meta = await open(() =>
    call('torch._utils._rebuild_meta_tensor_no_storage', global('torch.float16'), tuple(2, 3)),
  );
  assert.deepEqual(meta.shape, [2, 3]);
  await assertRefused(meta.readFloat32(), /meta_tensor_no_storage/);
  const negated = (file) =>
    call('torch._utils._rebuild_tensor_v2', ...file.view(COUNTING), false, null, dict({ neg: true }));
  await assertRefused((await open(negated)).readFloat32(), /negated float32/);
});

test('tensors are named by their paths, in objects of any class', async () => {
  const module = (state) => object('my.Module', dict(state));
  const parameter = (tensor) => call('torch._utils._rebuild_parameter', tensor, true, dict({}));
  const rebuilder = global('torch._utils._rebuild_parameter');
  for (const [make, names] of [
    [(t) => t, ['']],
    [(t) => dict({ a: [t, tuple(1, t)], é: steps(raw('}K\x07'), t, raw('s')) }), ['a.0', 'a.1.1', 'é.7']],
    [
      (t) =>
        module({
          _parameters: dict({ w: parameter(t), b: null }),
          _modules: dict({ 0: module({ _buffers: dict({ m: t }) }) }),
        }),
      ['w', '0.m'],
    ],
    [(t) => call('collections.OrderedDict', [['old', t]]), ['old']],
    [(t) => steps(call('collections.OrderedDict'), 'new', t, raw('s'), dict({ _metadata: 1 }), raw('b')), ['new']],
    [(t) => dict({ run: call('os.system', 'exit 1', t) }), ['run.1']],
    [(t) => object('my.Slots', tuple(null, dict({ slot: t }))), ['slot']],
    [
      (t) => [
        call('torch._tensor._rebuild_from_type_v2', rebuilder, global('my.Tensor'), tuple(t), dict({ extra: t })),
      ],
      ['0', '0.extra'],
    ],
    [(t) => call('torch.jit._pickle.restore_type_tag', dict({ k: t }), 'Dict[str, Tensor]'), ['k']],
    // An object whose child points back to it.
    [
      (t) =>
        steps(global('my.Config'), raw(')\x81q\x01'), dict({ child: module({ parent: raw('h\x01') }), t }), raw('b')),
      ['t'],
    ],
  ])
    assert.deepEqual(await namesIn(make), names);
});

test('quantized tensors keep their codes, scales and zero points', async () => {
  const codes = [Int8Array.of(-3, 1, 5, 9), [2, 2], { type: 'QInt8' }];
  const single = await open((file) => file.quantized(codes, 'per_tensor_affine', 0.5, -3));
  await assertValues(single, [0, 2, 4, 6]);
  assert.deepEqual((await single.read()).data, codes[0]);
  const parameters = (file) => [file.tensor(Float64Array.of(2, 0.25)), file.tensor(BigInt64Array.of(1n, -3n))];
  await assertValues(
    await open((file) => file.quantized(codes, 'per_channel_affine', ...parameters(file), 1)),
    [-8, 1, 8, 3],
  );
  await assertValues(
    await open((file) => file.quantized(codes, 'per_channel_affine', [2, 0.25], [1, -3], 0)),
    [-8, 0, 2, 3],
  );
});

test('sparse tensors are read in each layout', async () => {
  const matrix = [0, 1, 0, 0, 2, 0, 0, 3];
  for (const [expected, ...layout] of [
    [
      matrix,
      'coo',
      [2, 4],
      [
        [1, 0, 1, 1, 3, 1, 0, 3],
        [2, 4],
      ],
      [[1, 1, 2, 2]],
    ],
    [
      [0, 0, 1, 2, 0, 0, 3, 4],
      'coo',
      [4, 1, 2],
      [
        [3, 1],
        [1, 2],
      ],
      [
        [3, 4, 1, 2],
        [2, 1, 2],
      ],
    ],
    [matrix, 'csr', [2, 4], [[0, 1, 3]], [[1, 0, 3]], [[1, 2, 3]]],
    [matrix, 'csc', [2, 4], [[0, 1, 2, 2, 3]], [[1, 0, 1]], [[2, 1, 3]]],
    [
      [0, 0, 1, 2, 0, 0, 3, 4],
      'bsr',
      [2, 4],
      [[0, 1]],
      [[1]],
      [
        [1, 2, 3, 4],
        [1, 2, 2],
      ],
    ],
    [
      [0, 0, 0, 0, 1, 2, 0, 0],
      'bsc',
      [2, 4],
      [[0, 1, 1]],
      [[1]],
      [
        [1, 2],
        [1, 1, 2],
      ],
    ],
    // A batch of two matrices, and a matrix whose entries are pairs.
    [
      [0, 5, 0, 0, 0, 0, 6, 0],
      'csr',
      [2, 2, 2],
      [
        [0, 1, 1, 0, 0, 1],
        [2, 3],
      ],
      [
        [1, 0],
        [2, 1],
      ],
      [
        [5, 6],
        [2, 1],
      ],
    ],
    [
      [0, 0, 0, 0, 7, 8, 0, 0],
      'csc',
      [2, 2, 2],
      [[0, 1, 1]],
      [[1]],
      [
        [7, 8],
        [1, 2],
      ],
    ],
  ]) {
    const tensor = await open((file) => file.sparse(...layout));
    await assertValues(tensor, expected);
    assert.deepEqual(toArray(densify(await tensor.readSparse())).flat(9), expected);
  }
  const outside = await open((file) => file.sparse('csr', [1, 2], [[0, 1]], [[2]], [[1]]));
  await assertRefused(outside.readFloat32(), /tensor "w"/);
});

test('opening reads the pickle alone, and rows are read by range, past 4 GiB too', async (t) => {
  const file = new Checkpoint();
  const huge = { length: 3 * 2 ** 29, constructor: Float32Array };
  const value = dict({ huge: file.tensor(huge, [3 * 2 ** 19, 1024]), w: file.tensor(COUNTING) });
  file.storages[0] = [];
  const members = file.members(value);
  members[1].hole = 4 * huge.length;
  const path = join(temporaryFolder(t), 'huge.pt');
  for (const piece of zipPieces(members, { zip64: true })) {
    if (typeof piece === 'number') truncateSync(path, statSync(path).size + piece);
    else appendFileSync(path, piece);
  }
  const model = await openModelFile(path);
  await assertValues(model.get('w'), [...COUNTING]);
  assert.deepEqual(await floatsOf(model.get('huge'), { indices: [-1] }), Array(1024).fill(0));

  for (const legacy of [false, true]) {
    const counting = countingSource(
      writePyTorch((each) => each.tensor(new Float32Array(2 ** 20), [1024, 1024]), { legacy }),
    );
    await (await openTensor(counting, '')).readFloat32({ rows: [500, 501] });
    assert.ok(counting.bytesRead < 2 ** 17, `${counting.bytesRead} bytes were read`);
  }
});

test('an older file whose pickle is longer than the first read opens', async () => {
  const bytes = writePyTorch((file) => dict({ log: 'x'.repeat(300_000), w: file.tensor(COUNTING) }), { legacy: true });
  await assertValues(await openTensor(bytes), [...COUNTING]);
});

test('a file cut at any byte is refused, as is a pickle that is cut within a whole archive', async () => {
  const make = (file) => dict({ w: file.tensor(Int16Array.of(1, 2)) });
  const file = new Checkpoint();
  const [main, storage] = file.members(make(file));
  for (const bytes of [writePyTorch(make), writePyTorch(make, { legacy: true })])
    for (let length = 0; length < bytes.length; length++)
      await assertRefused(openModel(bytes.subarray(0, length)), /./);
  for (let length = 0; length < main.bytes.length; length++)
    await assertRefused(
      openModel(writeZip([{ ...main, bytes: main.bytes.subarray(0, length) }, storage])),
      /cut short/,
    );
  await assertRefused(openModel(writeZip([main])), /storage "0" is missing/);
  await assertRefused(openModel(writeZip([main, { ...storage, bytes: bytesOf([1, 0]) }])), /storage "0".*past the end/);
});

test('a pickle or a view that claims too much is refused', async () => {
  const doubled = (value) => steps(value, raw('2\x86'.repeat(60)));
  const view = (shape, strides, offset) => (file) => file.tensor(COUNTING, shape, { strides, offset });
  for (const [make, message, code] of [
    [() => raw(']q\x00h\x00a'), /cyclic/, 'FORMAT'],
    [() => steps(raw('}q\x00'), 'self', raw('h\x00s')), /cyclic: "self"/, 'FORMAT'],
    [() => raw(`N${'\x85'.repeat(100_000)}`), /nesting/, 'LIMIT'],
    [() => doubled(null), /unfolds/, 'LIMIT'],
    [(file) => doubled(file.tensor(COUNTING)), /number of tensors|names/, 'LIMIT'],
    [() => raw('}'.repeat(2 ** 19)), /unfolds/, 'LIMIT'],
    [() => raw('X\xff\xff\xff\x7f'), /cut short/, 'FORMAT'],
    [() => raw('h\x05'), /memo/, 'FORMAT'],
    [view([5, 5], [5, 1], 0), /leaves its storage/, 'FORMAT'],
    [view([1], [1], 24), /leaves its storage/, 'FORMAT'],
    [view(Array(23).fill(2), Array(23).fill(1), 0), /overlapping windows/, 'LIMIT'],
    [() => steps('x'.repeat(2 ** 16), raw('2\x93')), /no name/, 'FORMAT'],
    [view([2], [-1], 1), /strides/, 'FORMAT'],
    [view([2 ** 15, 2 ** 15], [0, 0], 0), /bytes in the tensors/, 'LIMIT'],
  ])
    await assertRefused(openModel(writePyTorch(make)), message, code);
});

const [FIRST, SECOND] = [1, 2].map((number) => `pytorch_model-0000${number}-of-00002.bin`);
const INDEX = 'pytorch_model.bin.index.json';
const SHARDS = {
  [FIRST]: writePyTorch((file) => dict({ 'x.weight': file.tensor(Int8Array.of(2, 4, 6, 8), [2, 2]) })),
  [SECOND]: writePyTorch((file) => dict({ 'x.weight_scale': file.tensor(Float32Array.of(0.5, 2), [2, 1]) })),
  [INDEX]: jsonBytes({ weight_map: { 'x.weight': FIRST, 'x.weight_scale': SECOND } }),
  'training_args.bin': writePyTorch(() => dict({})),
  'optimizer.pt': writePyTorch(() => dict({})),
};

test('shards open from a folder, a list, an index or one of them, with the scales that others hold', async (t) => {
  const folder = populate(temporaryFolder(t), SHARDS);
  const site = await serve(t, SHARDS);
  const { [INDEX]: _, ...withoutIndex } = SHARDS;
  for (const model of await Promise.all([
    openModelFile(folder),
    openModelFile(join(folder, FIRST)),
    openModel({ files: withoutIndex }),
    openModel(site.url(INDEX)),
    openModel(site.url(SECOND), { allParts: true }),
  ])) {
    assert.equal(model.format, 'pytorch');
    await assertValues(model.get('x.weight'), [1, 2, 12, 16]);
  }
  const { [SECOND]: __, ...lacking } = SHARDS;
  await assertRefused(openModel({ files: lacking }), /shard "pytorch_model-00002-of-00002.bin" is missing/);
  const alone = await openModelFile(join(populate(temporaryFolder(t), lacking), FIRST));
  await assertRefused(alone.get('x.weight').readFloat32(), /missing or damaged/);
});

test('in a folder, a checkpoint counts only where there is no other model', async () => {
  const checkpoint = writePyTorch((file) => file.tensor(COUNTING));
  const safetensors = writeFloatModel('safetensors', []);
  const chosen = async (files) => (await openModel({ files })).path;
  assert.equal(await chosen({ ...SHARDS, 'model.safetensors': safetensors }), 'model.safetensors');
  assert.equal(await chosen({ 'a/net.bin': checkpoint, 'a/vocabulary.bin': bytesOf('words') }), 'a/net.bin');
  assert.equal(await chosen({ 'net.bin': checkpoint, 'net.json': jsonBytes({}) }), 'net.bin');
  assert.equal(await chosen({ 'last.ckpt': checkpoint, 'optimizer.pt': checkpoint }), 'last.ckpt');
  await assertRefused(chosen({ 'a.pt': checkpoint, 'b.pth': checkpoint }), /holds 2 models/, 'ARGUMENT');
});
