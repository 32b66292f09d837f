import { type Contestants, copyThroughWindow, race } from './timing.js';
import type { Job, Workload } from './workload.js';

type Numbers = ArrayLike<number | bigint>;
export type PeerName = 'onnx' | 'tfjs';

/** Gets another library ready for a job, if it has the operation. Only `run` is timed. */
export type Peer = (job: Job) => Promise<{ run(): Promise<Numbers> | Numbers; dispose(): unknown } | undefined>;

/** Median milliseconds. The first three write into an existing array, where the operation can. */
export interface Measurement extends Partial<Record<PeerName, number>> {
  name: string;
  library: number;
  loop: number;
  floor: number;
  libraryFresh: number;
  loopFresh: number;
}

export interface MeasureOptions {
  side: number;
  rounds: number;
  /** For jobs that are too short to time alone. */
  callsPerRound?: number;
  peers?: Partial<Record<PeerName, Peer>>;
}

export function agree(actual: Numbers, expected: Numbers, tolerance = 0): boolean {
  if (actual.length !== expected.length) return false;
  for (let i = 0; i < expected.length; i++)
    if (!(Math.abs(Number(actual[i]) - Number(expected[i])) <= tolerance)) return false;
  return true;
}

/** Checks that the contestants agree, then times them. */
export async function measure(
  workload: Workload,
  { side, rounds, callsPerRound, peers = {} }: MeasureOptions,
): Promise<Measurement> {
  const job = workload.prepare(side);
  const insist = (sound: boolean, who: string): void => {
    if (!sound) throw new Error(`${workload.name}: ${who} and the plain loop disagree`);
  };
  const loopFresh = (): Numbers => {
    const result = job.allocate();
    job.loop(result, true);
    return result;
  };
  const expected = loopFresh();
  const out = job.allocate();
  new Uint8Array(out.buffer).fill(0x55);
  insist(
    agree(job.library(out), expected, job.tolerance) && agree(job.library(undefined), expected, job.tolerance),
    'tensorbits',
  );

  const floor = (): void =>
    copyThroughWindow(job.inputs, job.alwaysFresh ? new Uint8Array(job.resultBytes ?? out.byteLength) : out);
  const contestants: Contestants<'libraryFresh' | 'loopFresh' | 'floor' | PeerName> = {
    libraryFresh: () => job.library(undefined),
    loopFresh,
    ...(job.alwaysFresh && { floor }),
  };
  // A race of their own keeps the others' garbage out of these times.
  const intoOut = job.alwaysFresh
    ? undefined
    : await race({ floor, library: () => job.library(out), loop: () => job.loop(out, false) }, rounds, callsPerRound);
  const ready = [];
  for (const [name, peer] of Object.entries(peers) as [PeerName, Peer][]) {
    const contestant = await peer(job);
    if (!contestant) continue;
    const result = await contestant.run();
    insist(job[name]?.check?.(result) ?? agree(result, expected, job.tolerance), name);
    contestants[name] = contestant.run;
    ready.push(contestant);
  }
  const times = await race(contestants, rounds, callsPerRound);
  for (const contestant of ready) await contestant.dispose();
  return { name: workload.name, ...times, ...(intoOut ?? { library: times.libraryFresh, loop: times.loopFresh }) };
}
