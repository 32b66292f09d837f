// A square weight in each safetensors scheme, read from a file, against one in GGUF's Q4_K.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cast, quantizeGgml } from 'tensorbits';
import { openModelFile } from 'tensorbits/node';
import { randomBytes, randomFloats } from '../data.js';
import { runWithOwnPeak } from '../peak-memory.js';
import { figure, table, verdict } from '../report.js';
import type { SectionOptions } from '../section.js';
import { race } from '../timing.js';

const TARGET = 3;
const MEMORY_TARGET = 32;
const WITH_TARGETS = /^(GPTQ|AWQ|bitsandbytes|MLX)/;
const GROUP = 128;

type Stored = [dtype: string, shape: number[], data: ArrayBufferView];
/** The first tensor holds the codes. */
type Checkpoint = { tensors: Record<string, Stored>; settings?: object };

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);
const countOf = (shape: number[]): number => shape.reduce((count, size) => count * size, 1);
const words = (...shape: number[]): Stored => ['I32', shape, randomBytes(4 * countOf(shape), 1)];
const bytes = (dtype: string, shape: number[], mask?: number): Stored => [
  dtype,
  shape,
  randomBytes(countOf(shape), 2, mask),
];
const floats = (...shape: number[]): Stored => ['F32', shape, randomFloats(countOf(shape), 3)];
const halves = (...shape: number[]): Stored => ['F16', shape, cast(randomFloats(countOf(shape), 4), 'float16').data];
const longs = (...values: number[]): Stored => ['I64', [values.length], BigInt64Array.from(values, BigInt)];

function checkpointsOf(side: number): Record<string, () => Checkpoint> {
  const groups = side / GROUP;
  const count = side * side;
  const gptq = (bits: number, stride: number): Checkpoint => ({
    tensors: {
      'x.qweight': words((side * bits) / 32, side),
      'x.qzeros': words(groups, (side * bits) / 32),
      'x.scales': halves(groups, side),
      'x.g_idx': ['I32', [side], Int32Array.from({ length: side }, (_, k) => ((k * stride) % side) / GROUP)],
    },
    settings: { quant_method: 'gptq' },
  });
  const bitsandbytes = (scales: Record<string, Stored>): Checkpoint => {
    const state = Buffer.from(
      JSON.stringify({ shape: [side, side], blocksize: 64, nested_blocksize: 256, nested_offset: 1 }),
    );
    const described: Stored = ['U8', [state.length], state];
    const tensors = {
      x: bytes('U8', [count / 2, 1]),
      'x.quant_map': floats(16),
      'x.quant_state.bitsandbytes__nf4': described,
    };
    return { tensors: { ...tensors, ...scales } };
  };
  const mlx = (bits: number): Checkpoint => ({
    tensors: {
      'x.weight': ['U32', [side, (side * bits) / 32], randomBytes((count * bits) / 8, 5)],
      'x.scales': halves(side, side / 64),
      'x.biases': halves(side, side / 64),
    },
    settings: { bits, group_size: 64 },
  });
  return {
    'GPTQ 4-bit': () => gptq(4, 1),
    'GPTQ 4-bit, act-order': () => gptq(4, 1237),
    'GPTQ 3-bit, act-order': () => gptq(3, 1237),
    'GPTQ 8-bit, act-order': () => gptq(8, 1237),
    'AWQ GEMM': () => ({
      tensors: {
        'x.qweight': words(side, side / 8),
        'x.qzeros': words(groups, side / 8),
        'x.scales': halves(groups, side),
      },
    }),
    'AWQ GEMV': () => ({
      tensors: {
        'x.qweight': words(side, side / 8),
        'x.qzeros': words(side, groups / 8),
        'x.scales': halves(side, groups),
      },
      settings: { quant_method: 'awq', version: 'gemv', group_size: GROUP },
    }),
    'bitsandbytes nf4': () => bitsandbytes({ 'x.absmax': floats(count / 64) }),
    'bitsandbytes nf4, double': () =>
      bitsandbytes({
        'x.absmax': bytes('U8', [count / 64]),
        'x.nested_absmax': floats(count / 64 / 256),
        'x.nested_quant_map': floats(256),
      }),
    'bitsandbytes int8': () => ({ tensors: { 'x.weight': bytes('I8', [side, side]), 'x.SCB': floats(side) } }),
    'MLX 3-bit': () => mlx(3),
    'MLX 4-bit': () => mlx(4),
    'MLX 6-bit': () => mlx(6),
    'MLX 8-bit': () => mlx(8),
    'compressed-tensors 4-bit': () => ({
      tensors: {
        'x.weight_packed': words(side, side / 8),
        'x.weight_scale': halves(side, groups),
        'x.weight_zero_point': words(side / 8, groups),
        'x.weight_shape': longs(side, side),
      },
    }),
    'compressed-tensors 2:4': () => ({
      tensors: {
        'x.compressed': halves(side, side / 2),
        'x.bitmask': ['U8', [side, side / 8], new Uint8Array(count / 8).fill(0x95)],
        'x.shape': longs(side, side),
      },
    }),
    'ModelOpt NVFP4': () => ({
      tensors: {
        x: bytes('U8', [side, side / 2]),
        x_scale: bytes('F8_E4M3', [side, side / 16], 0x77),
        x_scale_2: floats(),
      },
    }),
    BitNet: () => ({
      tensors: { 'x.weight': bytes('U8', [side / 4, side], 0x99), 'x.weight_scale': floats(1) },
      settings: { quant_method: 'bitnet' },
    }),
    'gpt-oss MXFP4': () => ({
      tensors: {
        x_blocks: bytes('U8', [8, side / 8, side / 32, 16]),
        x_scales: ['U8', [8, side / 8, side / 32], new Uint8Array(count / 32).fill(120)],
      },
    }),
  };
}

function safetensorsOf(tensors: Checkpoint['tensors']): Buffer {
  let end = 0;
  const entries = Object.entries(tensors).map(([name, [dtype, shape, { byteLength }]]) => {
    end += byteLength;
    return [name, { dtype, shape, data_offsets: [end - byteLength, end] }];
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)));
  const parts = [longs(header.length)[2], header, ...Object.values(tensors).map(([, , data]) => data)];
  return Buffer.concat(parts.map(bytesOf));
}

/** Version 3 with no metadata, and one Q4_K tensor whose name of 8 letters brings the header to 72 bytes. */
function ggufOf(side: number): Buffer {
  const { data } = quantizeGgml({ data: randomFloats(side * 16, 6), shape: [16, side] }, 'Q4_K');
  const header = [Buffer.from('GGUF'), Uint32Array.of(3), longs(1, 0, 8)[2], Buffer.from('x.weight')];
  const info = [Uint32Array.of(2), longs(side, side)[2], Uint32Array.of(12), longs(0)[2], new Uint8Array(96 - 72)];
  return Buffer.concat([...header, ...info, ...Array(side / 16).fill(data)].map(bytesOf));
}

/** The MiB by which the peak of a process of its own grows while it reads into memory that it already has. */
function extraMemory(path: string, side: number): number {
  const program = `
    import { openModelFile } from 'tensorbits/node';
    const [weight] = (await openModelFile(process.argv[1])).tensors;
    await weight.readFloat32({ rows: [0, 1] });
    const out = new Float32Array(${side * side}).fill(1);
    const before = process.memoryUsage.rss();
    await weight.readFloat32({ out });
    console.log(process.resourceUsage().maxRSS / 2 ** 10 - before / 2 ** 20);`;
  return Number(runWithOwnPeak(['--input-type=module', '--eval', program, path]));
}

export async function report({ side, rounds, filter }: SectionOptions): Promise<void> {
  const headings = [
    'ms',
    `x Q4_K, target ${TARGET}`,
    'with out: ms',
    `x Q4_K, target ${TARGET}`,
    `further MiB, target ${MEMORY_TARGET}`,
  ];
  const row = table('Quantized checkpoints: readFloat32 from a file', 'scheme', ...headings);
  const folder = mkdtempSync(join(tmpdir(), 'tensorbits-'));
  try {
    writeFileSync(join(folder, 'model.gguf'), ggufOf(side));
    const q4k = (await openModelFile(join(folder, 'model.gguf'))).tensors[0]!;
    const out = new Float32Array(side * side);
    const path = join(folder, 'model.safetensors');
    for (const [name, make] of Object.entries(checkpointsOf(side))) {
      if (!filter.test(name)) continue;
      const { tensors, settings } = make();
      writeFileSync(path, safetensorsOf(tensors));
      writeFileSync(join(folder, 'config.json'), JSON.stringify({ quantization_config: settings }));
      const weight = (await openModelFile(path)).tensors[0]!;
      const fresh = await race({ own: () => weight.readFloat32(), q4k: () => q4k.readFloat32() }, rounds);
      const reused = await race(
        { own: () => weight.readFloat32({ out }), q4k: () => q4k.readFloat32({ out }) },
        rounds,
      );
      const [ratio, ratioWithOut, memory] = [fresh.own / fresh.q4k, reused.own / reused.q4k, extraMemory(path, side)];
      const judged = (value: number, limit: number): string =>
        `${figure(value)} ${WITH_TARGETS.test(name) ? verdict(value <= limit) : ''}`.trim();
      row(
        name,
        figure(fresh.own),
        judged(ratio, TARGET),
        figure(reused.own),
        judged(ratioWithOut, TARGET),
        judged(memory, MEMORY_TARGET),
      );
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}
