import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { dequantize, dequantizeGgml, TensorError } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { assertRefused, countingSource, floatsOf, openTensor, sequence } from './helpers.mjs';
import { countingNetwork } from './server.mjs';
import { concat, packLowFirst } from './writers/bytes.mjs';
import { GGML, writeGguf } from './writers/gguf.mjs';
import { writeFloatModel } from './writers/index.mjs';
import { withLength, writeSafetensors } from './writers/safetensors.mjs';
import { TFLITE, writeTflite } from './writers/tflite.mjs';

const noise = (length) => new Uint8Array(length).map((_, i) => (37 * i + (i >> 9)) % 59);
const W = { name: 'w', shape: [3, 2], data: Float32Array.of(1, 2, 3, 4, 5, 6) };
const tflite = (tensor, ...others) => writeTflite([[{ name: 'w', ...tensor }, ...others]]);

/** Models of one tensor, each with its value at a row and a column. They are large enough to be read in pieces. */
function largeModels(height, width) {
  const shape = [height, width];
  const code = (row, column) => ((7 * row + column) % 15) - 7;
  const codes = sequence(height * width, (i) => code(Math.floor(i / width), i % width));
  const scale = sequence(height, (row) => row + 1);
  const int8 = { type: TFLITE.int8, shape, data: Int8Array.from(codes) };
  const blockScales = { type: TFLITE.float32, shape: [Math.ceil(height / 7), 1] };
  blockScales.data = Float32Array.from(scale.slice(0, blockScales.shape[0]));
  const diagonal = { type: TFLITE.int8, shape, data: Int8Array.from(sequence(height, (row) => code(row, 0))) };
  const csr = { segments: Int32Array.from(sequence(height + 1)), indices: Int32Array.from(sequence(height)) };
  const csc = { ...csr, segments: Int32Array.from(sequence(width + 1, (i) => Math.min(i, height))) };
  const onDiagonal = (value) => (row, column) => (row === column ? value(row) : 0);
  const zeroPoint = sequence(height, (row) => row % 3);
  const everywhere = {
    segments: Int32Array.from(sequence(width + 1, (i) => i * height)),
    indices: Uint16Array.from(sequence(height * width, (i) => i % height)),
  };
  const byColumn = Int8Array.from(sequence(height * width, (i) => code(i % height, Math.floor(i / height))));
  return {
    float32: [tflite({ type: TFLITE.float32, shape, data: Float32Array.from(codes) }), code],
    'one scale': [tflite({ ...int8, quantization: { scale: [2] } }), (r, c) => 2 * code(r, c)],
    'int4 by rows': [
      tflite({ type: TFLITE.int4, shape, data: packLowFirst(codes, 4), quantization: { scale } }),
      (r, c) => (r + 1) * code(r, c),
    ],
    'scales by columns': [
      tflite({ ...int8, quantization: { scale: sequence(width), axis: 1 } }),
      (r, c) => c * code(r, c),
    ],
    'tall blocks': [
      tflite({ ...int8, quantization: { blockwise: { scales: 1, blockShape: [7, width] } } }, blockScales),
      (r, c) => (Math.floor(r / 7) + 1) * code(r, c),
    ],
    'sparse rows': [
      tflite({ ...diagonal, sparsity: { levels: [height, csr] }, quantization: { scale, zeroPoint } }),
      onDiagonal((r) => (r + 1) * (code(r, 0) - (r % 3))),
    ],
    'thin sparse columns': [
      tflite({ ...diagonal, sparsity: { levels: [width, csc], traversalOrder: [1, 0] } }),
      onDiagonal((r) => code(r, 0)),
    ],
    'full sparse columns': [
      tflite({
        ...int8,
        data: byColumn,
        sparsity: { levels: [width, everywhere], traversalOrder: [1, 0] },
        quantization: { scale },
      }),
      (r, c) => (r + 1) * code(r, c),
    ],
  };
}

const [HEIGHT, WIDTH] = [500, 601];
for (const [kind, [bytes, valueAt]] of Object.entries(largeModels(HEIGHT, WIDTH))) {
  test(`${kind}: rows and indices pick what index arithmetic does`, async () => {
    const tensor = await openTensor(new Blob([bytes]));
    const all = sequence(HEIGHT);
    const picks = [[], [3], [499, 0, 7, 8, 9, 8, 8, 250, -1], all.toReversed(), [...all, ...all.slice(5, 300)]];
    const reads = [
      [{}, all],
      [{ rows: [3, 480] }, all.slice(3, 480)],
      ...picks.map((indices) => [{ indices }, indices]),
    ];
    for (const [options, rows] of reads) {
      const expected = new Float32Array(rows.length * WIDTH).map(
        (_, i) => valueAt(all.at(rows[Math.floor(i / WIDTH)]), i % WIDTH) + 0,
      );
      const out = new Float32Array(expected.length).fill(Number.NaN);
      const { data, shape } = await tensor.readFloat32({ ...options, out });
      assert.deepEqual([data === out, shape], [true, [rows.length, WIDTH]]);
      assert.equal(
        out.findIndex((value, i) => value !== expected[i]),
        -1,
      );
      const codes = await tensor.read(options);
      assert.deepEqual(codes.shape, shape);
      const numbers = codes.scale ? dequantize(codes).data : codes.data;
      assert.equal(
        expected.findIndex((value, i) => value !== numbers[i]),
        -1,
      );
    }
  });
}

test('GGUF blocks are read in pieces, by indices and as bytes', async () => {
  const data = noise(600 * 288);
  const tensor = await openTensor(writeGguf([{ name: 'w', type: GGML.Q4_K, shape: [600, 512], data }]));
  const whole = dequantizeGgml(data, 'Q4_K').data;
  assert.deepEqual(tensor.stored, { dtype: 'Q4_K', shape: [600, 512] });
  assert.deepEqual((await tensor.readFloat32()).data, whole);
  const picked = Float32Array.of(...whole.subarray(599 * 512), ...whole.subarray(0, 512));
  assert.deepEqual((await tensor.read({ indices: BigInt64Array.of(599n, 0n) })).data, picked);
  assert.deepEqual(await tensor.readBytes({ rows: [1, 3] }), data.slice(288, 864));
});

test('readBytes gives rows only where they are whole, adjacent bytes', async () => {
  const tensor = await openTensor(writeFloatModel('safetensors', [W]));
  assert.deepEqual(await tensor.readBytes({ rows: [0, 1] }), concat([Float32Array.of(1, 2)]));
  await assertRefused(tensor.readBytes({ rows: [0, 4] }), /<= 3/, 'INDEX');
  await assertRefused(tensor.readBytes({ indices: [0] }), /unknown key/, 'ARGUMENT');
  const sparsity = { levels: [2, { segments: Int32Array.of(0, 2, 2), indices: Int32Array.of(0, 1) }] };
  for (const bytes of [
    tflite({ type: TFLITE.int2, shape: [2, 3], data: noise(2) }),
    tflite({ type: TFLITE.int8, shape: [2, 2], data: noise(2), sparsity }),
    tflite({ type: TFLITE.string, shape: [2], data: noise(16) }),
    writeGguf([{ name: 'w', type: GGML.Q8_0, shape: [32], data: noise(34) }]),
  ])
    await assertRefused((await openTensor(bytes)).readBytes({ rows: [0, 1] }), /whole, adjacent bytes/, 'ARGUMENT');
});

test('refuses bad indices', async () => {
  const [tensor, scalar] = (
    await openModel(writeFloatModel('gguf', [W, { name: 's', shape: [], data: Float32Array.of(1) }]))
  ).tensors;
  for (const indices of [[3], [0, -4]]) await assertRefused(tensor.read({ indices }), /one of the 3 rows/, 'INDEX');
  for (const indices of [1, [0.5], ['1'], [[0]], Array(1)])
    await assertRefused(tensor.readFloat32({ indices }), /indices/, 'ARGUMENT');
  await assertRefused(tensor.read({ indices: [0], rows: [0, 1] }), /both/, 'ARGUMENT');
  await assertRefused(scalar.read({ indices: [0] }), /scalar/, 'SHAPE');
});

test('get finds the first tensor of a name', async () => {
  const model = await openModel(writeFloatModel('tflite', [W, W]));
  assert.equal(model.get('w'), model.tensors[0]);
  assert.equal(model.get('constructor'), undefined);
});

test('arguments are read as the other functions read theirs', async () => {
  const tensor = await openTensor(writeFloatModel('gguf', [W]));
  const throwing = (key) => Object.defineProperty({}, key, { enumerable: true, get: () => assert.fail('a getter') });
  for (const method of ['read', 'readFloat32', 'readBytes'])
    await assertRefused(tensor[method](throwing('rows')), /a getter/, 'ARGUMENT');
  await assertRefused(openModel(throwing('size')), /a getter/, 'ARGUMENT');
  assert.deepEqual(await floatsOf(tensor, { rows: [1n, 2n] }), [3, 4]);
  await assertRefused(
    openModel({ size: 9, read: () => Promise.reject(Object.create(null)) }),
    /failed: an Object/,
    'IO',
  );
  const onProgress = () => assert.fail('a callback');
  await assertRefused(openModel(writeFloatModel('gguf', [W]), { onProgress }), /a callback/, 'ARGUMENT');
});

test('a source that reuses one buffer gives each tensor its own bytes', async () => {
  const tensors = sequence(20, (i) => ({ name: `${i}`, shape: [8], data: new Float32Array(8).fill(i) }));
  const bytes = writeFloatModel('gguf', tensors);
  const buffer = new Uint8Array(bytes.length);
  const source = {
    size: bytes.length,
    async read(offset, length) {
      buffer.set(bytes.subarray(offset, offset + length));
      await nextTurn();
      return buffer.subarray(0, length);
    },
  };
  const opened = (await Promise.all([openModel(source), openModel(source)])).flatMap((model) => model.tensors);
  const firsts = await Promise.all(opened.map((tensor) => floatsOf(tensor, { rows: [0, 1] })));
  assert.deepEqual(firsts.flat(), [...sequence(20), ...sequence(20)]);
});

test('a source is read as concurrently as it allows', async () => {
  const plain = countingSource(
    writeFloatModel('gguf', [{ name: 'w', shape: [40, 1000], data: new Float32Array(40_000) }]),
  );
  let [active, most] = [0, 0];
  async function read(offset, length) {
    most = Math.max(most, ++active);
    await nextTurn();
    active--;
    return plain.read(offset, length);
  }
  const tensor = await openTensor({ size: plain.size, read, concurrency: 5 });
  await tensor.readFloat32({ indices: sequence(20, (i) => 2 * i) });
  assert.equal(most, 5);
  await assertRefused(openModel({ size: 1, read, concurrency: 0 }), /at least 1/, 'ARGUMENT');
});

test('an abort leaves out alone afterwards, and the source usable', async () => {
  const plain = countingSource(writeFloatModel('gguf', [W]));
  let gate;
  const tensor = await openTensor({
    size: plain.size,
    read: (...range) => Promise.resolve(gate?.()).then(() => plain.read(...range)),
  });
  const controller = new AbortController();
  const reason = new TensorError('VALUE', 'enough');
  let release;
  gate = () =>
    new Promise((resolve) => {
      release = resolve;
      controller.abort(reason);
    });
  const out = new Float32Array(6);
  await assert.rejects(tensor.readFloat32({ out, signal: controller.signal }), (error) => error === reason);
  await assert.rejects(tensor.readSparse({ signal: controller.signal }), (error) => error === reason);
  gate = undefined;
  release();
  assert.deepEqual(await floatsOf(tensor), [...W.data]);
  assert.deepEqual(out, new Float32Array(6));
});

const ENTRY = '{"dtype":"U8","shape":[1],"data_offsets":[0,1]}';
const safetensors = (json) => openModel(concat([withLength(json), [7]]));

test('a safetensors header may be padded with NUL, and its names may look like JSON', async () => {
  assert.deepEqual(await floatsOf((await safetensors(`{"w":${ENTRY}} \0\0\0`)).get('w')), [7]);
  assert.ok((await safetensors(` { "\\\\\\",}[" : ${ENTRY} }`)).get('\\",}['));
  assert.deepEqual((await openModel(writeSafetensors([]))).tensors, []);
});

test('a safetensors header with a name twice, or with stray text, is refused', async () => {
  await assertRefused(safetensors(`{"w":${ENTRY},"\\u0077":${ENTRY}}`), /"w" twice/);
  for (const json of [
    `{"w":${ENTRY},}`,
    `{,"w":${ENTRY}}`,
    '{,}',
    `{"w":${ENTRY}]`,
    `{"w":${ENTRY}}x`,
    `{"w":${ENTRY}`,
    '{"w',
  ])
    await assertRefused(safetensors(json), /not valid JSON/);
});

async function openRemote(bytes) {
  const network = countingNetwork({ m: bytes });
  return { network, model: await openModel('http://127.0.0.1/m', { fetch: network.fetch }) };
}

const layers = (count, length) =>
  sequence(count, (i) => ({ name: `t${i}`, shape: [length], data: new Float32Array(length) }));
const OPENINGS = [
  [
    'a GGUF with a 9 MB header',
    6,
    () => writeGguf([], { metadata: [['words', 'array', ['string', Array(30_000).fill('x'.repeat(300))]]] }),
  ],
  ['a 3 MB TFLite', 12, () => writeFloatModel('tflite', layers(100, 7500))],
  ['a 5 MB ONNX of many tensors', 12, () => writeFloatModel('onnx', layers(100, 12_500))],
  ['a 5 MB ONNX of large tensors', 12, () => writeFloatModel('onnx', layers(20, 62_500))],
];
for (const [what, most, write] of OPENINGS) {
  test(`${what} opens in ${most} requests`, async () => {
    const bytes = write();
    const source = countingSource(bytes);
    await openModel(source);
    const counts = [source.reads, (await openRemote(bytes)).network.requests];
    assert.ok(Math.max(...counts) <= most, `${counts} requests`);
  });
}

for (const [type, rowBytes] of [
  ['F32', 4096],
  ['F16', 2048],
  ['Q8_0', 1088],
]) {
  test(`${type}: 18 MB take two round trips, and scattered rows little more than their bytes`, async () => {
    const height = Math.ceil((18 * 2 ** 20) / rowBytes);
    const { network, model } = await openRemote(
      writeGguf([{ name: 'w', type: GGML[type], shape: [height, 1024], data: new Uint8Array(height * rowBytes) }]),
    );
    network.reset();
    await model.get('w').readFloat32();
    assert.ok(network.roundTrips <= 2 && network.requests <= 12, JSON.stringify(network));
    network.reset();
    await model
      .get('w')
      .readFloat32({ indices: [...sequence(25, (i) => 151 * i + 1), ...sequence(25, (i) => 151 * i), 0] });
    assert.deepEqual([network.requests, network.roundTrips, network.bytes], [25, 1, 50 * rowBytes]);
  });
}
