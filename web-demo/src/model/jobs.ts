import type { ModelService } from '../model-worker.js';
import { messageOf } from '../text/messages.js';
import { Activity } from '../ui/activity.js';
import { Cancelled, WorkerClient } from '../workers/client.js';
import { Fault, type ReportProgress } from '../workers/protocol.js';

/** A job is `working` from when it is added, and then ends in one of the other states, unless it is replaced. */
export type JobState<Result> =
  | { is: 'working' }
  | { is: 'done'; result: Result }
  | { is: 'failed'; message: string; field: string | undefined }
  | { is: 'cancelled' };

export type ModelWorker = WorkerClient<ModelService>;

type Kind = 'open' | 'read' | 'compress' | 'compare' | 'shrink' | symbol;

/** These read a model, and so may be waiting for a server that never answers. */
const READING_KINDS: Kind[] = ['open', 'read', 'shrink'];

export interface Job<Result> {
  /** A job replaces the last of its kind, whose outcome is then never shown. */
  kind: Kind;
  label: string;
  run(worker: ModelWorker, report: ReportProgress): Promise<Result>;
  show(state: JobState<Result>): void;
}

/** Runs the work on model files in a worker, in order, with progress and cancel. */
export class Jobs {
  readonly activity = new Activity(() => this.#cancel());
  /** The running job, unless it has been replaced, and then the waiting ones. */
  readonly #wanted = new Map<Kind, Job<unknown>>();
  readonly #worker = new WorkerClient<ModelService>(
    () => new Worker(new URL('../model-worker.ts', import.meta.url), { type: 'module' }),
  );
  #running: Kind | undefined;
  #outcome = '';

  add<Result>(job: Job<Result>): void {
    this.forget(job.kind);
    this.#wanted.set(job.kind, job);
    this.#outcome = '';
    job.show({ is: 'working' });
    if (!this.#running) void this.#drain();
    else if (job.kind === 'open' && READING_KINDS.includes(this.#running)) this.#worker.cancel();
  }

  /** For a job whose subject is no longer chosen. */
  forget(kind: Kind): void {
    this.#wanted.delete(kind);
  }

  /** Ends a job of this kind at once, where `forget` would let it run out. */
  stop(kind: Kind): void {
    this.forget(kind);
    if (this.#running === kind) this.#worker.cancel();
  }

  #cancel(): void {
    for (const job of this.#wanted.values()) job.show({ is: 'cancelled' });
    this.#wanted.clear();
    this.#outcome = 'Cancelled.';
    this.#worker.cancel();
  }

  async #finalStateOf(job: Job<unknown>): Promise<JobState<unknown>> {
    try {
      return { is: 'done', result: await job.run(this.#worker, (progress) => this.activity.show(job.label, progress)) };
    } catch (error) {
      return error instanceof Cancelled
        ? { is: 'cancelled' }
        : { is: 'failed', message: messageOf(error), field: error instanceof Fault ? error.field : undefined };
    }
  }

  async #drain(): Promise<void> {
    // A Map's iterator also visits the entries that are added on the way.
    for (const job of this.#wanted.values()) {
      this.#running = job.kind;
      this.activity.show(job.label);
      const state = await this.#finalStateOf(job);
      if (this.#wanted.get(job.kind) !== job) continue;
      this.#wanted.delete(job.kind);
      job.show(state);
    }
    this.#running = undefined;
    this.activity.finish(this.#outcome);
  }
}
