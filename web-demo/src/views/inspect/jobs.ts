import { messageOf } from '../../text/format.js';
import { Activity } from '../../ui/activity.js';
import { Cancelled, WorkerClient } from '../../workers/client.js';
import type { ReportProgress } from '../../workers/protocol.js';
import type { ModelService } from './worker/main.js';

interface Job {
  /** A job replaces a waiting one of its kind, so a dragged slider never builds up a backlog. */
  kind: 'open' | 'read' | 'compress' | 'download';
  label: string;
  run: (worker: WorkerClient<ModelService>, report: ReportProgress) => Promise<void>;
  /** Gets the message of a failure, and '' on success. */
  showError: (message: string) => void;
}

/** Runs the work on model files in a worker, in order, with progress and cancel. */
export class Jobs {
  readonly activity = new Activity(() => {
    this.#waiting.clear();
    this.#worker.cancel();
  });
  readonly #waiting = new Map<Job['kind'], Job>();
  readonly #worker = new WorkerClient<ModelService>(
    () => new Worker(new URL('./worker/main.ts', import.meta.url), { type: 'module' }),
  );
  #isRunning = false;

  add(job: Job): void {
    this.#waiting.set(job.kind, job);
    if (!this.#isRunning) void this.#drain();
  }

  async #drain(): Promise<void> {
    this.#isRunning = true;
    let outcome = '';
    // A Map's iterator also visits the entries that are added on the way.
    for (const { kind, label, run, showError } of this.#waiting.values()) {
      this.#waiting.delete(kind);
      this.activity.show(label);
      try {
        await run(this.#worker, (fraction) => this.activity.show(label, fraction));
        showError('');
      } catch (error) {
        if (error instanceof Cancelled) outcome = error.message;
        else showError(messageOf(error));
      }
    }
    this.activity.finish(outcome);
    this.#isRunning = false;
  }
}
