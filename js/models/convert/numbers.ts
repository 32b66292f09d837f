// A model tensor's numbers, a few at a time, in a type that rounds none of them.
import { cast, concat, type DataOf, dequantize, slice, type Tensor } from '../../api.js';
import { bytesIn } from '../formats/item.js';
import { allocate } from '../io/errors.js';
import { isUnscaled, type Listing, storedArrayOf, storedOf } from '../tensors/listing.js';
import { elementPieces, floatPieces } from '../tensors/pieces.js';
import { countOf } from '../tensors/stored-array.js';

export type ExactDType = 'float32' | 'float64' | 'int64' | 'uint64';
export type Numbers = DataOf<ExactDType> | Float32Array | Float64Array;

const ARRAYS = { float32: Float32Array, float64: Float64Array, int64: BigInt64Array, uint64: BigUint64Array };
const FLOAT32_DIGITS = 24;
const FLOAT64_DIGITS = 53;

const dtypeOf = (listing: Listing): string => storedArrayOf(listing)?.dtype ?? storedOf(listing).dtype;

/** Present for integers and booleans that stand for themselves. */
export function integersOf(listing: Listing): { isSigned: boolean; bits: number } | undefined {
  const [name, bits = 1] = /^(?:u?int|[ui])(\d+)|^bool/.exec(dtypeOf(listing)) ?? [];
  return name && isUnscaled(listing) ? { isSigned: name.startsWith('i'), bits: Number(bits) } : undefined;
}

export function exactDTypeOf(listing: Listing): ExactDType {
  const integers = integersOf(listing);
  if (integers && integers.bits > FLOAT64_DIGITS) return integers.isSigned ? 'int64' : 'uint64';
  if (integers) return integers.bits > FLOAT32_DIGITS ? 'float64' : 'float32';
  return listing.scalesInFloat64 || (isUnscaled(listing) && dtypeOf(listing) === 'float64') ? 'float64' : 'float32';
}

/** Each piece lasts until the next is asked for. `spare` is memory that they may be in. */
export async function* numbersOf(
  listing: Listing,
  signal: AbortSignal | undefined,
  spare?: Float32Array,
): AsyncGenerator<Numbers> {
  const dtype = exactDTypeOf(listing);
  if (dtype === 'float32') return yield* floatPieces(listing, signal, false, spare);
  for await (const elements of elementPieces(listing, signal))
    yield ('scale' in elements ? dequantize(elements, { dtype: 'float64' }) : cast(elements, dtype)).data;
}

export const BATCH_LENGTH = 2 ** 18;

/** The lengths that cut `count` into steps, the last of which may be short. */
export function* stepsOf(count: number, step: number): Generator<number> {
  for (let at = 0; at < count; at += step) yield Math.min(step, count - at);
}

/** The numbers in batches of given lengths, whatever the layout. Each lasts until the next is asked for. */
export async function* batchesOf(
  listing: Listing,
  signal: AbortSignal | undefined,
  lengths: Iterable<number> = stepsOf(countOf(listing.shape), BATCH_LENGTH),
  spare?: Float32Array,
): AsyncGenerator<Numbers> {
  const pieces = numbersOf(listing, signal, spare);
  let rest: Numbers = new Float32Array();
  let joint: Numbers = rest;
  async function take(most: number): Promise<Numbers> {
    if (rest.length === 0) rest = (await pieces.next()).value;
    const taken = rest.subarray(0, most);
    rest = rest.subarray(taken.length);
    return taken;
  }
  for (const length of lengths) {
    let taken = await take(length);
    if (taken.length < length) {
      if (joint.length < length) joint = allocate<Numbers>(ARRAYS[exactDTypeOf(listing)], length);
      joint.set(taken as never);
      for (let filled = taken.length; filled < length; filled += taken.length) {
        taken = await take(length - filled);
        joint.set(taken as never, filled);
      }
      taken = joint.subarray(0, length);
    }
    yield taken;
  }
}

/** The bytes of tensors that follow one another. Packed ones may end inside a byte. */
export async function* joinedBytes(tensors: AsyncIterable<Tensor>): AsyncGenerator<Uint8Array> {
  let rest: Tensor | undefined;
  for await (const { data, dtype, shape, bitOrder } of tensors) {
    const next: Tensor = { data, dtype, shape: [countOf(shape)], ...(bitOrder && { bitOrder }) };
    const joined = rest ? (concat([rest, next]) as Tensor) : next;
    const count = countOf(joined.shape);
    const whole = bitOrder ? count - (count % 8) : count;
    rest = whole < count ? (slice(joined, [[whole, count]]) as Tensor) : undefined;
    yield bytesIn(rest ? (slice(joined, [[0, whole]]) as Tensor) : joined);
  }
  if (rest) yield bytesIn(rest);
}
