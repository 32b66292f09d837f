import { type Quantization, type Tensor, take, tensor } from '../../api.js';
import { allocate, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import type { Rows } from './rows.js';
import { arrayOfRow, countOf, readRows, type StoredArray } from './stored-array.js';

/** How the codes of a tensor become numbers, with the parameters still in the file. */
export interface Scaling {
  readonly scale: StoredArray;
  readonly zeroPoint?: StoredArray | number | undefined;
  /** Added after scaling. */
  readonly offset?: StoredArray | undefined;
  readonly codebook?: Float32Array | undefined;
  /** The group of each position of `axis`, in place of `blockSize`. */
  readonly groupIndex?: StoredArray | undefined;
  readonly axis?: number | undefined;
  readonly blockSize?: number | number[] | undefined;
}

type Parameter = Pick<StoredArray, 'shape'> | number | undefined;
type Groups = Pick<Scaling, 'axis' | 'blockSize'> & Partial<Record<'scale' | 'zeroPoint' | 'offset', Parameter>>;

const isSingle = (parameter: Parameter): boolean => typeof parameter !== 'object' || countOf(parameter.shape) === 1;

export const hasOneGroup = ({ scale, zeroPoint, offset, axis, blockSize }: Groups): boolean =>
  [scale, zeroPoint, offset].every(isSingle) && axis === undefined && blockSize === undefined;

const withoutOnes = (shape: readonly number[]): string => shape.filter((size) => size !== 1).join();

export function describeScaling({ scale, blockSize, groupIndex }: Scaling): string {
  if (isSingle(scale)) return 'one scale';
  if (groupIndex) return 'indexed groups';
  return blockSize === undefined ? 'scales per axis' : `blocks of ${[blockSize].flat().join('x')}`;
}

function groupsOf(shape: readonly number[], { scale, groupIndex, axis, blockSize }: Scaling): number[] {
  if (groupIndex) return shape.map((size, i) => (i === axis ? (scale.shape[i] ?? 1) : size));
  if (blockSize === undefined) return [shape[axis as number] as number];
  const block = Array.isArray(blockSize) ? blockSize : shape.map((_, i) => (i === axis ? blockSize : 1));
  if (block.length !== shape.length || block.some((size) => size < 1))
    refuseFile(`its blocks are [${block.join(', ')}]; expected a positive size for each of ${shape.length} axes`);
  return shape.map((size, i) => Math.ceil(size / (block[i] as number)));
}

/** Checks the parameters against the tensor's shape, and gives them the shape of their groups, as files often do not. */
export function fitScaling(shape: readonly number[], given: Scaling): Scaling {
  const { scale, zeroPoint, offset, codebook, groupIndex, blockSize } = given;
  if ([scale, zeroPoint, offset].every(isSingle)) return { scale, zeroPoint, offset, codebook };

  let axis: number | undefined;
  if (!Array.isArray(blockSize)) {
    axis = given.axis ?? -1;
    if (axis < -shape.length || axis >= shape.length)
      refuseFile(`its scales are for axis ${axis}; expected one of its ${shape.length} axes`);
    if (axis < 0) axis += shape.length;
  }
  const groups = groupsOf(shape, { scale, groupIndex, axis, blockSize });
  const fit = (parameter: StoredArray, name: string): StoredArray => {
    if (isSingle(parameter)) return parameter;
    if (![withoutOnes(groups), withoutOnes([countOf(groups)])].includes(withoutOnes(parameter.shape)))
      refuseFile(`its ${name} has the shape [${parameter.shape.join(', ')}]; expected [${groups.join(', ')}]`);
    return { ...parameter, shape: groups };
  };
  return {
    scale: fit(scale, 'scale'),
    zeroPoint: typeof zeroPoint === 'object' ? fit(zeroPoint, 'zero point') : zeroPoint,
    offset: offset && fit(offset, 'offset'),
    codebook,
    groupIndex,
    axis,
    blockSize,
  };
}

/** How many rows share a row of parameters. It is undefined where all of them do. */
export function rowsPerGroup({ groupIndex, axis, blockSize }: Scaling): number | undefined {
  if (groupIndex) return axis === 0 ? undefined : 1;
  if (Array.isArray(blockSize)) return blockSize[0];
  if (axis === 0) return blockSize ?? 1;
  return blockSize === undefined ? undefined : 1;
}

/** The scaling of one row, as a tensor of its own. It is undefined where finding that takes a read. */
export function scalingOfRow(scaling: Scaling, row: number): Scaling | undefined {
  const { scale, zeroPoint, offset, groupIndex, axis, blockSize } = scaling;
  if (groupIndex && axis === 0) return undefined;
  const height = rowsPerGroup(scaling);
  const ofRow = (array: StoredArray): StoredArray =>
    height === undefined || isSingle(array) ? array : arrayOfRow(array, Math.floor(row / height));
  // Blocks down the first axis leave a row with a group for each element.
  const grid = [scale, zeroPoint, offset].find((each) => !isSingle(each)) as StoredArray | undefined;
  const ofBlocks = axis === 0 && blockSize !== undefined && { blockSize: grid?.shape.slice(1).fill(1) };
  return {
    ...scaling,
    scale: ofRow(scale),
    zeroPoint: typeof zeroPoint === 'object' ? ofRow(zeroPoint) : zeroPoint,
    offset: offset && ofRow(offset),
    axis: axis ? axis - 1 : undefined,
    blockSize: Array.isArray(blockSize) ? blockSize.slice(1) : blockSize,
    ...ofBlocks,
  };
}

/** Repeats the rows of `groups` so that each of `rows` has its own. */
function repeatForRows(groups: Tensor, [begin, end]: Rows, height: number): Tensor {
  const indices = allocate<Int32Array>(Int32Array, end - begin);
  return take(
    groups,
    indices.map((_, i) => Math.floor(((begin % height) + i) / height)),
  );
}

/** With `perRow`, no two rows share a block. */
export async function readQuantization(scaling: Scaling, rows: Rows, job?: Job, perRow = false): Promise<Quantization> {
  const { scale, zeroPoint, offset, codebook, groupIndex, axis, blockSize } = scaling;
  const [begin, end] = rows;
  const height = rowsPerGroup(scaling);
  // Only the last block may be cut short, so a slice that starts within one gets blocks one row high.
  const splitsBlocks = height !== undefined && height > 1 && (perRow || begin % height !== 0);

  async function readParameter(parameter: StoredArray): Promise<Tensor> {
    if (height === undefined || isSingle(parameter)) return readRows(parameter, undefined, job);
    const groups = await readRows(parameter, [Math.floor(begin / height), Math.ceil(end / height)], job);
    return splitsBlocks ? repeatForRows(groups, rows, height) : groups;
  }

  const [scales, zeroPoints, offsets] = await Promise.all(
    [scale, zeroPoint, offset].map((parameter) =>
      typeof parameter === 'object' ? readParameter(parameter) : undefined,
    ),
  );
  const quantization: Quantization = { scale: scales as Tensor };
  if (zeroPoint !== undefined) quantization.zeroPoint = zeroPoints ?? tensor(zeroPoint as number, { dtype: 'uint8' });
  if (offsets) quantization.offset = offsets;
  if (codebook) quantization.codebook = tensor(codebook.slice());
  if (groupIndex) quantization.groupIndex = await readRows(groupIndex, axis === 0 ? rows : undefined, job);
  if (axis !== undefined) quantization.axis = axis;
  if (Array.isArray(blockSize)) quantization.blockSize = splitsBlocks ? [1, ...blockSize.slice(1)] : [...blockSize];
  else if (blockSize !== undefined) quantization.blockSize = splitsBlocks ? 1 : blockSize;
  return quantization;
}
