// Mutates small models and reads all of each: node tests/models/fuzz.mjs [--seconds N] [--seed N]
// A case fails on any error but a TensorError, on a result that contradicts its listing, or on too much time or memory.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { TensorError } from 'tensorbits';
import { convertModel, openModel } from 'tensorbits/models';
import { GRAPHS } from './converting/onnx-graphs.mjs';
import { FILE_SETS } from './fuzz-file-sets.mjs';
import { EXTERNAL_DATA, SEEDS } from './fuzz-seeds.mjs';
import { SCHEME_CONFIG, SCHEME_SEEDS } from './schemes/seeds.mjs';
import { countingNetwork } from './server.mjs';

const HANG_MILLISECONDS = 20_000;
const MAX_MEMORY = 2 ** 30;
const EDGES = [0, 1, 2, 3, 4, 8, 0x7f, 0x80, 0xff, 0x7fff, 0xffff, 2 ** 24, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
const COUNTERS = { cases: 0, opened: 1, read: 2 };

/** Whole numbers below a bound, by xorshift. Each case has its own, so that it can be run alone. */
function randomFor(seed) {
  let state = Math.imul(seed ^ (seed >>> 16), 0x9e3779b1) || 1;
  return (bound) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * bound);
  };
}

function mutate(original, random) {
  const bytes = [...original];
  const edge = () => new Uint8Array(Uint32Array.of(EDGES[random(EDGES.length)]).buffer);
  const piece = (from) => bytes.slice(from, from + 1 + random(16));
  const overwrite = (at, values) => bytes.splice(at, values.length, ...values);
  const mutations = [
    (at) => overwrite(at, [random(256)]),
    (at) => overwrite(at, [random(40)]),
    (at) => overwrite(at, [bytes[at] ^ (1 << random(8))]),
    (at) => overwrite(at, [bytes[at] + random(5) - 2]),
    (at) => overwrite(at - (at % 4), edge()),
    (at) => overwrite(at, edge()),
    (at) => overwrite(at, piece(random(bytes.length))),
    (at) => overwrite(at, ['0123456789-.e,'.charCodeAt(random(14))]),
    (at) => bytes.splice(at, random(3), ...piece(random(bytes.length)).slice(random(16))),
  ];
  for (let left = 1 + random(3); left > 0; left--) mutations[random(mutations.length)](random(bytes.length));
  return Uint8Array.from(random(50) === 0 ? bytes.slice(0, random(bytes.length)) : bytes);
}

const unlessRefused = (promise, codes = ['FORMAT', 'LIMIT']) =>
  promise.catch((error) => {
    if (!(error instanceof TensorError) || !codes.includes(error.code)) throw error;
  });

async function readEveryWay(tensor, random) {
  const { shape } = tensor;
  const whole = await unlessRefused(tensor.readFloat32());
  await unlessRefused(tensor.readSparse());
  await unlessRefused(tensor.readBytes());
  if (whole)
    assert.equal(
      whole.data.length,
      shape.reduce((count, size) => count * size, 1),
    );
  if (shape.length === 0) return whole;

  const rows = [random(shape[0] + 1), random(shape[0] + 1)].sort((a, b) => a - b);
  const part = await unlessRefused(tensor.readFloat32({ rows }));
  await unlessRefused(tensor.read({ rows }));
  if (whole) {
    const width = whole.data.length / shape[0];
    assert.deepEqual(part?.data, whole.data.slice(rows[0] * width, rows[1] * width));
    // Reading a row twice may pass the limit on what a sparse tensor expands to.
    const indices = rows.filter((row) => row < shape[0]).reverse();
    const picked = await unlessRefused(tensor.readFloat32({ indices }), ['LIMIT']);
    for (const [i, row] of picked ? indices.entries() : [])
      assert.deepEqual(
        picked.data.subarray(i * width, (i + 1) * width),
        whole.data.subarray(row * width, (row + 1) * width),
      );
    await unlessRefused(tensor.read({ indices }));
  }
  return whole;
}

/** Damages or drops one file, and opens the rest as a list or from any of their URLs. */
function openFileSet(original, random) {
  const names = Object.keys(original);
  const name = names[random(names.length)];
  const files = { ...original, [name]: mutate(original[name], random) };
  if (random(10) === 0) delete files[name];
  // A damaged index may leave a list with two models, or name a file that the server lacks.
  if (random(2) === 0) return unlessRefused(openModel({ files }), ['FORMAT', 'LIMIT', 'ARGUMENT']);
  const options = { fetch: countingNetwork(files).fetch, allParts: random(2) === 0 };
  return unlessRefused(openModel(`http://127.0.0.1/${names[random(names.length)]}`, options), [
    'FORMAT',
    'LIMIT',
    'IO',
  ]);
}

/** A graph's structure lies at the ends of its file, around the weights. */
function openGraph(random) {
  const { model } = Object.values(GRAPHS)[random(Object.keys(GRAPHS).length)];
  const cut = random(2) === 0 ? 160 : model.length - 160;
  const [head, tail] = [model.subarray(0, cut), model.subarray(cut)];
  return unlessRefused(
    openModel(Buffer.concat(cut === 160 ? [mutate(head, random), tail] : [head, mutate(tail, random)])),
  );
}

/** What the ONNX rewriter makes must open, with each tensor of the original. */
async function rewrite(model, random) {
  // A bare tensor is refused by the call itself.
  const convert = async (to) => new Response(convertModel(model, 'onnx', { to })).arrayBuffer();
  const bytes = await unlessRefused(convert(['float16', 'int8', 'int4'][random(3)]), ['FORMAT', 'LIMIT', 'ARGUMENT']);
  const result = bytes && (await openModel(bytes));
  for (const { name } of result ? model.tensors : []) assert.ok(result.get(name), `${name} is lost`);
}

function openMutated(random) {
  if (random(8) === 0) return openGraph(random);
  if (random(4) === 0)
    return unlessRefused(
      openModel(mutate(SCHEME_SEEDS[random(SCHEME_SEEDS.length)], random), { config: SCHEME_CONFIG }),
    );
  if (random(4) === 0) return openFileSet(FILE_SETS[random(FILE_SETS.length)], random);
  return unlessRefused(openModel(mutate(SEEDS[random(SEEDS.length)], random), { externalData: EXTERNAL_DATA }));
}

async function fuzz({ seed, seconds, counters }) {
  const deadline = performance.now() + 1000 * seconds;
  do {
    const random = randomFor(seed + counters[COUNTERS.cases]);
    const model = await openMutated(random);
    if (model) counters[COUNTERS.opened]++;
    for (const tensor of model?.tensors ?? []) {
      if (await readEveryWay(tensor, random)) counters[COUNTERS.read]++;
    }
    if (model?.format === 'onnx') await rewrite(model, random);
    assert.ok(1024 * process.resourceUsage().maxRSS < MAX_MEMORY, 'too much memory was used');
    counters[COUNTERS.cases]++;
  } while (performance.now() < deadline);
}

/** The cases run in a worker, so that one that never ends can be seen and named. */
function supervise() {
  const options = { seconds: { type: 'string', default: '10' }, seed: { type: 'string', default: '1' } };
  const { values } = parseArgs({ options });
  const [seconds, seed] = [Number(values.seconds), Number(values.seed)];
  assert.ok(seconds >= 0 && Number.isInteger(seed), '--seconds and --seed take numbers');
  const counters = new Int32Array(new SharedArrayBuffer(12));
  const fail = (error) => {
    console.error(error, `\nTo repeat it: --seconds 0 --seed ${seed + counters[COUNTERS.cases]}`);
    process.exit(1);
  };
  let lastCount = -1;
  setInterval(() => {
    if (counters[COUNTERS.cases] === lastCount) fail('A case hangs.');
    lastCount = counters[COUNTERS.cases];
  }, HANG_MILLISECONDS).unref();
  new Worker(new URL(import.meta.url), { workerData: { seed, seconds, counters } })
    .on('error', fail)
    .on('exit', () => console.log(`${counters[0]} files, ${counters[1]} opened, ${counters[2]} tensors read`));
}

if (isMainThread) supervise();
else await fuzz(workerData);
