// Each row of an MLX weight is a bit stream in 32-bit words.

import type { DType } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import { denseForm } from '../tensors/listing.js';
import { expectEntry, isSize, isWideFloat, refuseEntry, viewOf, widthOf, withWidth } from './companions.js';
import { type Config, fieldsOf, refuseWithoutConfig, textOf } from './config.js';
import { isMicroscaled, MXFP4, MXFP8, microscaledWeight, NVFP4 } from './microscaled.js';
import type { Scheme, Weight, WeightEntries } from './scheme.js';

const WIDTHS = [2, 3, 4, 5, 6, 8];

/** A layer's own config replaces the model's whole, so its mode is affine unless it says otherwise. */
function configOfLayer(config: Config | undefined, weightName: string): Config | undefined {
  const own = fieldsOf(config?.[weightName.replace(/\.?weight$/, '')]);
  return Object.keys(own).length > 0 ? own : config;
}

/** `code * scale + bias`. The shapes give only the product of the width of a code and the size of a group. */
function affineWeight(
  { codes, scales, biases }: WeightEntries<'scales', 'biases'>,
  config: Config | undefined,
): Weight {
  const bitsPerGroup = (32 * widthOf(codes)) / widthOf(scales);
  const { bits: statedBits, group_size: statedSize } = config ?? {};
  if (typeof statedBits === 'string' || typeof statedSize === 'string')
    refuseFile("the config's bits or group_size is text; expected a number");
  if (!isSize(statedBits) && !isSize(statedSize)) refuseWithoutConfig('its bits and its group size');
  const bits = isSize(statedBits) ? statedBits : bitsPerGroup / (statedSize as number);
  const blockSize = isSize(statedSize) ? statedSize : bitsPerGroup / bits;
  if (!WIDTHS.includes(bits) || !isSize(blockSize) || bits * blockSize !== bitsPerGroup || codes.shape.length < 2)
    refuseEntry(codes, `${widthOf(scales)} groups of ${blockSize} codes of ${bits} bits in a row, as the config says`);
  const grid = withWidth(codes.shape, widthOf(scales));
  const shape = withWidth(grid, widthOf(scales) * blockSize);
  const scaling = {
    scale: expectEntry(scales, 'float', grid),
    offset: expectEntry(biases ?? refuseFile('it has no biases'), 'float', grid),
    axis: shape.length - 1,
    blockSize,
  };
  const storage = viewOf(codes, `uint${bits}` as DType, shape);
  return { shape, encoding: `MLX ${bits}-bit`, ...denseForm(storage, scaling) };
}

export const mlx: Scheme<'scales', 'biases'> = {
  name: 'MLX',
  types: /^uint32/,
  ending: 'weight',
  needed: { scales: 'scales' },
  optional: { biases: 'biases' },

  async describe(weight, context) {
    const { codes, scales, biases } = weight;
    const config = configOfLayer(await context.config(), codes.name);
    const format = [MXFP4, MXFP8, NVFP4].find((each) => !biases && isMicroscaled(codes, scales, each));
    if (!format && !isWideFloat(scales)) refuseEntry(scales, 'the scales of affine, mxfp4, mxfp8 or nvfp4 codes');
    const mode = textOf(config?.mode);
    if (mode && mode !== textOf(format?.name ?? 'affine'))
      refuseFile(`its tensors do not fit the config's mode, ${quote(mode)}`);
    return format ? microscaledWeight(codes, scales, format) : affineWeight(weight, config);
  },
};
