export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function countOf(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

/** 0, 1, …, length - 1. */
export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}

/** The row-major coordinates of a flat index. */
export function coordinatesOf(index: number, shape: readonly number[]): number[] {
  return shape.map((size, axis) => Math.floor(index / countOf(shape.slice(axis + 1))) % size);
}

/** The first axis longer than 1 runs down the matrix, and the rest run across. A vector is one row. */
export function matrixShapeOf(shape: readonly number[]): [number, number] {
  const [first = 1, ...rest] = shape.filter((size) => size !== 1);
  return rest.length === 0 ? [1, first] : [first, countOf(rest)];
}
