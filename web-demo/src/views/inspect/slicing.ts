import { countOf } from '../../numeric.js';

const SLICE_ELEMENTS = 2 ** 22;

/** How many rows of the first axis are read at a time; undefined where the tensor is read whole. */
export function rowsPerSlice(shape: readonly number[]): number | undefined {
  if (countOf(shape) <= SLICE_ELEMENTS || shape[0] === 1) return undefined;
  const rows = Math.max(1, Math.floor(SLICE_ELEMENTS / countOf(shape.slice(1))));
  // A power of two, so that sparse blocks divide it.
  return 2 ** Math.floor(Math.log2(rows));
}

export function sliceFrom(firstRow: number, shape: readonly number[]): [number, number] | undefined {
  const rows = rowsPerSlice(shape);
  return rows === undefined ? undefined : [firstRow, Math.min(firstRow + rows, shape[0] ?? 0)];
}

/** The first axis longer than 1 runs down the matrix, and the rest run across. A vector is one row. */
export function matrixShapeOf(shape: readonly number[]): [number, number] {
  const [first = 1, ...rest] = shape.filter((size) => size !== 1);
  return rest.length === 0 ? [1, first] : [first, countOf(rest)];
}
