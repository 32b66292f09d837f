// Each column of `qweight` is a bit stream of the inputs' codes, and each row of `qzeros` one of the outputs' zero points.

import { type Tensor, transpose } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import { expectEntry, isSize, matrixShapeOf, packedRows, refuseEntry, widthOf, wordsFor } from './companions.js';
import { type Config, expectAllSeen, expectMethod, rotationIn, textOf, valuesOf } from './config.js';
import { zeroPointReader } from './gptq-zeros.js';
import { groupingBy, groupSizeOf, isPowerOfTwo } from './groups.js';
import type { Context, Scheme } from './scheme.js';
import { type Scratch, transposedWeight, wordsIn } from './transposed.js';

const WIDTHS = [2, 3, 4, 8];

const formatOf = (config: Config | undefined): string =>
  textOf(config?.checkpoint_format ?? config?.format) || (config?.is_marlin_format ? 'marlin' : '');

/** Older checkpoints have only `quantize_config.json`, and `config.json` may leave out what it says. */
async function readGptqConfig(context: Context): Promise<Config | undefined> {
  const [main, own] = await Promise.all([context.config(), context.json('quantize_config.json')]);
  if (!main && !own) return undefined;
  for (const config of [main, own]) expectMethod(config, 'gptq');
  const rotation = rotationIn(own);
  if (rotation) refuseFile(rotation);
  const [format = 'gptq', other = format] = [main, own].map(formatOf).filter(Boolean);
  if (format !== other) refuseFile(`its two configs state the formats ${quote(format)} and ${quote(other)}`);
  if (format !== 'gptq' && format !== 'gptq_v2') refuseFile(`its format is ${quote(format)}; expected gptq or gptq_v2`);
  return { ...own, ...main, format };
}

export const gptq: Scheme<'zeros' | 'scales', 'index'> = {
  name: 'GPTQ',
  types: /^u?int32/,
  ending: 'qweight',
  plainEnding: 'weight',
  needed: { zeros: 'qzeros', scales: 'scales' },
  optional: { index: 'g_idx' },

  matches({ codes, zeros, scales, index }) {
    const isAwqGemv = codes.shape[0] === scales.shape[0] && widthOf(scales) === 8 * widthOf(zeros);
    return index !== undefined || (widthOf(scales) === widthOf(codes) && !isAwqGemv);
  },

  async describe({ codes, zeros, scales, index }, context) {
    const config = await readGptqConfig(context);
    const [height, outputs] = matrixShapeOf(codes);
    const [groups] = matrixShapeOf(scales);
    // The config's width may be overridden for a layer, while the shapes are always its own.
    const inputsAt = (bits: number): number => (index ? widthOf(index) : (32 * height) / bits);
    const fitting = WIDTHS.filter(
      (width) => wordsFor(outputs, width) === widthOf(zeros) && wordsFor(inputsAt(width), width) === height,
    );
    const stated = [config, ...valuesOf(config?.dynamic)];
    // A very small layer fits several.
    const [bits, otherBits] = fitting.filter(
      (width) => fitting.length === 1 || stated.some((each) => each?.bits === width),
    );
    if (!bits || otherBits || !isSize(inputsAt(bits)))
      refuseEntry(codes, 'codes of 2, 3, 4 or 8 bits that fit its qzeros');
    const inputs = inputsAt(bits);
    expectEntry(scales, 'float', [groups, outputs]);
    expectEntry(zeros, 'int32', [groups, wordsFor(outputs, bits)]);

    if (!index && groups > 1 && config?.desc_act) refuseFile('the config states desc_act, but it has no g_idx');
    if (!index && groups > 1 && (!config || stated.some((each) => each?.desc_act))) expectAllSeen(context, 'g_idx');
    const sizes = stated.map((each) => each?.group_size);
    const blockSize = index ? 0 : groupSizeOf(inputs, groups, sizes, isPowerOfTwo);
    const layer = {
      codes,
      scales,
      shape: [outputs, inputs] as [number, number],
      outputsPerColumn: 1,
      turn: (words: Tensor, scratch: Scratch) =>
        packedRows(transpose(words, [1, 0], { out: wordsIn(scratch(1, words.data.byteLength)) }), bits, inputs),
      readZeroPoints: zeroPointReader(zeros, outputs, bits, config, context.metadata),
      readGrouping: index ? groupingBy(index, inputs) : () => ({ blockSize }),
    };
    return transposedWeight(layer, `GPTQ ${bits}-bit`);
  },
};
