import { join } from 'node:path';
import { densify, type SparseTensor, type Tensor } from 'tensorbits';
import { openModelFile } from 'tensorbits/node';
import { agree, type Measure } from './measure.js';
import { figure, table, verdict } from './report.js';
import { race } from './timing.js';
import type { Workload } from './workload.js';

const SAMPLE = join(
  import.meta.dirname,
  '../node_modules/@mediapipe/face_detection/face_detection_full_range_sparse.tflite',
);

/** In a short turn, a contestant's results are left for the next one to collect. */
const CALLS_PER_ROUND = 30_000;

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

const microseconds = (milliseconds: number): string => figure(1000 * milliseconds);
const judged = (lead: number, target: number): string[] => [figure(lead), `${target} ${verdict(lead >= target)}`];

export async function reportSample(rounds: number): Promise<void> {
  const row = table('The sample model, in microseconds', 'workload', 'fresh', 'JS fresh', 'lead', 'target');
  const { library, loop } = await raceSample(rounds);
  row('densify its 46 sparse tensors', ...[library, loop].map(microseconds), ...judged(loop / library, SAMPLE_LEAD));
}

export async function reportSmallCalls(
  host: string,
  workloads: Workload[],
  rounds: number,
  measure: Measure,
): Promise<void> {
  const row = table(
    `Small calls of 4,096 elements in ${host}, in microseconds`,
    'workload',
    'tensorbits',
    'JS loop',
    'fresh',
    'JS fresh',
    'fresh lead',
    'target',
  );
  for (const workload of workloads) {
    const { library, loop, libraryFresh, loopFresh } = await measure(workload, {
      side: 64,
      rounds: Math.min(rounds, 5),
      callsPerRound: CALLS_PER_ROUND,
    });
    row(
      workload.name,
      ...[library, loop, libraryFresh, loopFresh].map(microseconds),
      ...judged(loopFresh / libraryFresh, leadFor(workload)),
    );
  }
}
