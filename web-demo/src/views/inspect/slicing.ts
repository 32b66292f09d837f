import { countOf } from '../../numeric.js';

const SLICE_ELEMENTS = 2 ** 22;

type Range = [begin: number, end: number];

/** A tensor that is too large to show whole, as rows: a row is a position on all axes up to `axis`. */
export interface Paging {
  axis: number;
  rowCount: number;
  rowsPerSlice: number;
}

/** The part of a tensor that is shown. */
export interface Cut {
  shape: number[];
  /** The flat index, in the whole tensor, of its first element. */
  start: number;
  /** In the rows of `Paging`. Absent for a whole tensor. */
  shownRows?: Range;
  /** The rows of the first axis to read. */
  rows?: Range;
  /** The elements to keep of them, where one such row is more than a slice. */
  elements?: Range;
}

export function pagingOf(shape: readonly number[]): Paging | undefined {
  if (countOf(shape) <= SLICE_ELEMENTS) return undefined;
  const rowLength = (axis: number): number => countOf(shape.slice(axis + 1));
  const axis = shape.findIndex((_, each) => rowLength(each) <= SLICE_ELEMENTS);
  // A power of two, so that sparse blocks divide it.
  const rowsPerSlice = 2 ** Math.floor(Math.log2(SLICE_ELEMENTS / rowLength(axis)));
  return { axis, rowCount: countOf(shape.slice(0, axis + 1)), rowsPerSlice };
}

/** A row that the tensor does not have, as an address may name, stands for the first. */
export function cutFrom(row: number, shape: readonly number[]): Cut {
  const paging = pagingOf(shape);
  if (!paging) return { shape: [...shape], start: 0 };
  const { axis, rowCount, rowsPerSlice } = paging;
  const firstRow = Number.isInteger(row) && row >= 0 && row < rowCount ? row : 0;
  const rowShape = shape.slice(axis + 1);
  const rowLength = countOf(rowShape);
  // A slice stays within one row of the first axis, which is the least that a model reads.
  const rowsPerRead = axis === 0 ? rowCount : countOf(shape.slice(1, axis + 1));
  const [outer, inner] = [Math.floor(firstRow / rowsPerRead), firstRow % rowsPerRead];
  const height = Math.min(rowsPerSlice, rowsPerRead - inner);
  const shownRows: Range = [firstRow, firstRow + height];
  const cut = { shape: [height, ...rowShape], start: firstRow * rowLength, shownRows };
  if (axis === 0) return { ...cut, rows: shownRows };
  return { ...cut, rows: [outer, outer + 1], elements: [inner * rowLength, (inner + height) * rowLength] };
}
