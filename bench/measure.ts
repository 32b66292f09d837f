import { asItIs, inNewArena } from './placement.js';
import { copyThroughWindow, race, timePerCall } from './timing.js';
import type { Job, Workload } from './workload.js';

type Numbers = ArrayLike<number | bigint>;
export type PeerName = 'onnx' | 'tfjs';

/** Gets another library ready for a job, if it has the operation. Only `run` is timed. */
export type Peer = (job: Job) => Promise<{ run(): Promise<Numbers> | Numbers; dispose(): unknown } | undefined>;

/** Median milliseconds. The first four write into an existing array, where the operation can. */
export interface Measurement {
  name: string;
  library: number;
  /** With the inputs and `out` in an arena. */
  arena: number;
  loop: number;
  floor: number;
  libraryFresh: number;
  loopFresh: number;
  floorFresh: number;
  /** How many times longer each peer took than the library, in a race of their own. */
  peerLeads: Partial<Record<PeerName, number>>;
}

export interface MeasureOptions {
  side: number;
  rounds: number;
  /** For jobs that are too short to time alone. */
  callsPerRound?: number;
  peers?: Partial<Record<PeerName, Peer>>;
}

export type Measure = (workload: Workload, options: MeasureOptions) => Promise<Measurement>;

export function agree(actual: Numbers, expected: Numbers, tolerance = 0): boolean {
  if (actual.length !== expected.length) return false;
  for (let i = 0; i < expected.length; i++)
    if (!(Math.abs(Number(actual[i]) - Number(expected[i])) <= tolerance)) return false;
  return true;
}

/** Leaves the allocator as the contestant itself leaves it, so that it neither pays for nor reuses another's result. */
async function settle(run: () => unknown): Promise<void> {
  const { gc } = globalThis as { gc?(): void };
  if (!gc) return;
  gc();
  await timePerCall(run, 1);
  gc();
}

/** Checks that the contestants agree, then times them. */
export async function measure(
  workload: Workload,
  { side, rounds, callsPerRound = workload.callsPerRound, peers = {} }: MeasureOptions,
): Promise<Measurement> {
  const job = workload.prepare(side, asItIs);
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

  const place = inNewArena();
  const arenaJob = workload.prepare(side, place);
  const arenaOut = place(out);
  new Uint8Array(arenaOut.buffer, arenaOut.byteOffset, arenaOut.byteLength).fill(0x55);
  insist(agree(arenaJob.library(arenaOut), expected, job.tolerance), 'tensorbits in an arena');

  const arena = (): unknown => arenaJob.library(arenaOut);
  const libraryFresh = (): unknown => job.library(undefined);
  const floorFresh = (): void => copyThroughWindow(job.inputs, new Uint8Array(job.resultBytes ?? out.byteLength));
  // Each has arrays of its own. One that shared another's would find them in the cache.
  const [floorJob, loopJob] = [workload.prepare(side, asItIs), workload.prepare(side, asItIs)];
  const [floorOut, loopOut] = [job.allocate(), job.allocate()];
  const intoOut = job.alwaysFresh
    ? undefined
    : await race(
        {
          floor: () => copyThroughWindow(floorJob.inputs, floorOut),
          library: () => job.library(out),
          arena,
          loop: () => loopJob.loop(loopOut, false),
        },
        rounds,
        callsPerRound,
      );
  const fresh = await race({ libraryFresh, loopFresh, floorFresh }, rounds, callsPerRound, settle);
  const inArena = intoOut ?? (await race({ arena }, rounds, callsPerRound, settle));

  // Peers come last. They grow their heaps, and V8 slows every TypedArray loop once any buffer has been detached.
  const peerLeads: Measurement['peerLeads'] = {};
  for (const [name, peer] of Object.entries(peers) as [PeerName, Peer][]) {
    const contestant = await peer(job);
    if (!contestant) continue;
    const result = await contestant.run();
    insist(job[name]?.check?.(result) ?? agree(result, expected, job.tolerance), name);
    const times = await race({ libraryFresh, peer: contestant.run }, rounds, callsPerRound, settle);
    peerLeads[name] = times.peer / times.libraryFresh;
    await contestant.dispose();
  }
  const { libraryFresh: library, loopFresh: loop, floorFresh: floor } = fresh;
  return { name: workload.name, library, loop, floor, ...inArena, ...fresh, peerLeads };
}
