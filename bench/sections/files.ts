import { execFileSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cast, dequantizeGgml } from 'tensorbits';
import { type ModelTensor, openModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { randomFloats } from '../data.js';
import { figure, table, verdict } from '../report.js';
import type { SectionOptions } from '../section.js';
import { race } from '../timing.js';

// The tests' writers and network have no types, so they are loaded by path.
const fromTests = (path: string) =>
  import(new URL(`tests/models/${path}`, import.meta.resolve('tensorbits/package.json')).href);
const { countingNetwork } = await fromTests('server.mjs');
const { GGML, writeGguf } = await fromTests('writers/gguf.mjs');
const { writeFloatModel } = await fromTests('writers/index.mjs');
const { TFLITE, writeTflite } = await fromTests('writers/tflite.mjs');

const { dict, writePyTorch } = await fromTests('writers/pytorch.mjs');

const TARGET_RATIO = 1.3;
/** The system's threads read a file, which costs more than reading it in this one. */
const TARGET_READING_RATIO = 1.5;

interface Stored {
  id: number;
  bytesPerValue: number;
  /** Absent where the bytes are the result. */
  kernel?(bytes: Uint8Array, out: Float32Array): unknown;
}

const TYPES: Record<string, Stored> = {
  float32: { id: GGML.F32, bytesPerValue: 4 },
  float16: {
    id: GGML.F16,
    bytesPerValue: 2,
    kernel: (data, out) => cast({ data, dtype: 'float16' }, 'float32', { out }),
  },
  Q4_K: { id: GGML.Q4_K, bytesPerValue: 144 / 256, kernel: (data, out) => dequantizeGgml(data, 'Q4_K', { out }) },
};

/** Every float16 in them is normal. */
const filler = (length: number): Uint8Array => new Uint8Array(length).map((_, i) => 16 + ((37 * i) % 43));

function matrix({ id, bytesPerValue }: Stored, height: number, width: number): Uint8Array {
  return writeGguf([{ name: 'w', type: id, shape: [height, width], data: filler(height * width * bytesPerValue) }]);
}

/** A quarter of the elements are stored, and the rows have different zero points. */
function sparseInt8(side: number): Uint8Array {
  const kept = side / 4;
  const segments = new Int32Array(side + 1).map((_, row) => row * kept);
  const indices = new Uint16Array(side * kept).map((_, i) => 4 * (i % kept));
  const quantization = { scale: Array(side).fill(0.5), zeroPoint: Array.from({ length: side }, (_, row) => row % 2) };
  const sparsity = { levels: [side, { segments, indices }] };
  return writeTflite([
    [{ name: 'w', type: TFLITE.int8, shape: [side, side], data: filler(side * kept), sparsity, quantization }],
  ]);
}

async function reportSpeed(path: string, { rounds, side, filter }: SectionOptions): Promise<void> {
  const row = table(
    'readFloat32 into out from a cached file, in ms',
    'type',
    'library',
    'readSync and kernel',
    'ratio',
    `target ${TARGET_READING_RATIO}`,
  );
  const out = new Float32Array(side * side);
  for (const [name, type] of Object.entries(TYPES).filter(([name]) => filter.test(name))) {
    const file = matrix(type, side, side);
    writeFileSync(path, file);
    const tensor = (await openModelFile(path)).get('w') as ModelTensor;
    const bytes = type.kernel ? new Uint8Array(tensor.byteLength) : new Uint8Array(out.buffer);
    const descriptor = openSync(path, 'r');
    const floor = (): void => {
      readSync(descriptor, bytes, 0, bytes.length, file.length - bytes.length);
      type.kernel?.(bytes, out);
    };
    const times = await race({ library: () => tensor.readFloat32({ out }), floor }, rounds);
    closeSync(descriptor);
    const ratio = times.library / times.floor;
    row(name, figure(times.library), figure(times.floor), figure(ratio), verdict(ratio <= TARGET_READING_RATIO));
  }
}

interface Checkpoint {
  tensor(data: Float32Array, shape: number[], view: { strides: number[] }): unknown;
}

async function reportPyTorch(path: string, { rounds, side, filter }: SectionOptions): Promise<void> {
  const row = table('A float32 tensor from a cached file, in ms', 'layout', 'PyTorch', 'safetensors', 'ratio');
  const [data, shape, out] = [randomFloats(side * side, 1), [side, side], new Float32Array(side * side)];
  const layouts = { 'PyTorch, contiguous': [side, 1], 'PyTorch, transposed': [1, side] };
  for (const [name, strides] of Object.entries(layouts).filter(([name]) => filter.test(name))) {
    writeFileSync(
      `${path}.pt`,
      writePyTorch((file: Checkpoint) => dict({ w: file.tensor(data, shape, { strides }) })),
    );
    writeFileSync(path, writeFloatModel('safetensors', [{ name: 'w', shape, data }]));
    const reading = async (file: string) => {
      const tensor = (await openModelFile(file)).get('w') as ModelTensor;
      return () => tensor.readFloat32({ out });
    };
    const times = await race({ own: await reading(`${path}.pt`), other: await reading(path) }, rounds);
    row(name, figure(times.own), figure(times.other), figure(times.own / times.other));
  }
}

/** In a process of its own. Its first small read compiles the module. */
const MEASURE_MEMORY = `
  import { openModelFile } from 'tensorbits/node';
  const tensor = (await openModelFile(process.argv[1])).get('w');
  await tensor.readFloat32({ rows: [0, 2] });
  const before = process.memoryUsage.rss();
  let peak = 0;
  const sample = () => (peak = Math.max(peak, process.memoryUsage.rss()));
  const timer = setInterval(sample, 1);
  const { data } = await tensor.readFloat32();
  clearInterval(timer);
  console.log((sample() - before) / data.byteLength);`;

function reportMemory(path: string, { side, filter }: SectionOptions): void {
  const row = table('Peak memory of readFloat32, over its result', 'type', 'ratio', `target ${TARGET_RATIO}`);
  const writers = Object.entries(TYPES).map(([name, type]) => [name, () => matrix(type, side, side)] as const);
  for (const [name, write] of [...writers, ['sparse int8', () => sparseInt8(side)] as const]) {
    if (!filter.test(name)) continue;
    writeFileSync(path, write());
    const ratio = Number(execFileSync(process.execPath, ['--input-type=module', '--eval', MEASURE_MEMORY, path]));
    row(name, figure(ratio), verdict(ratio <= TARGET_RATIO));
  }
}

interface Visit {
  name: string;
  write(): Uint8Array;
  /** Without it, the opening is what is counted. */
  read?(tensor: ModelTensor): Promise<unknown>;
  target: [measure: 'requests' | 'roundTrips', most: number];
}

const layers = (format: string, length: number): Uint8Array =>
  writeFloatModel(
    format,
    Array.from({ length: 100 }, (_, i) => ({ name: `${i}`, shape: [length], data: new Float32Array(length) })),
  );

const VISITS: Visit[] = [
  {
    name: 'open a GGUF with a 9 MB header',
    write: () => writeGguf([], { metadata: [['words', 'array', ['string', Array(90_000).fill('x'.repeat(92))]]] }),
    target: ['requests', 6],
  },
  { name: 'open a 3 MB TFLite', write: () => layers('tflite', 7500), target: ['requests', 12] },
  { name: 'open a 5 MB ONNX', write: () => layers('onnx', 12_500), target: ['requests', 12] },
  {
    name: 'an 18 MB Q4_K tensor',
    write: () => matrix(TYPES.Q4_K!, 8192, 4096),
    read: (tensor) => tensor.readFloat32(),
    target: ['roundTrips', 2],
  },
  {
    name: '50 scattered rows of it (115 kB)',
    write: () => matrix(TYPES.Q4_K!, 8192, 4096),
    read: (tensor) => tensor.readFloat32({ indices: Array.from({ length: 50 }, (_, i) => (2749 * i) % 8192) }),
    target: ['roundTrips', 2],
  },
];

async function reportRequests({ filter }: SectionOptions): Promise<void> {
  const row = table('By URL', 'what', 'requests', 'round trips', 'kB', 'target, at most       ');
  for (const { name, write, read, target } of VISITS.filter(({ name }) => filter.test(name))) {
    const network = countingNetwork({ model: write() });
    const model = await openModel('http://127.0.0.1/model', { fetch: network.fetch });
    if (read) {
      network.reset();
      await read(model.get('w') as ModelTensor);
    }
    const [measure, most] = target;
    const outcome = `${most} ${measure === 'requests' ? 'requests' : 'round trips'}: ${verdict(network[measure] <= most)}`;
    row(name, `${network.requests}`, `${network.roundTrips}`, figure(network.bytes / 1000), outcome);
  }
}

export async function report(options: SectionOptions): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'tensorbits-'));
  try {
    await reportSpeed(join(folder, 'model'), options);
    await reportPyTorch(join(folder, 'model'), options);
    reportMemory(join(folder, 'model'), options);
    await reportRequests(options);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
