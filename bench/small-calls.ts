import { join } from 'node:path';
import { densify, type SparseTensor, type Tensor } from 'tensorbits';
import { openModelFile } from 'tensorbits/node';
import { agree, measure } from './measure.js';
import { figure, table, verdict } from './report.js';
import { race } from './timing.js';
import type { Workload } from './workload.js';

const SAMPLE = join(
  import.meta.dirname,
  '../node_modules/@mediapipe/face_detection/face_detection_full_range_sparse.tflite',
);

/** How many times as fast as the loop a fresh result is to be. */
const SAMPLE_LEAD = 1.3;
const leadFor = ({ name }: Workload): number => (name.startsWith('densify') ? 0.75 : 1);

/** For the sample's layout alone: float16, with only the last level compressed. */
function densifySample({ values, levels }: SparseTensor<Tensor>, columns: number): Uint16Array {
  const { segments, indices } = levels.at(-1) as { segments: Int32Array; indices: Int32Array };
  const from = values.data as Uint16Array;
  const out = new Uint16Array((segments.length - 1) * columns);
  for (let row = 0, base = 0; base < out.length; row++, base += columns) {
    for (let k = segments[row]!, end = segments[row + 1]!; k < end; k++) out[base + indices[k]!] = from[k]!;
  }
  return out;
}

async function raceSample(rounds: number): Promise<Record<'library' | 'loop', number>> {
  const tensors: [SparseTensor<Tensor>, number][] = [];
  for (const tensor of (await openModelFile(SAMPLE)).tensors) {
    const sparse = await tensor.readSparse();
    if (sparse) tensors.push([sparse, tensor.shape.at(-1)!]);
  }
  if (!tensors.every(([sparse, columns]) => agree(densify(sparse).data, densifySample(sparse, columns))))
    throw new Error('the sample: results disagree');
  return race(
    {
      library: () => tensors.map(([sparse]) => densify(sparse)),
      loop: () => tensors.map(([sparse, columns]) => densifySample(sparse, columns)),
    },
    rounds,
    50,
  );
}

export async function reportSmallCalls(workloads: Workload[], rounds: number): Promise<void> {
  const row = table(
    'Small calls of 4,096 elements, in microseconds',
    'workload',
    'tensorbits',
    'JS loop',
    'fresh',
    'JS fresh',
    'fresh lead',
    'target',
  );
  const report = (name: string, times: (number | undefined)[], lead: number, target: number): void =>
    row(
      name,
      ...times.map((time) => figure(time && time * 1000)),
      figure(lead),
      `${target} ${verdict(lead >= target)}`,
    );
  for (const workload of workloads) {
    const { library, loop, libraryFresh, loopFresh } = await measure(workload, {
      side: 64,
      rounds,
      callsPerRound: 2000,
    });
    report(workload.name, [library, loop, libraryFresh, loopFresh], loopFresh / libraryFresh, leadFor(workload));
  }
  const { library, loop } = await raceSample(rounds);
  report("the sample model's 46 sparse tensors", [undefined, undefined, library, loop], loop / library, SAMPLE_LEAD);
}
