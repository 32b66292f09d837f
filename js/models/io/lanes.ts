import { unlessAborted } from './abort.js';

/** Runs a bounded number of tasks at once, and the others in their order of arrival. */
export class Lanes {
  #arrived: (() => void)[] = [];
  /** Earlier arrivals, last first. */
  #next: (() => void)[] = [];

  constructor(private free: number) {}

  /** An abort rejects at once the tasks that have not started. */
  run(tasks: readonly (() => Promise<void>)[], signal: AbortSignal | undefined): Promise<void>[] {
    const turns = tasks.map(() => this.#enter());
    const last = turns.at(-1);
    const waiting = last && unlessAborted(last, signal);
    return tasks.map(async (task, i) => {
      const turn = turns[i];
      try {
        if (turn) await Promise.race([turn, waiting]);
        signal?.throwIfAborted();
        await task();
      } finally {
        Promise.resolve(turn).then(() => this.#leave());
      }
    });
  }

  /** Gives a turn to wait for, unless a lane is free. */
  #enter(): Promise<void> | undefined {
    if (this.free === 0) return new Promise((resolve) => this.#arrived.push(resolve));
    this.free--;
    return undefined;
  }

  #leave(): void {
    if (this.#next.length === 0) this.#next = this.#arrived.splice(0).reverse();
    const start = this.#next.pop();
    if (start) start();
    else this.free++;
  }
}

/**
 * After a failure it starts no more, but waits for those under way, so that none writes after it has rejected. It
 * rejects as the earliest item did, whichever was quickest.
 */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  map: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  let started = 0;
  async function work(): Promise<void> {
    while (started < items.length && failures.length === 0) {
      const index = started++;
      try {
        results[index] = await map(items[index] as Item, index);
      } catch (error) {
        failures[index] = error;
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, work));
  if (failures.length > 0) throw Object.values(failures)[0];
  return results;
}
