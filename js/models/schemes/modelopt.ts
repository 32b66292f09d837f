// NVIDIA's ModelOpt. The scale of `x.weight` is `x.weight_scale`, and that of stacked experts `x` is `x_weight_scale`.

import { transpose } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import { readRows } from '../tensors/stored-array.js';
import { expectEntry, viewOf, widthOf } from './companions.js';
import { MXFP4, microscaledScheme, nvfp4Of, nvfp4ScaleReader, nvfp4Weight } from './microscaled.js';
import { BYTE_CODES, describeScaled } from './scaled.js';
import { readingBy, type Scheme, type Weight, type WeightEntries } from './scheme.js';

type Needed = 'scales' | 'second';

/** Llama 4 and gpt-oss have experts of `[E, inputs, outputs]`, so their bytes and blocks run down the columns. */
function columnBlocks({ codes, scales, second }: WeightEntries<Needed>): Weight {
  const [experts, pairs, outputs] = codes.shape as [number, number, number];
  const { dtype, scaleDtype, blockSize, blockBytes } = nvfp4Of(pairs, scales.shape[1]);
  expectEntry(scales, scaleDtype, [experts, pairs / blockBytes, outputs]);
  const array = viewOf(codes, dtype, [...codes.shape, 2]);
  const readScales = nvfp4ScaleReader(scales, second, 'multiplies');
  const reading = readingBy(async (rows, job) => {
    const [stored, scale] = await Promise.all([readRows(array, rows, job), readScales(rows, job)]);
    const shape = [rows[1] - rows[0], 2 * pairs, outputs];
    return { ...transpose(stored, [0, 1, 3, 2]), shape, scale, axis: 1, blockSize };
  });
  return { shape: [experts, 2 * pairs, outputs], encoding: `NVFP4, blocks of ${blockSize}`, ...reading };
}

function nvfp4NamedWith(scaleEnding: string): Scheme<Needed> {
  return {
    name: 'ModelOpt NVFP4',
    types: /^uint8/,
    ending: '',
    needed: { scales: scaleEnding, second: `${scaleEnding}_2` },

    describe(weight, { metadata }) {
      const { codes, scales, second } = weight;
      // Its export for diffusers may swizzle the scales into tiles of 128 x 4, and records only that it touched the file.
      const [height = 1, width = 1] = scales.shape.slice(-2);
      if (metadata.quantization_config !== undefined && height % 128 === 0 && width % 4 === 0)
        refuseFile(
          `${quote(scales.name)} may be swizzled, as __metadata__ has a quantization_config; export it without post-processing`,
        );
      if (codes.shape.length === 3 && widthOf(codes) === widthOf(scales)) return columnBlocks(weight);
      return nvfp4Weight(codes, scales, nvfp4ScaleReader(scales, second, 'multiplies'));
    },
  };
}

export const modelOptNvfp4 = nvfp4NamedWith('_scale');
export const modelOptExpertsNvfp4 = nvfp4NamedWith('_weight_scale');

export const modelOptMxfp4 = microscaledScheme(MXFP4, /^uint8/, '', '_scale');

export const modelOptExpertsFp8: Scheme<'scale'> = {
  name: 'ModelOpt FP8',
  types: BYTE_CODES,
  ending: '',
  needed: { scale: '_weight_scale' },
  describe: describeScaled,
};
