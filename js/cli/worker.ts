// The work that threads share. Only the main thread opens and reads a model, so every check of it is made once.
import type { MessagePort } from 'node:worker_threads';
import { type ErrorCode, type Tensor, TensorError } from '../api.js';
import { reasonOf } from '../core/refuse.js';
import { type Batch, encode } from '../models/convert/encoding.js';
import type { Numbers } from '../models/convert/numbers.js';
import { mapArrays, type Structure } from '../models/tensors/structure.js';
import { type Difference, differenceOf } from './difference.js';

export interface Comparison {
  readonly numbers: Numbers;
  readonly others: Numbers;
}

export type Task = Batch | Comparison;
export type ResultOf<Given extends Task> = Given extends Batch ? Structure<Tensor> : Difference;
export type Answer = { result: ResultOf<Task> } | { message: string; code: ErrorCode | undefined };

export const perform = (task: Task): ResultOf<Task> =>
  'others' in task ? differenceOf(task.numbers, task.others) : encode(task);

/** Answers the tasks that come on the port, in order. */
export function serveTasks(port: MessagePort): void {
  port.on('message', (task: Task) => {
    try {
      const result = perform(task);
      // A copy would leave each thread with tens of megabytes of garbage.
      const moved: ArrayBuffer[] = [];
      if ('values' in result) mapArrays(result, ({ data }) => moved.push(data.buffer as ArrayBuffer));
      port.postMessage({ result } satisfies Answer, moved);
    } catch (error) {
      const code = error instanceof TensorError ? error.code : undefined;
      port.postMessage({ message: reasonOf(error), code } satisfies Answer);
    }
  });
}
