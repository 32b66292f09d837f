import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { PackStream, UnpackStream } from 'tensorbits';
import { integerType, seed, size } from '../support/arbitraries.mjs';
import { refuses, sameList } from '../support/checks.mjs';
import { laidOut } from '../support/layouts.mjs';
import { chunksThrough, cut, fails, through } from '../support/streams.mjs';
import { randomTensor, unpackedOf } from '../support/tensors.mjs';

const lengths = fc.tuple(size(1, 70), size(0, 3), size(0, 20));
const forAllAsync = (arbitraries, check) =>
  fc.assert(fc.asyncProperty(...arbitraries, check), { seed: Number(process.env.SEED ?? 1), numRuns: 300 });

test('12-bit samples that arrive in chunks of 64 bytes come out whole', async () => {
  const samples = randomTensor({ dtype: 'uint12', bitOrder: 'msb' }, [1000], 1);
  const chunks = await chunksThrough(new UnpackStream('uint12', { bitOrder: 'msb' }), cut(samples.data, [64]));
  assert.ok(chunks.every((chunk) => chunk instanceof Uint16Array));
  sameList(
    chunks.flatMap((chunk) => [...chunk]),
    unpackedOf(samples).data,
  );
});

test('UnpackStream gives the same values wherever the chunks are cut', () =>
  forAllAsync([integerType, size(0, 150), size(0, 200), lengths, seed], async (type, count, bitOffset, cuts, seed) => {
    const packed = randomTensor(type, [count], seed);
    const stream = new UnpackStream(type.dtype, { bitOrder: type.bitOrder, bitOffset, count });
    sameList(await through(stream, cut(laidOut(packed, { bitOffset }).data, cuts)), unpackedOf(packed).data);
  }));

test('PackStream gives the same bytes wherever the chunks are cut', () =>
  forAllAsync([integerType, size(0, 150), lengths, seed], async (type, count, cuts, seed) => {
    const packed = randomTensor(type, [count], seed);
    const stream = new PackStream(type.dtype, { bitOrder: type.bitOrder });
    sameList(await through(stream, cut(unpackedOf(packed).data, cuts)), packed.data);
  }));

test('without a count, the spare bits of the last byte are values where they can be', async () => {
  assert.deepEqual(await through(new UnpackStream('int3'), [Uint8Array.of(0xff)]), [-1, -1]);
  assert.deepEqual(await through(new UnpackStream('uint12'), [Uint8Array.of(1), Uint8Array.of(0xf2)]), [0x201]);
  assert.deepEqual(await through(new UnpackStream('uint16'), []), []);
});

test('an input that ends too soon, or with a byte unused, is a SHAPE error', async () => {
  const bytes = [new Uint8Array(4)];
  await fails(
    'SHAPE',
    through(new UnpackStream('uint12', { count: 3 }), bytes),
    /^UnpackStream: .*after 2.*expected 3/,
  );
  await fails('SHAPE', through(new UnpackStream('uint12'), bytes), /8 bits into/);
  await fails('SHAPE', through(new UnpackStream('uint1', { bitOffset: 33 }), bytes), /bitOffset/);
});

test('a chunk may be any raw bytes, and may be reused once it is taken', async () => {
  const { readable, writable } = new UnpackStream('uint16', { bitOrder: 'msb' });
  const values = chunksThrough(new TransformStream(), readable);
  const writer = writable.getWriter();
  const reused = Buffer.from([1, 2, 3]);
  await writer.write(reused);
  await writer.write(new DataView(reused.fill(4).buffer, reused.byteOffset, 2));
  await writer.write(Uint8Array.of(5).buffer);
  await writer.close();
  assert.deepEqual(await values, [Uint16Array.of(0x0102), Uint16Array.of(0x0304), Uint16Array.of(0x0405)]);
});

test('PackStream takes any tensor as a chunk, and heeds overflow', async () => {
  const chunks = [[true], [[2], [30]], BigInt64Array.of(4n), { data: Uint8Array.of(5), dtype: 'uint4', shape: [1] }];
  assert.deepEqual(await through(new PackStream('uint4', { overflow: 'clamp' }), chunks), [0x21, 0x4f, 0x05]);
  await fails('VALUE', through(new PackStream('uint4'), chunks), /^PackStream: .*30 at index 1.*starts at value 1/);
});

test('a chunk of the wrong kind errors the stream', async () => {
  await fails('ARGUMENT', through(new UnpackStream('uint4'), ['text']), /chunk is 'text'/);
  await fails('DTYPE', through(new UnpackStream('uint4'), [Uint16Array.of(1)]), /Uint16Array/);
  await fails('ARGUMENT', through(new PackStream('uint4'), ['text']), /chunk is 'text'/);
});

test('bad arguments are refused by the constructors', () => {
  for (const Stream of [UnpackStream, PackStream]) {
    for (const dtype of ['float32', 'bool', 'uint65', undefined]) refuses('DTYPE', () => new Stream(dtype));
    for (const options of [{ bitOrder: 'big' }, { out: [] }, 4, null])
      refuses('ARGUMENT', () => new Stream('uint4', options), new RegExp(`^${Stream.name}: `));
  }
  for (const amount of [-1, 0.5, NaN, 2 ** 53]) {
    refuses('SHAPE', () => new UnpackStream('uint4', { count: amount }), /count/);
    refuses('SHAPE', () => new UnpackStream('uint4', { bitOffset: amount }), /bitOffset/);
  }
});
