import { availableParallelism } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { TensorError } from '../api.js';
import { BATCH_LENGTH, type Numbers } from '../models/convert/numbers.js';
import { type Answer, perform, type ResultOf, type Task } from './worker.js';

/** Starting a thread costs about as much as working through this many elements. */
const ELEMENTS_PER_THREAD = 2 ** 21;
const TASKS_AHEAD_PER_THREAD = 4;

class Thread {
  // The command is one file, which serves tasks when it is not on the main thread.
  readonly worker = new Worker(new URL(import.meta.url));
  readonly waiting: ((answer: Answer) => void)[] = [];
  #failure: Answer | undefined;

  constructor() {
    this.worker.on('message', (answer: Answer) => this.waiting.shift()?.(answer));
    this.worker.on('error', ({ message }: Error) => {
      this.#failure = { message, code: undefined };
      for (const settle of this.waiting.splice(0)) settle(this.#failure);
    });
  }

  async perform(task: Task): Promise<ResultOf<Task>> {
    this.worker.postMessage(task);
    const answer = this.#failure ?? (await new Promise<Answer>((resolve) => this.waiting.push(resolve)));
    if ('result' in answer) return answer.result;
    throw answer.code ? new TensorError(answer.code, answer.message) : new Error(answer.message);
  }
}

/** Starts a thread only when the others are busy and the work so far has paid for it. */
export class Pool {
  readonly #threads: Thread[] = [];
  readonly #most: number;
  readonly #spares: SharedArrayBuffer[] = [];
  #elements = 0;

  constructor(threads = Number.POSITIVE_INFINITY) {
    const count = Math.min(threads, availableParallelism());
    this.#most = count > 1 ? count : 0;
  }

  /** The results in the order of the tasks. Only a few are made ahead, which bounds the memory. */
  async *results<Given extends Task>(tasks: AsyncIterable<Given>): AsyncGenerator<ResultOf<Given>> {
    const ahead: Promise<unknown>[] = [];
    for await (const task of tasks) {
      const result = this.#perform(task);
      // Its failure is seen when its turn comes.
      result.catch(() => {});
      if (ahead.push(result) > TASKS_AHEAD_PER_THREAD * this.#threads.length)
        yield (await ahead.shift()) as ResultOf<Given>;
    }
    for (const result of ahead) yield (await result) as ResultOf<Given>;
  }

  stop(): void {
    for (const { worker } of this.#threads) worker.terminate();
  }

  async #perform(task: Task): Promise<ResultOf<Task>> {
    this.#elements += task.numbers.length;
    const threads = this.#threads;
    const isDue = threads.length < Math.min(this.#most, Math.floor(this.#elements / ELEMENTS_PER_THREAD));
    if (isDue && threads.every(({ waiting }) => waiting.length > 0)) threads.push(new Thread());
    const [idlest] = threads.sort((a, b) => a.waiting.length - b.waiting.length);
    if (idlest) return this.#handTo(idlest, task);
    const result = perform(task);
    // Without a pause, Ctrl-C would go unheard.
    await nextTurn();
    return result;
  }

  /** The numbers go in shared memory that is used again, as fresh pages would cost as much as encoding does. */
  async #handTo(thread: Thread, task: Task): Promise<ResultOf<Task>> {
    const lent: SharedArrayBuffer[] = [];
    const shared = (numbers: Numbers): Numbers => {
      const spare = this.#spares.pop();
      const { byteLength, length } = numbers;
      const buffer =
        spare && spare.byteLength >= byteLength ? spare : new SharedArrayBuffer(Math.max(byteLength, 4 * BATCH_LENGTH));
      lent.push(buffer);
      const copy = new (numbers.constructor as Float32ArrayConstructor)(buffer, 0, length);
      copy.set(numbers as Float32Array);
      return copy;
    };
    const others = 'others' in task && { others: shared(task.others) };
    const result = await thread.perform({ ...task, numbers: shared(task.numbers), ...others });
    this.#spares.push(...lent);
    return result;
  }
}
