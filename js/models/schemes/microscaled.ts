// Small floats in short blocks along a row, with a scale of one byte for each: MXFP4, MXFP8 and NVFP4.

import { cast, type DType, dequantize, type Tensor } from '../../api.js';
import type { Job } from '../io/job.js';
import { denseForm } from '../tensors/listing.js';
import type { Rows } from '../tensors/rows.js';
import { countOf, readRows } from '../tensors/stored-array.js';
import { arrayOf, expectEntry, refuseEntry, viewOf, widthOf, withWidth } from './companions.js';
import type { Entry } from './entries.js';
import { readingBy, type Scheme, type Weight } from './scheme.js';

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

/** The endings of the codes and of their scales: in most tools, in transformers' FP8, and in DeepSeek's own files. */
export const SCALE_ENDINGS = [
  ['', '_scale'],
  ['', '_scale_inv'],
  ['weight', 'scale'],
] as const;

/** Whether each row of `codes` is whole blocks, and `scales` has a scale for each. */
export function hasBlocksOf(codes: Entry, scales: Entry, { blockBytes }: Microscaling): boolean {
  const blocks = (widthOf(codes) * (codes.type.bits as number)) / 8 / blockBytes;
  return codes.shape.length > 1 && withWidth(codes.shape, blocks).join() === scales.shape.join();
}

/** The same, with the scales as plain bytes or in the format's own type. */
export const isMicroscaled = (codes: Entry, scales: Entry, format: Microscaling): boolean =>
  ['uint8', format.scaleDtype].includes(scales.type.name) && hasBlocksOf(codes, scales, format);

export function microscaledWeight(codes: Entry, scales: Entry, format: Microscaling): Weight {
  const { name, dtype, scaleDtype, blockSize } = format;
  const shape = withWidth(scales.shape, widthOf(scales) * blockSize);
  const scale =
    scales.type.name === 'uint8'
      ? viewOf(scales, scaleDtype, scales.shape)
      : expectEntry(scales, 'float', scales.shape);
  const scaling = { scale, axis: shape.length - 1, blockSize };
  return { shape, encoding: name, ...denseForm(viewOf(codes, dtype, shape), scaling) };
}

/** A scheme that is nothing but the format, under these endings. */
export function microscaledScheme(
  format: Microscaling,
  types: RegExp,
  ending: string,
  scales: string,
): Scheme<'scales'> {
  return {
    name: format.name,
    types,
    ending,
    needed: { scales },
    matches: ({ codes, scales }) => isMicroscaled(codes, scales, format),
    describe: ({ codes, scales }) => microscaledWeight(codes, scales, format),
  };
}

export const mxfp8 = SCALE_ENDINGS.map(([ending, scales]) =>
  microscaledScheme(MXFP8, /^float8e4m3fn$/, ending, scales),
);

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
