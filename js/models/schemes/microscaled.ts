// Small floats in short blocks along a row, with a scale of one byte for each: MXFP4, MXFP8 and NVFP4.

import { cast, type DType, dequantize, type Tensor } from '../../api.js';
import type { Job } from '../io/job.js';
import { denseForm } from '../tensors/listing.js';
import type { Rows } from '../tensors/rows.js';
import { countOf, readRows } from '../tensors/stored-array.js';
import { arrayOf, refuseEntry, viewOf, widthOf, withWidth } from './companions.js';
import type { Entry } from './entries.js';
import { readingBy, type Weight } from './scheme.js';

export interface Microscaling {
  readonly name: string;
  readonly dtype: DType;
  readonly scaleDtype: DType;
  readonly blockSize: number;
  readonly blockBytes: number;
}

export const MXFP4: Microscaling = {
  name: 'MXFP4',
  dtype: 'float4e2m1',
  scaleDtype: 'float8e8m0',
  blockSize: 32,
  blockBytes: 16,
};
export const MXFP8: Microscaling = { ...MXFP4, name: 'MXFP8', dtype: 'float8e4m3fn', blockBytes: 32 };
export const NVFP4: Microscaling = {
  ...MXFP4,
  name: 'NVFP4',
  scaleDtype: 'float8e4m3fn',
  blockSize: 16,
  blockBytes: 8,
};
/** ModelOpt has blocks of 32 where the activations are float8. `bytes` and `blocks` count along the inputs. */
export const nvfp4Of = (bytes: number, blocks: number | undefined): Microscaling =>
  bytes / 16 === blocks ? { ...NVFP4, blockSize: 32, blockBytes: 16 } : NVFP4;

/** Whether each row of `codes` is whole blocks, and `scales` has a scale for each, as plain bytes or in its own type. */
export function isMicroscaled(codes: Entry, scales: Entry, { scaleDtype, blockBytes }: Microscaling): boolean {
  const blocks = (widthOf(codes) * (codes.type.bits as number)) / 8 / blockBytes;
  return (
    codes.shape.length > 1 &&
    ['uint8', scaleDtype].includes(scales.type.name) &&
    withWidth(codes.shape, blocks).join() === scales.shape.join()
  );
}

export function microscaledWeight(codes: Entry, scales: Entry, format: Microscaling): Weight {
  const { name, dtype, scaleDtype, blockSize } = format;
  const shape = withWidth(scales.shape, widthOf(scales) * blockSize);
  const scaling = { scale: viewOf(scales, scaleDtype, scales.shape), axis: shape.length - 1, blockSize };
  return { shape, encoding: name, ...denseForm(viewOf(codes, dtype, shape), scaling) };
}

/** Gives a reader of NVFP4's block scales with its second scale applied, which is one in all or one for each expert. */
export function nvfp4ScaleReader(
  scales: Entry,
  second: Entry,
  effect: 'multiplies' | 'divides',
): (rows: Rows, job?: Job) => Promise<Tensor> {
  const count = countOf(second.shape);
  const isByExpert = count > 1 && scales.shape.length > 2 && count === scales.shape[0];
  if (!second.type.name.includes('float') || (count !== 1 && !isByExpert))
    refuseEntry(second, 'one float, or one for each expert');
  const factors = { ...arrayOf(second), shape: [count] };
  return async (rows, job) => {
    const [blockScales, given] = await Promise.all([
      readRows(viewOf(scales, NVFP4.scaleDtype, scales.shape), rows, job),
      readRows(factors, isByExpert ? rows : undefined, job),
    ]);
    const scale = effect === 'divides' ? cast(given, 'float32').data.map((divisor) => 1 / divisor) : given;
    return dequantize(blockScales, { scale, axis: 0 });
  };
}

export function nvfp4Weight(codes: Entry, scales: Entry, readScales: ReturnType<typeof nvfp4ScaleReader>): Weight {
  const format = nvfp4Of(widthOf(codes), widthOf(scales));
  if (!isMicroscaled(codes, scales, format)) refuseEntry(scales, 'a float8 scale for every 16 or 32 codes');
  const { blockSize, dtype } = format;
  const shape = withWidth(codes.shape, 2 * widthOf(codes));
  const array = viewOf(codes, dtype, shape);
  const reading = readingBy(async (rows, job) => {
    const [stored, scale] = await Promise.all([readRows(array, rows, job), readScales(rows, job)]);
    return { ...stored, scale, axis: shape.length - 1, blockSize };
  });
  return { shape, encoding: `NVFP4, blocks of ${blockSize}`, ...reading };
}
