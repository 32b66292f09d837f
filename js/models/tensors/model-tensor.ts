import {
  cast,
  type DataOf,
  dequantize,
  pack,
  type Quantized,
  type SparseTensor,
  type Tensor,
  type TensorResult,
} from '../../api.js';
import { readOptions } from '../../core/options.js';
import { publicCall } from '../../core/refuse.js';
import { readSignal, unlessAborted } from '../io/abort.js';
import { asyncCall, blamingFile, quote } from '../io/errors.js';
import { type Job, startJob } from '../io/job.js';
import { checkWholeBlocks } from './blocks.js';
import { type Codes, readCodes, readStored } from './codes.js';
import { readFloats } from './floats.js';
import { byteLengthOf, type ElementForm, elementsOf, type Listing, needsOf, storedOf, withNumbers } from './listing.js';
import { floatPieces } from './pieces.js';
import { readByteRange, readOutOption, readSelection } from './read-options.js';
import { allRows, type Selection } from './rows.js';
import { describeScaling } from './scaling.js';
import { countOf } from './stored-array.js';
import type {
  ModelTensor,
  ReadBytesOptions,
  ReadFloat32Options,
  ReadOptions,
  ReadResult,
  ReadSparseOptions,
  StoredResult,
} from './types.js';

// Each entry of the package has its own copy of this class, and a tensor of one may be given to another.
const LISTING = Symbol.for('tensorbits listing 2');

/** What lies behind a tensor of an opened model. Any other value gives undefined. */
export function listingOf(tensor: unknown): Listing | undefined {
  return (tensor as { [LISTING]?: Listing } | null | undefined)?.[LISTING];
}

/** float16 holds every FNUZ value, and is what `read` promises for them. */
function withoutFnuz<Given extends Tensor>(codes: Given): Given {
  const { data, dtype, shape } = codes;
  return dtype.endsWith('fnuz') ? { ...codes, ...cast({ data, dtype, shape }, 'float16') } : codes;
}

/** A tensor that this library wrote comes back as it was given, if all of it is asked for. */
function originalOf(listing: Listing, { rows }: Selection, job: Job): Promise<Codes> | undefined {
  return 'original' in listing && rows && rows[1] - rows[0] === allRows(listing.shape)[1]
    ? listing.original?.(job)
    : undefined;
}

export class ListedTensor implements ModelTensor {
  readonly name: string;
  readonly shape: number[];
  readonly byteLength: number;
  readonly encoding: string;
  readonly #listing: Listing;
  readonly #isRemote: boolean;

  constructor(listing: Listing, isRemote: boolean) {
    const { encoding } = listing;
    const scaling = elementsOf(listing)?.scaling;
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

  get parameterByteLength(): number {
    return needsOf(this.#listing).reduce((sum, { size }) => sum + size, 0);
  }

  get stored(): { dtype: string; shape: number[] } {
    const { dtype, shape } = storedOf(this.#listing);
    return { dtype, shape: [...shape] };
  }

  readFloat32(options?: ReadFloat32Options): Promise<TensorResult<'float32'>> {
    const readArguments = () => {
      const { rows, indices, out, signal } = readOptions(options, ['rows', 'indices', 'out', 'signal']);
      const selection = readSelection(rows, indices, this.#listing.shape);
      const checked = readOutOption(out, countOf(selection.shape), this.#listing);
      return { selection, out: checked, signal: readSignal(signal) };
    };
    return this.#call('readFloat32', readArguments, ({ selection, out }, job) => this.#readFloats(selection, out, job));
  }

  read(options?: ReadOptions): Promise<ReadResult> {
    return this.#call(
      'read',
      () => this.#readSelection(options),
      ({ selection }, job) => unlessAborted(this.#read(selection, job) as Promise<ReadResult>, job.signal),
    );
  }

  readStored(options?: ReadOptions): Promise<StoredResult> {
    const readArguments = () => {
      const given = this.#readSelection(options);
      if (this.#listing.form === 'blocks') checkWholeBlocks(this.#listing, given.selection);
      return given;
    };
    return this.#call('readStored', readArguments, ({ selection }, job) =>
      unlessAborted(this.#readStored(selection, job) as Promise<StoredResult>, job.signal),
    );
  }

  pieces(options?: ReadSparseOptions): AsyncIterableIterator<DataOf<'float32'>> {
    return publicCall('pieces', () => {
      const signal = readSignal(readOptions(options, ['signal']).signal);
      return floatPieces(this.#listing, signal, this.#isRemote) as AsyncGenerator<DataOf<'float32'>>;
    });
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

  #readSelection(options: ReadOptions | undefined): { selection: Selection; signal: AbortSignal | undefined } {
    const { rows, indices, signal } = readOptions(options, ['rows', 'indices', 'signal']);
    return { selection: readSelection(rows, indices, this.#listing.shape), signal: readSignal(signal) };
  }

  async #read(selection: Selection, job: Job): Promise<Codes> {
    const form = elementsOf(this.#listing);
    if (!form) return this.#readFloats(selection, undefined, job);
    const listing = { ...this.#listing, ...form } as Listing<ElementForm>;
    const original = originalOf(listing, selection, job);
    if (original) return original;
    const codes = await readCodes(listing, selection, job);
    return 'groupIndex' in codes ? dequantize(codes as Quantized) : withoutFnuz(codes);
  }

  async #readStored(selection: Selection, job: Job): Promise<unknown> {
    const listing = withNumbers(this.#listing);
    const stored = await (originalOf(listing, selection, job) ?? readStored(listing, selection, job));
    if (!('packedAs' in listing)) return stored;
    const { data, shape } = stored as Codes;
    return { ...stored, ...pack({ data, shape }, listing.packedAs) };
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
    const form = elementsOf(listing) ?? (listing.indexBytes === undefined ? undefined : withNumbers(listing));
    if (form?.form !== 'sparse') return undefined;
    const all = readSelection(undefined, undefined, listing.shape);
    return readStored({ ...listing, ...form }, all, job) as Promise<SparseTensor<Tensor>>;
  }
}
