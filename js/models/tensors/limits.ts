import { refuse } from '../../core/refuse.js';
import { quote, refuseFile } from '../io/errors.js';
import { checkLimit } from '../io/limits.js';

export const MAX_TENSORS = 2 ** 20;
export const MAX_RANK = 32;
const MAX_ELEMENTS = 2 ** 40;
const MAX_POSITIONS = 2 ** 63;

/** A sparse tensor's dense size is only a claim, so it is believed in proportion to the bytes behind it. */
const SPARSE_FREE_ELEMENTS = 2 ** 24;
const SPARSE_ELEMENTS_PER_BYTE = 2 ** 12;

/** A listed tensor takes most of a kilobyte of heap, so beyond what a small heap holds, the file must be in proportion. */
export function mostTensors(fileSize: number): number {
  return Math.min(MAX_TENSORS, 2 ** 17 + Math.floor(fileSize / 2 ** 8));
}

/** The limit on elements is on what is made dense. A sparse tensor's positions only have to fit 63 bits. */
export function checkShape(name: string, shape: readonly unknown[], isSparse = false): number[] {
  if (shape.length > MAX_RANK) checkLimit(shape.length, MAX_RANK, `the rank of ${quote(name)}`);
  if (!shape.every((size) => Number.isInteger(size) && (size as number) >= 0))
    refuseFile(`the shape of ${quote(name)} has a size that is negative or not a whole number`);
  const sizes = shape as number[];
  const limit = isSparse ? MAX_POSITIONS : MAX_ELEMENTS;
  const bound = sizes.reduce((product, size) => product * Math.max(size, 1), 1);
  if (bound > limit)
    refuse('LIMIT', `${quote(name)} has the shape [${sizes.join(', ')}]; the limit is ${BigInt(limit)} elements`);
  if (isSparse) checkAxes(quote(name), sizes);
  return sizes;
}

/** A longer axis may have been rounded on its way from a file, so none is read or written. */
export function checkAxes(subject: string, shape: readonly number[]): void {
  if (!shape.every(Number.isSafeInteger))
    refuse('LIMIT', `${subject} has the shape [${shape.join(', ')}]; in a file, the limit for an axis is 2^53 - 1`);
}

export function checkExpansion(elements: number, storedBytes: number): void {
  const limit = SPARSE_FREE_ELEMENTS + SPARSE_ELEMENTS_PER_BYTE * storedBytes;
  checkLimit(elements, limit, `the number of elements to make from ${storedBytes} sparse bytes`);
}
