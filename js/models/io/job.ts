import { allocate } from './errors.js';

/** One call of the user's, as the reads that serve it see it. */
export interface Job {
  readonly signal: AbortSignal | undefined;
  /** Memory for a read. It may be dirty, and may be used again once the piece of work that asked for it is done. */
  allocate(length: number): Uint8Array;
  /** Keeps a weakly cached value alive until the call ends. */
  keep(value: object): void;
  /** In a piece of work: the job without its scratch, for what must outlive the piece. */
  readonly lasting?: Job;
}

/** A job whose reads get fresh memory, which may become part of a result. */
export function startJob(signal?: AbortSignal): Job {
  const kept = new Set<object>();
  return { signal, allocate: (length) => allocate<Uint8Array>(Uint8Array, length), keep: (value) => kept.add(value) };
}

/** Fresh pages cost about as much as reading into them, so spare buffers stay for as long as memory allows. */
let spares: WeakRef<Uint8Array[]> | undefined;
const SMALLEST_SPARE = 2 ** 14;
const MOST_SPARES = 64;

/** Runs one piece of a job, whose reads get memory that the next piece uses again. */
export async function withScratch(job: Job, work: (job: Job) => Promise<void>): Promise<void> {
  const free = spares?.deref() ?? [];
  spares = new WeakRef(free);
  job.keep(free);
  const borrowed: Uint8Array[] = [];
  function borrow(length: number): Uint8Array {
    if (length < SMALLEST_SPARE) return job.allocate(length);
    const fit = free.findLastIndex((spare) => spare.length >= length && spare.length <= 2 * length);
    const buffer = fit < 0 ? job.allocate(length) : (free.splice(fit, 1)[0] as Uint8Array);
    borrowed.push(buffer);
    return buffer.subarray(0, length);
  }
  await work({ ...job, allocate: borrow, lasting: job });
  // Not after a failure, when other reads may still be filling them.
  free.push(...borrowed.slice(0, MOST_SPARES));
  free.splice(0, free.length - MOST_SPARES);
}
