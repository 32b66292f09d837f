import type { Recipe } from '../recipe.js';
import type { Picture } from '../types.js';

/** Zeroes the blocks with the smallest peaks. Blocks that are zero already do not count towards the share. */
export function prune(
  { data, matrixShape: [rows, columns] }: Picture,
  { pruning, blockShape: [height, width] }: Recipe,
): { data: Float32Array; threshold?: number } {
  if (pruning === 0) return { data };
  const blocksPerRow = Math.ceil(columns / width);
  const blockOf = (index: number): number =>
    Math.floor(index / (columns * height)) * blocksPerRow + Math.floor((index % columns) / width);
  const peaks = new Float32Array(Math.ceil(rows / height) * blocksPerRow);
  for (let i = 0; i < data.length; i++) {
    const block = blockOf(i);
    const magnitude = Math.abs(data[i] as number);
    if (magnitude > (peaks[block] as number)) peaks[block] = magnitude;
  }
  const ascending = peaks.toSorted();
  const zeroBlocks = ascending.lastIndexOf(0) + 1;
  const threshold = ascending[zeroBlocks + Math.floor((peaks.length - zeroBlocks) * pruning) - 1] ?? 0;
  const pruned = new Float32Array(data.length);
  for (let i = 0; i < data.length; i++) if ((peaks[blockOf(i)] as number) > threshold) pruned[i] = data[i] as number;
  return { data: pruned, threshold };
}
