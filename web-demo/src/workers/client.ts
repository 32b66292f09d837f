import { Fault, type Reply, type ReportProgress, type Request, type Service } from './protocol.js';

export class Cancelled extends Error {}

/** Calls a worker's functions, one at a time. */
export class WorkerClient<Offered extends Service> {
  readonly #start: () => Worker;
  #worker: Worker | undefined;
  #reject: ((error: Error) => void) | undefined;

  constructor(start: () => Worker) {
    this.#start = start;
  }

  call<Name extends keyof Offered & string>(
    name: Name,
    argument: Parameters<Offered[Name]>[0],
    onProgress?: ReportProgress,
  ): Promise<Awaited<ReturnType<Offered[Name]>>> {
    this.#worker ??= this.#start();
    const worker = this.#worker;
    return new Promise((resolve, reject) => {
      this.#reject = reject;
      worker.onerror = () => this.#stop(new Error('The background worker failed. Try again, or reload the page.'));
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        if ('progress' in data) onProgress?.(data.progress);
        else if ('error' in data) reject(new Fault(data.error, data.field));
        else resolve(data.result as Awaited<ReturnType<Offered[Name]>>);
      };
      worker.postMessage({ name, argument } satisfies Request);
    });
  }

  /** The library is synchronous, so the only way to interrupt it is to end the worker. The next call starts another. */
  cancel(): void {
    this.#stop(new Cancelled('Cancelled.'));
  }

  #stop(reason: Error): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#reject?.(reason);
  }
}
