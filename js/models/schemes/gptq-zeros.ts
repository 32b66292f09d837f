// Version 2 of GPTQ stores zero points as they are. Version 1 stores them one too low, and its writers differ on 0.

import { cast, type PackedDType, pack, slice, type Tensor, transpose, unpack } from '../../api.js';
import { refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { once } from '../io/once.js';
import { commonValueOf, matches, plus } from '../tensors/arithmetic.js';
import type { Rows } from '../tensors/rows.js';
import { readRows } from '../tensors/stored-array.js';
import { arrayOf, packedRows, wordsFor } from './companions.js';
import { type Config, fieldsOf, refuseWithoutConfig, textOf } from './config.js';
import type { Entry } from './entries.js';
import { readColumns } from './transposed.js';

/** What GPTQModel subtracted from whole words in turn, so that a 0 borrowed from the next field. */
const SUBTRAHENDS: Record<number, number[]> = {
  2: [0x55555555],
  3: [0x24924924, 0x92492492, 0x49249249],
  4: [0x11111111],
  8: [0x01010101],
};

/** Makes zero points from rows of stored words. */
type Restore = (words: Tensor, bits: number, count: number) => Tensor;

const asStored: Restore = (words, bits, count) => unpack(packedRows(words, bits, count));

const raiseWords: Restore = (words, bits, count) => {
  const addends = SUBTRAHENDS[bits] as number[];
  const ofColumns = Array.from({ length: words.shape[1] as number }, (_, i) => addends[i % addends.length] as number);
  return asStored(pack(plus(words, ofColumns), 'uint32', { overflow: 'wrap' }), bits, count);
};

/** AutoRound stores a true 0 as 1, and reads the highest field as one more than any code. */
const raiseWithoutWrap: Restore = (words, bits, count) => cast(plus(packedRows(words, bits, count), 1), 'uint16');

const raiseFields: Restore = (words, bits, count) =>
  unpack(pack(raiseWithoutWrap(words, bits, count), `uint${bits}` as PackedDType, { overflow: 'wrap' }));

const raiseEitherWay: Restore = (words, bits, count) => {
  const zeroPoints = raiseWords(words, bits, count);
  if (matches(raiseFields(words, bits, count), zeroPoints.data)) return zeroPoints;
  return refuseFile('it has a zero point of 0, which GPTQModel after 7.3.4 stores in either of two ways');
};

/** As 70304 for 7.3.4, or NaN for another writer. */
function gptqModelVersionOf(config: Config): number {
  const writers = [fieldsOf(config.meta).quantizer].flat().map(textOf).join();
  const [, major, minor, patch] = /gptqmodel:(\d+)\.(\d+)\.(\d+)/.exec(writers) ?? [];
  return 10_000 * Number(major) + 100 * Number(minor) + Number(patch);
}

function restoreOfVersion1(bits: number, gptqModelVersion = Number.NaN): Restore {
  if (bits === 3) return gptqModelVersion < 70_000 ? raiseWords : raiseFields;
  return gptqModelVersion > 70_304 ? raiseEitherWay : raiseWords;
}

/** Every zero point of a symmetric layer is the middle code, which shows the version. */
async function restoreOfSymmetric(zeros: Entry, outputs: number, bits: number): Promise<Restore> {
  const stored = commonValueOf(packedRows(await readRows(arrayOf(zeros)), bits, outputs));
  const middle = 2 ** (bits - 1);
  if (stored === middle) return asStored;
  if (stored === middle - 1) return raiseFields;
  return refuseWithoutConfig('whether its zero points are those of GPTQ v1 or v2');
}

/** Gives a reader of the true zero points of some outputs, as `[rows, groups]`. */
export function zeroPointReader(
  zeros: Entry,
  outputs: number,
  bits: number,
  config: Config | undefined,
  metadata: Record<string, unknown>,
): (rows: Rows, job?: Job) => Promise<Tensor> {
  const findRestore = once(async () => {
    if (textOf(config?.packing_format) === 'auto_round:auto_gptq') return raiseWithoutWrap;
    if (config) return config.format === 'gptq_v2' ? asStored : restoreOfVersion1(bits, gptqModelVersionOf(config));
    return metadata.auto_gptq_version ? restoreOfVersion1(bits) : restoreOfSymmetric(zeros, outputs, bits);
  });
  return async ([begin, end], job) => {
    // Every 32 fields fill whole words.
    const skipped = begin % 32;
    const columns: Rows = [wordsFor(begin - skipped, bits), wordsFor(end, bits)];
    const [words, restore] = await Promise.all([readColumns(zeros, columns, job), findRestore(job)]);
    return slice(transpose(restore(words, bits, skipped + end - begin)), [[skipped]]);
  };
}
