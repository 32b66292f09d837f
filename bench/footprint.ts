// What the library costs apart from its speed. Each figure comes from a process of its own.
import { downloadSizes } from '../scripts/lib/download-sizes.mjs';
import { runWithOwnPeak } from './peak-memory.js';
import { figure, table, verdict } from './report.js';
import { median } from './timing.js';

const numberFrom = (program: string): number => Number(runWithOwnPeak(['--input-type=module', '--eval', program]));

const START_UP = `
  const start = performance.now();
  const { pack } = await import('tensorbits');
  pack([7, 8], 'uint4');
  console.log(performance.now() - start);`;

/** The MiB by which the peak grows when `call` goes from a small input to one of 256 MiB. */
function extraMemory(resultBytesPerByte: number, call: string): number {
  return numberFrom(`
    import * as tb from 'tensorbits';
    const all = new Uint8Array(2 ** 28).fill(1);
    const result = new Uint8Array(all.length * ${resultBytesPerByte}).fill(1);
    const run = (size) => {
      const bytes = all.subarray(0, size);
      const floats = { data: new Float32Array(all.buffer, 0, size / 4), shape: [size / 4096, 1024] };
      const out = result.subarray(0, size * ${resultBytesPerByte});
      const floatOut = new Float32Array(out.buffer, 0, out.length / 4);
      ${call};
    };
    run(4096);
    const before = process.resourceUsage().maxRSS;
    run(all.length);
    console.log((process.resourceUsage().maxRSS - before) / 1024);`);
}

const STREAMING: [string, number, string][] = [
  ['unpack', 2, "tb.unpack({ data: bytes, dtype: 'uint4' }, { out })"],
  ['pack', 0.5, "tb.pack(bytes, 'uint4', { out })"],
  ['cast', 2, "tb.cast({ data: bytes, dtype: 'float16' }, 'float32', { out: floatOut })"],
  ['dequantize', 4, 'tb.dequantize(bytes, { scale: 2, out: floatOut })'],
  ['transpose', 1, 'tb.transpose(floats, [1, 0], { out: floatOut })'],
  ['mvn', 1, 'tb.mvn(floats, { axes: [1], out: floatOut })'],
];

export async function reportFootprint(): Promise<void> {
  const row = table('Footprint', 'what', 'figure', 'target');
  const report = (name: string, value: number, limit: number): void =>
    row(name, figure(value), `${limit} ${verdict(value < limit)}`);
  for (const { name, size, budget } of await downloadSizes()) report(`${name}, gzipped, kB`, size, budget);
  report('import and first call, ms', median(Array.from({ length: 9 }, () => numberFrom(START_UP))), 25);
  for (const [name, growth, call] of STREAMING)
    report(`${name} 256 MiB: further memory, MiB`, extraMemory(growth, call), 8);
}
