// A file has the grid of scales but not the size of a block, and last blocks may be short.

import { cast, type Tensor } from '../../api.js';
import { refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { once } from '../io/once.js';
import { matches } from '../tensors/arithmetic.js';
import { readRows } from '../tensors/stored-array.js';
import { expectEntry, isSize } from './companions.js';
import { refuseWithoutConfig } from './config.js';
import type { Entry } from './entries.js';

const TILE = [128, 128];

export const isPowerOfTwo = (size: number): boolean => size >= 1 && 2 ** Math.round(Math.log2(size)) === size;

/** The one among `blocks` that makes `grid` of `shape`. Each gives the sizes of the last axes. */
export function fittingBlock(shape: number[], grid: number[], blocks: unknown[]): number[] | undefined {
  const fitting = blocks
    .filter((block): block is number[] => Array.isArray(block) && block.every(isSize))
    .map((block) => shape.map((_, axis) => block.at(axis - shape.length) ?? 1))
    .filter((block) => shape.map((size, axis) => Math.ceil(size / (block[axis] as number))).join() === grid.join());
  const [first] = fitting;
  if (fitting.some((block) => block.some((size, axis) => grid[axis] !== 1 && size !== first?.[axis])))
    refuseFile('the config has several block sizes that fit its scales');
  return first;
}

/** Takes only sizes that leave no doubt. */
export function inferBlock(shape: number[], grid: number[]): number[] | undefined {
  if (grid.length !== shape.length) return undefined;
  const even = shape.map((size, axis) => size / (grid[axis] as number));
  const isPlain = even.every((size, axis) => grid[axis] === 1 || isPowerOfTwo(size));
  return fittingBlock(shape, grid, [TILE]) ?? (isPlain ? even : undefined);
}

/** The length of the groups in a row: one of `stated` that fits, or else an even share that `isCertain` accepts. */
export function groupSizeOf(
  width: number,
  groups: number,
  stated: unknown[],
  isCertain: (share: number) => boolean = isSize,
): number {
  if (groups === 1) return Math.max(width, 1);
  const blocks = stated.map((size) => [size]);
  return (
    fittingBlock([width], [groups], blocks)?.[0] ??
    (isCertain(width / groups) ? width / groups : refuseWithoutConfig(`how ${width} inputs make ${groups} groups`))
  );
}

export type Grouping = { blockSize: number } | { groupIndex: Tensor<'int32'> };

/** Reads the group of each input. Where they are in order, it gives their length, which is faster to apply. */
export function groupingBy(index: Entry, width: number): (job?: Job) => Promise<Grouping> {
  const array = expectEntry(index, 'int', [width]);
  const read = once(async (): Promise<Grouping> => {
    const groupIndex = cast(await readRows(array), 'int32');
    const blockSize = Math.max(groupIndex.data.lastIndexOf(0) + 1, 1);
    const inOrder = [...new Array(Math.ceil(width / blockSize)).keys()];
    return matches(groupIndex, inOrder, blockSize) ? { blockSize } : { groupIndex };
  });
  // The index becomes part of a result, which its caller may change.
  return async (job) => structuredClone(await read(job));
}
