// bitsandbytes keeps all that a weight needs among its tensors.

import { dequantize, slice, type Tensor } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { checkShape } from '../tensors/limits.js';
import type { Rows } from '../tensors/rows.js';
import { countOf, readRows } from '../tensors/stored-array.js';
import { arrayOf, expectEntry, isSize, matrixShapeOf, readObject, refuseEntry } from './companions.js';
import type { Config } from './config.js';
import { checkBlockSize, type FlatBlocks, readingFlatBlocks } from './flat-blocks.js';
import { readingBy, type Scheme, type WeightEntries } from './scheme.js';

type Needed = 'state' | 'absmax' | 'map';
type Optional = 'nestedAbsmax' | 'nestedMap';

/** With double quantization the scales are codes too, in blocks of their own. */
function scaleReader(weight: WeightEntries<Needed, Optional>, state: Config, blocks: number): FlatBlocks['readScales'] {
  const { absmax, nestedAbsmax, nestedMap } = weight;
  if (!nestedAbsmax || !nestedMap) {
    const scales = expectEntry(absmax, 'float', [blocks]);
    return (range, job) => readRows(scales, range, job);
  }
  const blockSize = checkBlockSize(state.nested_blocksize);
  const offset = state.nested_offset;
  if (typeof offset !== 'number') refuseFile(`${quote(weight.state.name)} has no nested_offset`);
  const codes = expectEntry(absmax, 'uint8', [blocks]);
  const outerScales = expectEntry(nestedAbsmax, 'float', [Math.ceil(blocks / blockSize)]);
  const map = expectEntry(nestedMap, 'float', [256]);
  return async ([begin, end]: Rows, job?: Job): Promise<Tensor> => {
    const skipped = begin % blockSize;
    const [stored, scale, codebook] = await Promise.all([
      readRows(codes, [begin - skipped, end], job),
      readRows(outerScales, [(begin - skipped) / blockSize, Math.ceil(end / blockSize)], job),
      readRows(map, undefined, job),
    ]);
    return slice(dequantize(stored, { scale, codebook, offset, blockSize }), [[skipped]]);
  };
}

function fourBit(type: string): Scheme<Needed, Optional> {
  return {
    name: 'bitsandbytes 4-bit',
    // The bytes may be labelled as any type.
    types: /./,
    ending: '',
    isSelfDescribed: true,
    needed: { state: `.quant_state.bitsandbytes__${type}`, absmax: '.absmax', map: '.quant_map' },
    optional: { nestedAbsmax: '.nested_absmax', nestedMap: '.nested_quant_map' },

    async describe(weight, { job }) {
      const { name, values } = weight.codes;
      const state = await readObject(weight.state, job);
      const { shape } = state;
      if (!Array.isArray(shape) || shape.length === 0 || !shape.every(isSize))
        refuseFile(`${quote(weight.state.name)} has no shape`);
      const count = countOf(shape);
      if (values.size !== Math.ceil(count / 2)) refuseEntry(weight.codes, `${count} codes of 4 bits`);
      const blockSize = checkBlockSize(state.blocksize);
      const map = expectEntry(weight.map, 'float', [16]);
      const reading = readingFlatBlocks({
        bytes: values,
        shape: checkShape(name, shape),
        blockSize,
        readScales: scaleReader(weight, state, Math.ceil(count / blockSize)),
        readCodebook: (reader) => readRows(map, undefined, reader),
      });
      return { shape, encoding: `bitsandbytes ${type}, blocks of ${blockSize}`, ...reading };
    },
  };
}

export const bitsandbytesNf4 = fourBit('nf4');
export const bitsandbytesFp4 = fourBit('fp4');

/** LLM.int8: `SCB` is the largest magnitude of each row. */
export const bitsandbytesInt8: Scheme<'largest', 'format'> = {
  name: 'bitsandbytes int8',
  types: /^int8/,
  ending: 'weight',
  isSelfDescribed: true,
  needed: { largest: 'SCB' },
  optional: { format: 'weight_format' },

  describe({ codes, largest, format }) {
    const shape = matrixShapeOf(codes);
    const magnitudes = expectEntry(largest, 'float', [shape[0]]);
    if (format && countOf(format.shape) !== 1) refuseEntry(format, 'one value');
    const reading = readingBy(async (rows, job) => {
      const [stored, scale, tiling] = await Promise.all([
        readRows(arrayOf(codes), rows, job),
        readRows(magnitudes, rows, job),
        format?.values.read(0, format.values.size, job),
      ]);
      if (tiling?.some(Boolean)) refuseFile('its weight_format names a tiling for a GPU; expected 0, for rows');
      return { ...stored, scale: dequantize(scale, { scale: 1 / 127 }), axis: 0 };
    });
    return { shape, encoding: 'bitsandbytes int8, scales per axis', ...reading };
  },
};
