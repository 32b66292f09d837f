// The pieces of work that threads share. Each thread opens the models for itself, so only results cross.
import type { Tensor } from '../api.js';
import type { Listing } from '../models/tensors/listing.js';
import { listingOf } from '../models/tensors/model-tensor.js';
import type { Rows } from '../models/tensors/rows.js';
import type { Structure } from '../models/tensors/structure.js';
import type { Model } from '../models/tensors/types.js';
import { NumberReader } from './numbers.js';
import { type Difference, differenceOf } from './statistics.js';
import { encode, type Target } from './target.js';

export interface EncodeTask {
  readonly index: number;
  readonly run: Rows;
  readonly target: Target;
}

export interface CompareTask {
  /** The tensor's place in each model. */
  readonly indices: readonly [number, number];
  readonly run: Rows;
}

export type Task = EncodeTask | CompareTask;
export type ResultOf<Given extends Task> = Given extends EncodeTask ? Structure<Tensor> : Difference;

/** Does one task at a time. */
export class Performer {
  readonly #last: { index: number; reader: NumberReader }[] = [];

  constructor(private readonly models: readonly Model[]) {}

  async perform(task: Task): Promise<ResultOf<Task>> {
    if ('target' in task) {
      // By way of float32, a float64 would be rounded twice, or overflow unseen.
      const method = task.target.kind === 'float' ? 'numbers' : 'floats';
      return encode(await this.#readerOf(0, task.index)[method](task.run), task.target);
    }
    const read = (model: 0 | 1) => this.#readerOf(model, task.indices[model]).numbers(task.run);
    return differenceOf(...(await Promise.all([read(0), read(1)])));
  }

  #readerOf(model: number, index: number): NumberReader {
    const last = this.#last[model];
    if (last?.index === index) return last.reader;
    const reader = new NumberReader(listingOf(this.models[model]?.tensors[index]) as Listing);
    this.#last[model] = { index, reader };
    return reader;
  }
}
