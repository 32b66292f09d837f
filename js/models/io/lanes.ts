import { unlessAborted } from './abort.js';

/** Runs a bounded number of tasks at once, and the others in their order of arrival. */
export class Lanes {
  #arrived: (() => void)[] = [];
  /** Earlier arrivals, last first. */
  #next: (() => void)[] = [];

  constructor(private free: number) {}

  async run(task: () => Promise<void>, signal: AbortSignal | undefined): Promise<void> {
    if (this.free > 0) this.free--;
    else await this.#turn(signal);
    try {
      signal?.throwIfAborted();
      await task();
    } finally {
      this.#leave();
    }
  }

  async #turn(signal: AbortSignal | undefined): Promise<void> {
    const turn = new Promise<void>((resolve) => this.#arrived.push(resolve));
    try {
      await unlessAborted(turn, signal);
    } catch (reason) {
      turn.then(() => this.#leave());
      throw reason;
    }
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
