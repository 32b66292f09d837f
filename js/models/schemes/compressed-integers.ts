// The pack-quantized format of compressed-tensors. A field is a signed code plus 2^(bits - 1), and so is a zero point.

import { cast, slice, type Tensor, tensor, transpose, unpack } from '../../api.js';
import { refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { plus } from '../tensors/arithmetic.js';
import type { Rows } from '../tensors/rows.js';
import { countOf, readRows } from '../tensors/stored-array.js';
import { expectEntry, packedRows, readShape, refuseEntry, widthOf, withWidth, wordsFor } from './companions.js';
import {
  type Config,
  expectAllSeen,
  expectStatedCompanions,
  isAsymmetric,
  isReordered,
  refuseWithoutConfig,
  weightGroupsOf,
} from './config.js';
import type { Entry } from './entries.js';
import { type Grouping, groupingBy, groupSizeOf } from './groups.js';
import { readingBy, type Scheme } from './scheme.js';

const WIDTHS = [1, 2, 3, 4, 5, 6, 7, 8];

type Read = (rows: Rows, job?: Job) => Promise<Tensor>;

/** The width that fills the words of a row, among those that the config has. */
function bitsOf(codes: Entry, inputs: number, groups: Config[]): number {
  const stated = WIDTHS.filter((bits) => groups.some((group) => group.num_bits === bits));
  // Before version 0.18, no field went on into the next word.
  const fitsPadded = (bits: number): boolean => Math.ceil(inputs / Math.floor(32 / bits)) === widthOf(codes);
  if (stated.some((bits) => 32 % bits !== 0 && fitsPadded(bits)))
    refuseFile('its words may end in spare bits, as before version 0.18, which is not supported');
  const [bits, other] = (stated.length > 0 ? stated : WIDTHS).filter(
    (each) => wordsFor(inputs, each) === widthOf(codes),
  );
  if (other) refuseWithoutConfig('the width of its codes');
  return bits ?? refuseEntry(codes, `rows of ${inputs} codes`);
}

/** Each column is a bit stream over the outputs. Early versions did not pack them. */
function zeroPointReader(zeros: Entry | undefined, bits: number, grid: number[]): Read {
  const middle = 2 ** (bits - 1);
  if (!zeros) return async () => tensor(middle, { dtype: 'uint8' });
  if (zeros.type.name === 'int8') {
    const array = expectEntry(zeros, 'int8', grid);
    return async (rows, job) => {
      const signed = await readRows(array, countOf(grid) > 1 ? rows : undefined, job);
      return cast(plus(signed, middle), 'uint8');
    };
  }
  const [outputs = 1, groups = 1] = grid.slice(-2);
  const array = expectEntry(zeros, 'int32', [...grid.slice(0, -2), wordsFor(outputs, bits), groups]);
  const swap = (matrices: Tensor): Tensor => transpose(matrices, [...grid.slice(2).keys(), -1, -2]);
  const unpackColumns = (words: Tensor, count: number): Tensor => swap(unpack(packedRows(swap(words), bits, count)));
  return async ([begin, end], job) => {
    if (grid.length > 2) return unpackColumns(await readRows(array, [begin, end], job), outputs);
    const skipped = begin % 32;
    const words = await readRows(array, [wordsFor(begin - skipped, bits), wordsFor(end, bits)], job);
    return slice(unpackColumns(words, skipped + end - begin), [[skipped]]);
  };
}

export const compressedIntegers: Scheme<'scales' | 'sizes', 'zeros' | 'index'> = {
  name: 'packed compressed-tensors',
  types: /^int32/,
  ending: 'weight_packed',
  plainEnding: 'weight',
  needed: { scales: 'weight_scale', sizes: 'weight_shape' },
  optional: { zeros: 'weight_zero_point', index: 'weight_g_idx' },

  async describe({ codes, scales, sizes, zeros, index }, context) {
    const [shape, config] = await Promise.all([readShape(sizes, context.job), context.config()]);
    const groups = weightGroupsOf(config);
    const inputs = widthOf({ shape });
    const bits = bitsOf(codes, inputs, groups);
    const words = expectEntry(codes, 'int32', withWidth(shape, wordsFor(inputs, bits)));
    const own = groups.filter((group) => group.num_bits === bits);
    expectStatedCompanions(own, zeros, index);
    if (!zeros && (!config || own.some(isAsymmetric))) expectAllSeen(context, 'weight_zero_point');
    if (!index && widthOf(scales) > 1 && (!config || own.some(isReordered))) expectAllSeen(context, 'weight_g_idx');

    const hasOneScale = countOf(scales.shape) === 1;
    const grid = hasOneScale ? scales.shape : withWidth(shape, widthOf(scales));
    const scaleArray = expectEntry(scales, 'float', grid);
    const readZeroPoints = zeroPointReader(zeros, bits, grid);
    const statedSizes = own.map((group) => group.group_size ?? [group.block_structure].flat()[1]);
    const inOrder = (): Grouping => ({ blockSize: groupSizeOf(inputs, widthOf(scales), statedSizes) });
    const readGrouping = index && groupingBy(index, inputs);
    const fixedGrouping = index ? undefined : inOrder();
    const reading = readingBy(async (rows, job) => {
      const [stored, scale, zeroPoint, indexed] = await Promise.all([
        readRows(words, rows, job),
        readRows(scaleArray, hasOneScale ? undefined : rows, job),
        readZeroPoints(rows, job),
        readGrouping?.(job),
      ]);
      // An index that was never filled in holds -1.
      const isUnset = indexed && 'groupIndex' in indexed && indexed.groupIndex.data.includes(-1);
      const grouping = isUnset ? inOrder() : (indexed ?? fixedGrouping);
      return { ...packedRows(stored, bits, inputs), scale, zeroPoint, axis: shape.length - 1, ...grouping };
    });
    return { shape, encoding: `compressed-tensors ${bits}-bit`, ...reading };
  },
};
