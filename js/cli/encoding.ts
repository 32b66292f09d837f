// Makes the items of the tensors that take a new type. Their bytes come from the pool as the writer asks for them.
import { type Tensor, TensorError } from '../api.js';
import { bytesIn, type Item, type Part } from '../models/formats/item.js';
import { Pieces } from '../models/tensors/pieces.js';
import type { Rows } from '../models/tensors/rows.js';
import { bitsOf, bytesFor, countOf } from '../models/tensors/stored-array.js';
import { mapArrays, type Structure } from '../models/tensors/structure.js';
import type { Weight } from './models.js';
import type { Pool } from './pool.js';
import type { Progress } from './progress.js';
import { encode, type Target } from './target.js';
import type { EncodeTask } from './tasks.js';

/** Eight blocks, so that packed codes and packed zero points both end on a byte. */
const runsOf = ({ listing }: Weight, { blockSize }: Target): Rows[] => new Pieces(listing).runs(8 * blockSize);

const tasksOf = (weight: Weight, target: Target): EncodeTask[] =>
  runsOf(weight, target).map((run) => ({ index: weight.index, run, target }));

export class Encoding {
  /** One block of the type, which shows the arrays that it makes. */
  readonly #sample: Structure<Tensor>;
  /** One stream serves tensor after tensor, so that the threads do not wait at the end of each. */
  #stream: AsyncGenerator<Structure<Tensor>> | undefined;
  #next = 0;

  constructor(
    private readonly weights: readonly Weight[],
    private readonly target: Target,
    private readonly pool: Pool,
    private readonly progress: Progress,
  ) {
    this.#sample = encode(new Float32Array(target.kind === 'ggml' ? target.blockSize : 1), target);
  }

  items(): Item[] {
    return this.weights.map((weight, place) => {
      const { kind, type, blockSize } = this.target;
      const { shape } = weight.tensor;
      const blocks = countOf(shape) / blockSize;
      const groups = [...shape.slice(0, -1), (shape.at(-1) ?? 1) / blockSize];
      const chunksOf = this.#chunkSource(place);
      const structure = mapArrays(this.#sample, ({ dtype, bitOrder, data }, role): Part => {
        const chunks = (): AsyncGenerator<Uint8Array> => chunksOf(role as 'values');
        if (kind === 'ggml') return { dtype: type, shape, byteLength: blocks * data.length, chunks };
        const sizes = role === 'values' ? shape : groups;
        return { dtype, shape: sizes, bitOrder, byteLength: bytesFor(countOf(sizes), bitsOf(dtype)), chunks };
      });
      return { name: weight.name, ...structure, blockSize: kind === 'scaled' ? blockSize : undefined };
    });
  }

  /** The weights that hold a value which the type cannot. */
  async misfits(): Promise<Weight[]> {
    const misfits: Weight[] = [];
    for (const weight of this.weights) {
      try {
        for await (const _ of this.pool.results(tasksOf(weight, this.target)));
      } catch (error) {
        if (!isMisfit(error)) throw error;
        misfits.push(weight);
      }
      this.progress.advance(countOf(weight.tensor.shape));
    }
    return misfits;
  }

  /** The array that is asked for first is passed on as it is made, and the others wait in memory. */
  #chunkSource(place: number): (role: 'values' | 'scale' | 'zeroPoint') => AsyncGenerator<Uint8Array> {
    let waiting: Map<string, Uint8Array[]> | undefined;
    const results = (): AsyncGenerator<Structure<Tensor>> => this.#resultsOf(place);
    return async function* (wanted) {
      if (waiting) return yield* waiting.get(wanted)?.splice(0) ?? [];
      const kept = new Map<string, Uint8Array[]>(['values', 'scale', 'zeroPoint'].map((role) => [role, []]));
      waiting = kept;
      for await (const result of results()) {
        mapArrays(result, (array, role) => role === wanted || kept.get(role)?.push(bytesIn(array)));
        yield bytesIn(result[wanted] as Tensor);
      }
    };
  }

  async *#resultsOf(place: number): AsyncGenerator<Structure<Tensor>> {
    if (!this.#stream || place !== this.#next) this.#stream = this.pool.results(this.#tasksFrom(place));
    this.#next = place + 1;
    for (const [first, end] of runsOf(this.weights[place] as Weight, this.target)) {
      yield (await this.#stream.next()).value;
      this.progress.advance(end - first);
    }
  }

  *#tasksFrom(place: number): Generator<EncodeTask> {
    for (let i = place; i < this.weights.length; i++) yield* tasksOf(this.weights[i] as Weight, this.target);
  }
}

export const isMisfit = (error: unknown): boolean => error instanceof TensorError && error.code === 'VALUE';
