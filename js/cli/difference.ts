// How far one batch of numbers is from another.
import type { Numbers } from '../models/convert/numbers.js';

export interface Difference {
  readonly count: number;
  readonly largest: number;
  readonly rmsError: number;
  /** Of the first tensor, in which what is not finite counts as 0. */
  readonly rms: number;
}

/** Squares of float64 values can overflow or vanish, so those are summed in units of the largest. */
export function differenceOf(first: Numbers, second: Numbers): Difference {
  const count = first.length;
  let sums = sumsOf(first, second, 1, 1);
  let [errorUnit, unit] = [1, 1];
  if (first instanceof Float64Array || second instanceof Float64Array) {
    [errorUnit, unit] = [unitFor(sums.largest), unitFor(sums.largestValue)];
    sums = sumsOf(first, second, errorUnit, unit);
  }
  return {
    count,
    largest: sums.largest,
    rmsError: errorUnit * Math.sqrt(sums.squaredError / count),
    rms: unit * Math.sqrt(sums.squares / count),
  };
}

/** A power of two, which rounds nothing, and whose inverse is finite. */
const unitFor = (largest: number): number => 2 ** Math.max(-1022, Math.min(1022, Math.floor(Math.log2(largest))));

const isWhole = (value: number | bigint): boolean => typeof value === 'bigint' || Number.isInteger(value);

/** NaN equals NaN and an infinity itself, and each is infinitely far from anything else. */
function distanceOf(a: number | bigint, b: number | bigint): number {
  if ((typeof a === 'bigint' || typeof b === 'bigint') && isWhole(a) && isWhole(b))
    return Math.abs(Number(BigInt(a) - BigInt(b)));
  const distance = Math.abs(Number(a) - Number(b));
  if (!Number.isNaN(distance)) return distance;
  return Object.is(a, b) ? 0 : Number.POSITIVE_INFINITY;
}

function sumsOf(first: Numbers, second: Numbers, errorUnit: number, unit: number) {
  const [errorFactor, factor] = [1 / errorUnit, 1 / unit];
  let [largest, largestValue, squaredError, squares] = [0, 0, 0, 0];
  for (let i = 0; i < first.length; i++) {
    const a = first[i] as number | bigint;
    const error = distanceOf(a, second[i] as number | bigint);
    const size = Number.isFinite(Number(a)) ? Math.abs(Number(a)) : 0;
    if (size > largestValue) largestValue = size;
    if (error > largest) largest = error;
    squares += size * factor * (size * factor);
    squaredError += error * errorFactor * (error * errorFactor);
  }
  return { largest, largestValue, squaredError, squares };
}
