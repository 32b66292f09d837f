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
