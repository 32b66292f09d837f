import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cast, densify, pack, quantizeGgml, sparsify } from 'tensorbits';
import { openModel, writeModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { refuses } from '../../js/support/checks.mjs';
import { assertRefused, countingSource, SAMPLE } from '../helpers.mjs';
import { writeSafetensors } from '../writers/safetensors.mjs';
import { describedKinds, exact, reopened, wavy, written } from './support.mjs';

const text = (string) => [...Buffer.from(string)];
const u32 = (value) => [value, 0, 0, 0];
const u64 = (value) => [...u32(value), ...u32(0)];

test('a GGUF file has the bytes that its specification gives', async () => {
  const header = [...text('GGUF'), ...u32(3), ...u64(1), ...u64(1), ...u64(1), ...text('k'), ...u32(4), ...u32(7)];
  const info = [...u64(1), ...text('w'), ...u32(2), ...u64(2), ...u64(1), ...u32(24), ...u64(0)];
  const padded = (bytes) => [...bytes, ...Array(-bytes.length & 31).fill(0)];
  const file = await written('gguf', { w: { data: Int8Array.of(5, 6), shape: [1, 2] } }, { metadata: { k: 7 } });
  assert.deepEqual([...file], [...padded([...header, ...info]), ...padded([5, 6])]);
});

test('GGUF metadata comes back, and keeps its stored types through a second file', async () => {
  const metadata = {
    'general.alignment': 64,
    s: 'é\n',
    b: true,
    i: -1,
    f: 0.5,
    d: 0.1,
    big: 2n ** 60n,
    words: ['a', ''],
    nested: [[1], ['x']],
    none: [],
  };
  const typed = { bytes: Uint8Array.of(1), whole: Float32Array.of(2), longs: BigInt64Array.of(3n) };
  const file = await written(
    'gguf',
    { w: quantizeGgml(wavy(2, 256), 'Q6_K'), v: cast([1], 'bfloat16') },
    { metadata: { ...metadata, ...typed } },
  );
  const model = await openModel(file);
  assert.deepEqual(model.metadata, { ...metadata, bytes: [1], whole: [2], longs: [3] });
  for (const copy of [model.metadata, { ...model.metadata }, structuredClone(model.metadata)])
    assert.deepEqual(await written('gguf', model.tensors, { metadata: copy }), file);
  const changed = await reopened('gguf', model.tensors, { metadata: { ...model.metadata, bytes: [-0.5] } });
  assert.deepEqual(changed.metadata.bytes, [-0.5]);
  for (const value of [{}, null, [1, 'a'], 2n ** 64n])
    refuses('ARGUMENT', () => writeModel('gguf', {}, { metadata: { value } }), /"value"/);
  refuses('ARGUMENT', () => writeModel('gguf', {}, { metadata: { 'general.alignment': 12 } }), /power of two/);
});

test('an .npy has the bytes that NumPy writes', async () => {
  const header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }".padEnd(117);
  assert.deepEqual(
    [...(await written('npy', { a: Int16Array.of(1, -1) }))],
    [0x93, ...text(`NUMPY\x01\0v\0${header}\n`), 1, 0, 255, 255],
  );
  refuses('ARGUMENT', () => writeModel('npy', { a: [1], b: [2] }), /holds one/);
});

test('an .npz holds plain tensors, or one sparse matrix', async () => {
  const tensors = { 'a/b': exact(2, 3), é: cast(7, 'int64'), empty: exact(0, 2) };
  for (const tensor of (await reopened('npz', tensors)).tensors)
    assert.deepEqual(await tensor.read(), tensors[tensor.name]);
  const sparse = sparsify(
    [
      [0, 1],
      [2, 0],
    ],
    { traversalOrder: [1, 0] },
  );
  const {
    tensors: [matrix],
    metadata,
  } = await reopened('npz', { sparse });
  assert.deepEqual([metadata, densify(await matrix.readSparse())], [{ format: 'csr' }, densify(sparse)]);
  for (const name of ['../a', '/a', 'a/../../b', 'C:a', 'a\\..\\b', 'a\0'])
    refuses('ARGUMENT', () => writeModel('npz', { [name]: [1] }), /out of the folder/);
});

test('what a format cannot hold is refused before a byte is written', () => {
  const { csr, nanFill, ggml, int3, perAxis, msb16 } = describedKinds();
  const refused = {
    gguf: [csr, int3, perAxis, msb16, Uint8Array.of(1), [true]],
    npz: [csr, ggml, int3, perAxis, msb16, cast([1], 'bfloat16')],
  };
  for (const [format, tensors] of Object.entries(refused)) {
    for (const w of tensors)
      refuses('DTYPE', () => writeModel(format, { first: [1], w }), new RegExp(`"w" is .*, but ${format} holds`));
  }
  for (const w of [nanFill, sparsify(exact(2, 2, 2))]) refuses('DTYPE', () => writeModel('npz', { w }));
  refuses('DTYPE', () => writeModel('npy', { csr }));
});

test('an object that only seems empty does not make an empty file', () => {
  async function* later() {
    yield ['w', [1]];
  }
  for (const tensors of [later(), new ReadableStream(), new Blob(['a']), new ArrayBuffer(4), Promise.resolve({})])
    refuses('ARGUMENT', () => writeModel('npz', tensors), /an object of tensors by name/);
});

test('junk is refused', () => {
  const w = [1];
  const calls = [
    ['onnx', { w }],
    [undefined, { w }],
    ['gguf', null],
    ['gguf', [w]],
    ['gguf', exact(2)],
    ['gguf', { w: 'x' }],
    [
      'gguf',
      [
        ['w', w],
        ['w', w],
      ],
    ],
    ['gguf', { w }, { meta: 1 }],
    ['gguf', { w }, { metadata: new Map() }],
    ['npz', { w }, { metadata: { a: 'b' } }],
    ['npz', { w }, { metadata: { format: 'pt' } }],
  ];
  for (const args of calls) refuses('ARGUMENT', () => writeModel(...args));
  refuses('SHAPE', () => writeModel('gguf', { w: { data: new Float32Array(3), shape: [2, 2] } }), /"w"/);
  refuses('SHAPE', () => writeModel('gguf', { w: { ggmlType: 'Q8_0', shape: [64], data: new Uint8Array(34) } }));
  refuses('FORMAT', () =>
    writeModel('safetensors', {
      w: { values: w, levels: [{ format: 'csr', size: 1, segments: [0, 1], indices: [4] }] },
    }),
  );
});

test("a model's tensors are copied as stored where they can be, and otherwise as their numbers", async () => {
  const sample = (await openModelFile(SAMPLE)).tensors.slice(0, 40);
  const kinds = (await reopened('safetensors', describedKinds())).tensors;
  const named = [...sample, ...kinds].map((tensor, i) => [`t${i}`, tensor]);
  for (const format of ['safetensors', 'gguf', 'npz']) {
    const copy = await reopened(format, named);
    for (const [name, tensor] of named) {
      assert.deepEqual(await copy.get(name).readFloat32(), await tensor.readFloat32(), `${format} ${tensor.name}`);
      if (format === 'safetensors' || tensor.encoding === 'float16')
        assert.equal(copy.get(name).stored.dtype, tensor.stored.dtype);
    }
  }
});

test('codes that are not decoded stay refused in a copy', async () => {
  const {
    tensors: [codes],
  } = await openModel(
    writeSafetensors([
      { name: 'x.weight', dtype: 'I8', shape: [1, 2], data: Int8Array.of(1, 2) },
      { name: 'x.strange_zeros', dtype: 'F32', shape: [1], data: Float32Array.of(1) },
    ]),
  );
  const [copy] = (await reopened('safetensors', [codes])).tensors;
  await assertRefused(copy.readFloat32(), /strange_zeros/);
  assert.deepEqual([...(await copy.readBytes())], [1, 2]);
  for (const format of ['gguf', 'npz'])
    await assert.rejects(written(format, [codes]), { code: 'DTYPE', message: /strange_zeros/ });
});

test('a large tensor is read only as its bytes are asked for, and an abort ends the stream', async () => {
  const source = countingSource(
    await written('gguf', { w: quantizeGgml({ data: new Float32Array(2 ** 23), shape: [1, 2048, 4096] }, 'Q8_0') }),
  );
  const stopping = new AbortController();
  const reader = writeModel('npy', (await openModel(source)).tensors, { signal: stopping.signal }).getReader();
  await reader.read();
  assert.equal((await reader.read()).value.length, 2 ** 22);
  assert.ok(source.bytesRead < source.size / 4, `${source.bytesRead} bytes were read`);
  stopping.abort('enough');
  await assert.rejects(reader.read(), (reason) => reason === 'enough');
});

test("chunks are the reader's to keep, and a buffer that is lost meanwhile is an error", async () => {
  const { data } = pack([1, 2], 'uint4');
  for await (const chunk of writeModel('npy', { data })) structuredClone(chunk, { transfer: [chunk.buffer] });
  assert.deepEqual([...data], [0x21]);
  const stream = writeModel('npy', { data });
  structuredClone(data, { transfer: [data.buffer] });
  await assert.rejects(new Response(stream).arrayBuffer(), { code: 'ARGUMENT', message: /detached/ });
});
