import type { Job } from './job.js';

/** Shares one run of `compute` among concurrent callers, and keeps its result while memory allows. A failure is not kept. */
export function once<Value extends object>(compute: () => Promise<Value>): (job?: Job) => Promise<Value> {
  let kept: WeakRef<Value> | undefined;
  let running: Promise<Value> | undefined;
  async function run(): Promise<Value> {
    const value = await compute();
    kept = new WeakRef(value);
    return value;
  }
  return async (job) => {
    let value = kept?.deref();
    if (!value) {
      running ??= run().finally(() => (running = undefined));
      value = await running;
    }
    job?.keep(value);
    return value;
  };
}
