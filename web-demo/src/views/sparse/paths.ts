import type { CompleteSparseTensor } from 'tensorbits';
import { range } from '../../numeric.js';

/** A coordinate for each level, in traversal order. A shorter path stands for all the cells beneath it. */
export type Path = readonly number[];

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.every((coordinate, level) => path[level] === coordinate);
}

export function pathOfCell(cell: readonly number[], blockShape: readonly number[], sparse: CompleteSparseTensor): Path {
  const outer = cell.map((coordinate, axis) => Math.floor(coordinate / (blockShape[axis] ?? 1)));
  const inner = sparse.blockMap.map((axis) => (cell[axis] ?? 0) % (blockShape[axis] ?? 1));
  const coordinates = [...outer, ...inner];
  return sparse.traversalOrder.map((dimension) => coordinates[dimension] ?? 0);
}

/** The root's path, then those of each level's entries. The last level's entries are the stored values. */
export function pathsByDepth({ levels }: CompleteSparseTensor): Path[][] {
  let parents: Path[] = [[]];
  const depths = [parents];
  for (const level of levels) {
    parents = parents.flatMap((parent, position) => {
      const children =
        level.format === 'dense'
          ? range(level.size)
          : [...level.indices].slice(Number(level.segments[position]), Number(level.segments[position + 1]));
      return children.map((child) => [...parent, Number(child)]);
    });
    depths.push(parents);
  }
  return depths;
}
