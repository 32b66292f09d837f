import type { OpenedModel, TensorEntry } from '../../model/types.js';
import { coordinatesOf } from '../../numeric.js';
import { formatFloat32 } from '../../text/format.js';
import type { Picture, SliceAddress } from './types.js';

/** The numbers on screen, and where they came from. */
export interface Slice {
  model: OpenedModel;
  entry: TensorEntry;
  address: SliceAddress;
  picture: Picture;
}

/** An element's coordinates in the whole tensor. */
export function cellName({ entry, address }: Slice, index: number): string {
  return `[${coordinatesOf(address.cut.start + index, entry.shape).join(', ')}]`;
}

/** A value of the picture, with every digit that tells it from its neighbours. */
export function exactText({ data }: Picture, value: number | bigint): string {
  return data instanceof Float32Array ? formatFloat32(Number(value)) : String(value);
}
