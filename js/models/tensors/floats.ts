// Reads a tensor's real numbers in bands, so that the stored values are never all in memory beside the result.
import { cast, densify, dequantize } from '../../api.js';
import { unlessAborted } from '../io/abort.js';
import { allocate } from '../io/errors.js';
import { type Job, withScratch } from '../io/job.js';
import { mapConcurrently } from '../io/lanes.js';
import { readInto } from '../io/region.js';
import { decodeBlocks } from './blocks.js';
import { type Codes, checkReadable, isScaled, MOST_BANDS_AT_ONCE, readBand, readStored, type Sparse } from './codes.js';
import { checkExpansion } from './limits.js';
import {
  type BlocksForm,
  byteLengthOf,
  type ElementForm,
  type Listing,
  type RowReader,
  storedArrayOf,
  withNumbers,
} from './listing.js';
import { type Band, bandsOf, type Run, type Selection } from './rows.js';
import { hasOneGroup, readQuantization, rowsPerGroup } from './scaling.js';
import { countOf, readRows, type StoredArray } from './stored-array.js';

const LONGEST_CHUNK = 2 ** 20;
const SHORTEST_CHUNK = 2 ** 17;
/** The stored bytes that are read ahead. A disk needs only enough to keep the kernel busy. */
const REMOTE_WINDOW_BYTES = 20 * 2 ** 20;
const LOCAL_CHUNKS_AHEAD = 3;
/** Each band of a transposed tensor is thousands of reads. */
const MOST_STRIDED_BANDS = 8;

interface Decoder extends Pick<RowReader, 'chunkRows' | 'nearRows'> {
  decode: NonNullable<RowReader['decode']>;
  /** Whether its rows are the elements of the flattened tensor. */
  readonly isFlat?: boolean;
}

/** A power of two, so whole blocks of any type. Small results get small chunks, which keeps the scratch in proportion. */
function chunkFor({ form }: Listing, count: number): number {
  // A sparse chunk is in memory several times over before it is numbers. A chunk of blocks is only its few bytes.
  if (form === 'sparse') return SHORTEST_CHUNK;
  const longest = form === 'blocks' ? 4 * LONGEST_CHUNK : LONGEST_CHUNK;
  return Math.max(SHORTEST_CHUNK, Math.min(longest, 2 ** Math.floor(Math.log2(count / 8))));
}

export function makeFloats(stored: Codes | Sparse, out?: Float32Array): Float32Array {
  if (!('levels' in stored))
    return ('scale' in stored ? dequantize(stored, { out }) : cast(stored, 'float32', { out })).data;
  if (isScaled(stored)) return densify(dequantize(stored) as Sparse, { out }).data as Float32Array;
  // A fill is rounded to the dtype of the values first.
  if (stored.fill || Number.isNaN(stored.fill)) return cast(densify(stored), 'float32', { out }).data;
  const { values } = stored;
  const floats = values.dtype === 'float32' ? values : cast(values, 'float32');
  return densify({ ...stored, values: floats, fill: Number(stored.fill ?? 0) }, { out }).data as Float32Array;
}

function decoderOf(listing: Listing<ElementForm | BlocksForm>, chunk: number): Decoder {
  if (listing.form === 'blocks')
    return { isFlat: true, decode: (run, out, job) => decodeBlocks(listing, run, out, job) };
  const { scaling } = listing;
  const array = storedArrayOf(listing);
  if (array && array.rowBytes === undefined && (!scaling || hasOneGroup(scaling))) {
    const flat = { ...array, shape: [countOf(array.shape)] };
    let quantization: ReturnType<typeof readQuantization> | undefined;
    return {
      isFlat: true,
      async decode(elements, out, job) {
        quantization ??= scaling && readQuantization(scaling, [0, 1], job.lasting);
        const [codes, parameters] = await Promise.all([readRows(flat, elements, job), quantization]);
        makeFloats({ ...codes, ...parameters }, out);
      },
    };
  }
  const groupHeight = (scaling && rowsPerGroup(scaling)) ?? 1;
  return {
    chunkRows: Math.ceil(chunk / countOf(listing.shape.slice(1)) / groupHeight) * groupHeight,
    decode: async (rows, out, job) => void makeFloats((await readBand(listing, rows, job)) as Codes | Sparse, out),
    ...(!array && listing.form !== 'sparse' && (listing.storage as RowReader)),
  };
}

/** The stored bytes, where they are the result. */
function float32Array(listing: Listing): StoredArray | undefined {
  const array = listing.form === 'plain' ? storedArrayOf(listing) : undefined;
  return array?.dtype === 'float32' && array.byteOrder !== 'big' && array.rowBytes === undefined && !array.firstBit
    ? array
    : undefined;
}

async function readStraight(
  { bytes, shape }: StoredArray,
  runs: readonly Run[],
  out: Float32Array,
  job: Job,
): Promise<void> {
  const rowBytes = 4 * countOf(shape.slice(1));
  await mapConcurrently(runs, MOST_BANDS_AT_ONCE, async ({ rows: [begin, end], at }) => {
    const target = new Uint8Array(out.buffer, out.byteOffset + at * rowBytes, (end - begin) * rowBytes);
    await readInto(bytes, begin * rowBytes, target, job);
  });
}

async function decodeBand(
  decoder: Decoder,
  { rows, runs }: Band,
  width: number,
  out: Float32Array,
  job: Job,
): Promise<void> {
  const length = (rows[1] - rows[0]) * width;
  const start = (runs[0] as Run).at * width;
  if (runs.length === 1) return decoder.decode(rows, out.subarray(start, start + length), job);
  const { buffer, byteOffset } = job.allocate(4 * length);
  const joined = new Float32Array(buffer, byteOffset, length);
  await decoder.decode(rows, joined, job);
  for (const {
    rows: [begin, end],
    at,
  } of runs)
    out.set(joined.subarray((begin - rows[0]) * width, (end - rows[0]) * width), at * width);
}

async function decodeRuns(
  listing: Listing,
  decoder: Decoder,
  given: readonly Run[],
  chunk: number,
  out: Float32Array,
  job: Job,
  isRemote: boolean,
): Promise<void> {
  const perRow = countOf(listing.shape.slice(1));
  const step = decoder.isFlat ? perRow : 1;
  const width = perRow / step;
  const runs = given.map(({ rows: [begin, end], at }): Run => ({ rows: [begin * step, end * step], at: at * step }));
  const height = Math.ceil(chunk / width);
  const { chunkRows = height, nearRows } = decoder;
  const bands = bandsOf(runs, chunkRows, height, nearRows);

  const elementBytes = byteLengthOf(listing) / countOf(listing.shape);
  const scratchOf = ({ rows, runs }: Band): number =>
    (rows[1] - rows[0]) * width * (elementBytes + (runs.length > 1 ? 4 : 0));
  const largest = bands.reduce((most, band) => Math.max(most, scratchOf(band)), 1);
  const window = isRemote ? REMOTE_WINDOW_BYTES : LOCAL_CHUNKS_AHEAD * chunk * elementBytes;
  const lanes = Math.min(Math.round(window / largest), nearRows ? MOST_STRIDED_BANDS : MOST_BANDS_AT_ONCE);
  await mapConcurrently(bands, Math.max(1, lanes), (band) =>
    withScratch(job, (scratch) => decodeBand(decoder, band, width, out, scratch)),
  );
}

export async function readFloats(
  listed: Listing,
  selection: Selection,
  given: Float32Array | undefined,
  job: Job,
  isRemote: boolean,
): Promise<Float32Array> {
  const listing = withNumbers(listed);
  const { shape, runs } = selection;
  const count = countOf(shape);
  if (listing.form === 'sparse') checkExpansion(count, byteLengthOf(listing));
  await unlessAborted(checkReadable(listing, job), job.signal);
  const out = given ?? allocate<Float32Array>(Float32Array, count);
  if (count === 0) return out;

  async function decode(): Promise<void> {
    if (listing.form === 'sparse' && listing.storage.isWhole) {
      const sparse = (await readStored(listing, selection, job)) as Sparse;
      job.signal?.throwIfAborted();
      return void makeFloats(sparse, out);
    }
    const chunk = chunkFor(listing, count);
    await decodeRuns(listing, decoderOf(listing, chunk), runs, chunk, out, job, isRemote);
  }
  const array = float32Array(listing);
  // A disk that writes to `out` cannot be stopped, so it is waited for.
  await (array ? readStraight(array, runs, out, job) : unlessAborted(decode(), job.signal));
  return out;
}
