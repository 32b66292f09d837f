// The sparse format, walked one element at a time.
import { countOf, fromPatterns, patternsOf, positionOf } from './tensors.mjs';

/** Expands a sparse tensor that leaves nothing to its defaults. Absent elements get the pattern `absent`. */
export function referenceDensify({ values, levels, traversalOrder, blockMap, shape }, absent) {
  const stored = patternsOf(values);
  const dense = Array(countOf(shape)).fill(absent);
  const at = [];
  const place = (position) => {
    const coordinates = at.slice(0, shape.length);
    blockMap.forEach((axis, block) => {
      const dimension = shape.length + block;
      coordinates[axis] = coordinates[axis] * levels[traversalOrder.indexOf(dimension)].size + at[dimension];
    });
    dense[positionOf(coordinates, shape)] = stored[position];
  };
  const walk = (depth, parent) => {
    if (depth === levels.length) return place(parent);
    const { format, size, segments, indices } = levels[depth];
    const [begin, end] = format === 'csr' ? segments.slice(parent, parent + 2) : [parent * size, (parent + 1) * size];
    for (let position = begin; position < end; position++) {
      at[traversalOrder[depth]] = format === 'csr' ? indices[position] : position - begin;
      walk(depth + 1, position);
    }
  };
  walk(0, 0);
  return fromPatterns(dense, values, shape);
}
