// The sparse format, walked one element at a time.
import fc from 'fast-check';
import { concat, flatten, reshape, slice, take, transpose } from 'tensorbits';
import { permutation } from './arbitraries.mjs';
import { bitsOf, countOf, fromPatterns, patternsOf, positionOf, range } from './tensors.mjs';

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

/** Any formats, blocks and traversal order, for a shape near the given one. */
export function layoutsNear(nearShape) {
  const rank = nearShape.length;
  return fc.array(fc.constantFrom(1, 1, 2, 3, 4), { minLength: rank, maxLength: rank }).chain((blockShape) => {
    const blocks = blockShape.filter((block) => block > 1).length;
    return fc.record({
      shape: fc.constant(nearShape.map((length, axis) => Math.ceil(length / blockShape[axis]) * blockShape[axis])),
      blockShape: fc.constant(blockShape),
      formats: fc.array(fc.constantFrom('dense', 'csr'), { minLength: rank + blocks, maxLength: rank + blocks }),
      traversalOrder: fc
        .tuple(permutation(rank), permutation(blocks))
        .map(([axes, inner]) => [...axes, ...inner.map((block) => rank + block)]),
    });
  });
}

/** A fill that the dtype holds, and its bit pattern. */
export function fillOf({ dtype }) {
  if (dtype === 'nf4') return [0, 7];
  if (dtype === 'float8e8m0') return [1, 127];
  return [0, bitsOf(dtype) === 64 ? 0n : 0];
}

/** One of the shape operations, with random arguments for a tensor of `shape`, which has elements. */
export function randomMove(shape, random) {
  const below = (limit) => Math.floor(random() * limit);
  const axis = below(shape.length);
  const ranges = shape.map((length) =>
    below(2) ? [0, length] : [below(length + 1), below(length + 1)].sort((a, b) => a - b),
  );
  const pickShape = [[], [1], [3], [2, 3], [shape[axis]], [shape[axis] + 2]][below(6)];
  const picks = {
    data: Int32Array.from(range(countOf(pickShape)), () => below(2 * shape[axis]) - shape[axis]),
    shape: pickShape,
  };
  const order = range(shape.length)
    .map((from) => [random(), from])
    .sort()
    .map(([, from]) => from);
  const moves = [
    (t) => slice(t, ranges),
    (t) => slice(t, ranges),
    (t) => take(t, picks, { axis }),
    (t) => take(t, picks, { axis }),
    (t) => transpose(t, order),
    (t) => reshape(t, [-1, shape[axis]]),
    (t) => flatten(t),
    (t) => concat([t, transpose(transpose(t)), t], { axis }),
  ];
  return moves[below(moves.length)];
}
