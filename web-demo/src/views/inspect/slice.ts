import { coordinatesOf } from '../../numeric.js';
import type { Picture, SliceAddress, TensorEntry } from './types.js';

/** The numbers on screen, and where they came from. */
export interface Slice {
  fileName: string;
  entry: TensorEntry;
  address: SliceAddress;
  picture: Picture;
}

/** An element's coordinates in the whole tensor. */
export function cellName({ entry, address }: Slice, index: number): string {
  const firstRow = address.rows?.[0] ?? 0;
  const coordinates = coordinatesOf(index, entry.shape).map((coordinate, axis) => coordinate + (axis ? 0 : firstRow));
  return `[${coordinates.join(', ')}]`;
}
