import { type DataOf, type SparseTensor, type Tensor, TensorError, type TensorResult } from '../../api.js';
import { readOptions } from '../../core/options.js';
import { readSignal, unlessAborted } from '../io/abort.js';
import { asyncCall, blamingFile, quote } from '../io/errors.js';
import { type Job, startJob } from '../io/job.js';
import { readCodes } from './codes.js';
import { readFloats } from './floats.js';
import { byteLengthOf, type Listing, layoutOf } from './listing.js';
import { readByteRange, readOutOption, readSelection } from './read-options.js';
import { allRows, type Selection } from './rows.js';
import { describeScaling, readQuantization } from './scaling.js';
import { commonZeroPoint } from './sparse-rows.js';
import { countOf } from './stored-array.js';
import type {
  ModelTensor,
  ReadBytesOptions,
  ReadFloat32Options,
  ReadOptions,
  ReadResult,
  ReadSparseOptions,
} from './types.js';

// Each entry of the package has its own copy of this class, and a tensor of one may be given to another.
const LISTING = Symbol.for('tensorbits listing 1');

/** What lies behind a tensor of an opened model. Any other value gives undefined. */
export function listingOf(tensor: unknown): Listing | undefined {
  return (tensor as { [LISTING]?: Listing } | null | undefined)?.[LISTING];
}

export class ListedTensor implements ModelTensor {
  readonly name: string;
  readonly shape: number[];
  readonly byteLength: number;
  readonly encoding: string;
  readonly #listing: Listing;
  readonly #isRemote: boolean;

  constructor(listing: Listing, isRemote: boolean) {
    const { layout, encoding } = listing;
    const scaling = layout instanceof TensorError ? undefined : layout?.scaling;
    this.name = listing.name;
    this.shape = listing.shape.slice();
    this.byteLength = byteLengthOf(listing);
    this.encoding = scaling ? `${encoding}, ${describeScaling(scaling)}` : encoding;
    this.#listing = listing;
    this.#isRemote = isRemote;
  }

  get [LISTING](): Listing {
    return this.#listing;
  }

  get stored(): { dtype: string; shape: number[] } {
    const { stored, encoding, shape } = this.#listing;
    return { dtype: stored?.dtype ?? encoding, shape: [...(stored?.shape ?? shape)] };
  }

  readFloat32(options?: ReadFloat32Options): Promise<TensorResult<'float32'>> {
    const readArguments = () => {
      const { rows, indices, out, signal } = readOptions(options, ['rows', 'indices', 'out', 'signal']);
      const selection = readSelection(rows, indices, this.#listing.shape);
      const checked = readOutOption(out, countOf(selection.shape), this.#listing.values.memory);
      return { selection, out: checked, signal: readSignal(signal) };
    };
    return this.#call('readFloat32', readArguments, ({ selection, out }, job) => this.#readFloats(selection, out, job));
  }

  read(options?: ReadOptions): Promise<ReadResult> {
    const listing = this.#listing;
    const readArguments = () => {
      const { rows, indices, signal } = readOptions(options, ['rows', 'indices', 'signal']);
      return { selection: readSelection(rows, indices, listing.shape), signal: readSignal(signal) };
    };
    return this.#call('read', readArguments, ({ selection }, job) =>
      listing.layout
        ? unlessAborted(readCodes(listing, layoutOf(listing), selection, job) as Promise<ReadResult>, job.signal)
        : this.#readFloats(selection, undefined, job),
    );
  }

  readSparse(options?: ReadSparseOptions): Promise<SparseTensor<Tensor> | undefined> {
    const readArguments = () => ({ signal: readSignal(readOptions(options, ['signal']).signal) });
    return this.#call('readSparse', readArguments, (_, job) => unlessAborted(this.#readSparse(job), job.signal));
  }

  readBytes(options?: ReadBytesOptions): Promise<DataOf<'uint8'>> {
    const readArguments = () => {
      const { rows, signal } = readOptions(options, ['rows', 'signal']);
      return { range: readByteRange(rows, this.#listing), signal: readSignal(signal) };
    };
    return this.#call('readBytes', readArguments, ({ range: [start, end] }, job) =>
      unlessAborted(this.#listing.values.read(start, end - start, job) as Promise<DataOf<'uint8'>>, job.signal),
    );
  }

  #call<Given extends { signal: AbortSignal | undefined }, Result>(
    method: string,
    readArguments: () => Given,
    run: (given: Given, job: Job) => Promise<Result>,
  ): Promise<Result> {
    return asyncCall(`${method}: tensor ${quote(this.#listing.name)}`, readArguments, (given) =>
      blamingFile(() => run(given, startJob(given.signal))),
    );
  }

  async #readFloats(selection: Selection, out: Float32Array | undefined, job: Job): Promise<TensorResult<'float32'>> {
    return {
      data: (await readFloats(this.#listing, selection, out, job, this.#isRemote)) as DataOf<'float32'>,
      dtype: 'float32',
      shape: selection.shape,
    };
  }

  async #readSparse(job: Job): Promise<SparseTensor<Tensor> | undefined> {
    const listing = this.#listing;
    if (listing.indexBytes === undefined || !listing.layout) return undefined;
    const { storage, scaling, original } = layoutOf(listing);
    if (storage.kind !== 'sparse') return undefined;
    if (original) return original(job) as Promise<SparseTensor<Tensor>>;
    const rows = allRows(listing.shape);
    const { sparse } = await storage.read(rows, job);
    const fill = commonZeroPoint(scaling && (await readQuantization(scaling, rows, job)));
    return fill ? { ...sparse, fill } : sparse;
  }
}
