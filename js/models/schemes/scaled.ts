// Codes of int8 or float8 in the weight's own shape, beside one scale, one for each channel, or a grid of them.

import { quote, refuseFile } from '../io/errors.js';
import { denseForm } from '../tensors/listing.js';
import { fitScaling, type Scaling } from '../tensors/scaling.js';
import { countOf } from '../tensors/stored-array.js';
import { arrayOf, widthOf } from './companions.js';
import { type Config, expectStatedCompanions, refuseWithoutConfig, textOf, weightGroupsOf } from './config.js';
import type { Entry } from './entries.js';
import { fittingBlock, inferBlock } from './groups.js';
import type { Context, Scheme, Weight, WeightEntries } from './scheme.js';

export const BYTE_CODES = /^(int8|float8)/;

export type ScaledEntries = WeightEntries<'scale', 'zeroPoint' | 'secondScale'>;

/** Goes by shapes alone, unless the size of a block is given. */
export function scalingOf({ codes, scale, zeroPoint, secondScale }: ScaledEntries, block?: number[]): Scaling {
  const { shape, type } = codes;
  if (secondScale) refuseFile(`it has two scales, ${quote(scale.name)} and ${quote(secondScale.name)}`);
  if (!BYTE_CODES.test(type.name))
    refuseFile(`it is ${type.name} beside ${quote(scale.name)}, so its codes are packed in a way that is not known`);
  if (!scale.type.name.includes('float'))
    refuseFile(`its scale ${quote(scale.name)} is ${scale.type.name}; expected a float type`);
  const parameters = { scale: arrayOf(scale), zeroPoint: zeroPoint && arrayOf(zeroPoint) };
  if (!block && isByRow(codes, scale)) return fitScaling(shape, { ...parameters, axis: 0 });
  return fitScaling(shape, { ...parameters, blockSize: block ?? inferBlock(shape, scale.shape) ?? refuseGrid(scale) });
}

function isByRow(codes: Entry, scale: Entry): boolean {
  const count = countOf(scale.shape);
  return count === 1 || (count === codes.shape[0] && count === scale.shape[0]);
}

function refuseGrid({ shape }: Entry, expected = 'tiles'): never {
  return refuseFile(
    `its scale has the shape [${shape.join(', ')}]; expected one value, one for each row, or ${expected}`,
  );
}

function statedBlocksOf(config: Config | undefined): unknown[] {
  const ofGroups = weightGroupsOf(config).flatMap((group) => [group.block_structure, [group.group_size]]);
  return [config?.weight_block_size, ...ofGroups];
}

/** For experts `[E, A, B]`, a scale for each channel may be meant for either of `A` and `B`. */
function channelBlockOf({ codes, scale }: ScaledEntries, method: string): number[] | undefined {
  if (codes.shape.length !== 3 || scale.shape[0] !== codes.shape[0]) return undefined;
  const [, height, width] = codes.shape as [number, number, number];
  const channels = scale.shape[1];
  const [byRow, byColumn] = [
    [1, 1, width],
    [1, height, 1],
  ];
  if (scale.shape.length === 2) {
    if (height === width) refuseFile(`its scale ${quote(scale.name)} fits either of two axes`);
    return channels === height ? byRow : channels === width ? byColumn : undefined;
  }
  if (widthOf(scale) !== 1 || channels !== width) return undefined;
  // FBGEMM stores `down_proj` as [E, inputs, outputs], but its scale as [E, outputs, 1].
  if (method === 'fbgemm_fp8') return byColumn;
  const isDoubtful = height !== width || (!method && scale.name.endsWith('down_proj_scale'));
  return isDoubtful ? refuseWithoutConfig(`which axis the scale [${scale.shape.join(', ')}] is for`) : undefined;
}

/** ModelOpt keeps the axes of a block among those of its scales, as in `[2, 1, 2, 1]`. */
function withoutBlockAxes({ codes, scale }: ScaledEntries): Entry {
  const { shape } = scale;
  const hasThem =
    codes.shape.length > 1 && shape.length === codes.shape.length + 2 && shape.at(-1) === 1 && shape.at(-3) === 1;
  return hasThem ? { ...scale, shape: [...shape.slice(0, -3), shape.at(-2) as number] } : scale;
}

/** The scaling that the shapes and the config leave no doubt of. `blocks` adds to the sizes that the config states. */
export async function settleScaling(given: ScaledEntries, context: Context, blocks: unknown[] = []): Promise<Scaling> {
  const config = await context.config();
  const weight = { ...given, scale: withoutBlockAxes(given) };
  const { codes, scale } = weight;
  expectStatedCompanions(weightGroupsOf(config), weight.zeroPoint);
  if (isByRow(codes, scale)) return scalingOf(weight);
  const block =
    fittingBlock(codes.shape, scale.shape, [...blocks, ...statedBlocksOf(config)]) ??
    channelBlockOf(weight, textOf(config?.quant_method));
  const isByChannel = scale.shape.every((size, axis) => size === 1 || size === codes.shape[axis]);
  if (!block && !isByChannel && config?.weight_block_size) refuseGrid(scale, "the config's weight_block_size");
  return scalingOf(weight, block);
}

export async function describeScaled(weight: ScaledEntries, context: Context, blocks?: unknown[]): Promise<Weight> {
  const { codes } = weight;
  const form = denseForm(arrayOf(codes), await settleScaling(weight, context, blocks));
  return { shape: codes.shape, encoding: codes.type.name, ...form };
}

export const scaled: Scheme<'scale', 'zeroPoint' | 'secondScale'> = {
  name: 'scaled',
  types: BYTE_CODES,
  ending: '',
  needed: { scale: '_scale' },
  optional: { zeroPoint: '_zero_point', secondScale: '_scale_inv' },
  describe: describeScaled,
};

/** This scale multiplies too, despite its name. */
export const blockFp8: Scheme<'scale', 'zeroPoint'> = {
  ...scaled,
  needed: { scale: '_scale_inv' },
  optional: { zeroPoint: '_zero_point' },
};
