import type { Measurement } from './measure.js';
import type { Workload } from './workload.js';

/** Starts a Markdown table, and returns the function that prints a row of it. */
export function table(title: string, ...headings: string[]): (...cells: string[]) => void {
  const row = (...cells: string[]): void =>
    console.log(
      `| ${cells.map((cell, i) => (i === 0 ? cell.padEnd(42) : cell.padStart(Math.max(7, headings[i]!.length)))).join(' | ')} |`,
    );
  console.log(`\n${title}\n`);
  row(...headings);
  row(...headings.map((_, i) => (i === 0 ? '---' : '--:')));
  return row;
}

export function figure(value: number | undefined): string {
  return value === undefined ? '' : value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0);
}

export function verdict(met: boolean): string {
  return met ? 'met' : 'MISSED';
}

/** How many times faster a fresh result is than from the fastest of the others. */
export function lead({ libraryFresh, loopFresh, peerLeads }: Measurement): number {
  return Math.min(loopFresh / libraryFresh, ...Object.values(peerLeads));
}

export function geometricMean(ratios: number[]): number {
  return Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
}

export function workloadTable(title: string): (workload: Workload, times: Measurement) => void {
  const row = table(
    `${title}, in ms`,
    'workload',
    'floor',
    'tensorbits',
    'arena',
    'JS loop',
    'x floor',
    'arena x floor',
    'target',
    'fresh floor',
    'fresh',
    'lead: JS',
    'ORT',
    'tfjs',
  );
  return ({ floors }, times) => {
    const ratio = times.library / times.floor;
    const target = floors ? `${floors} ${verdict(ratio <= floors)}` : `JS ${verdict(times.library <= times.loop)}`;
    const fresh = [
      times.floorFresh,
      times.libraryFresh,
      times.loopFresh / times.libraryFresh,
      times.peerLeads.onnx,
      times.peerLeads.tfjs,
    ];
    row(
      times.name,
      ...[times.floor, times.library, times.arena, times.loop, ratio, times.arena / times.floor].map(figure),
      target,
      ...fresh.map(figure),
    );
  };
}

export function leadTable(title: string): (workload: Workload, times: Measurement) => void {
  const row = table(`${title}, in ms`, 'workload', 'arena', 'windows', 'floor', 'JS loop', 'lead: JS', 'ORT', 'target');
  return ({ lead, onnxLead }, { name, arena, library, floor, loop, libraryFresh, peerLeads }) => {
    const overOnnx = peerLeads.onnx && (peerLeads.onnx * libraryFresh) / arena;
    const [target, reached] = onnxLead ? [onnxLead, overOnnx] : [lead, loop / arena];
    const outcome = target && reached ? `${target} ${verdict(reached >= target)}` : '';
    row(name, ...[arena, library, floor, loop, loop / arena, overOnnx].map(figure), outcome);
  };
}
