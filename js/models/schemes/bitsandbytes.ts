// bitsandbytes keeps all that a weight needs among its tensors.

import { dequantize, slice, type Tensor } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { checkShape } from '../io/limits.js';
import type { Rows } from '../tensors/rows.js';
import { countOf, readRows } from '../tensors/stored-array.js';
import { checkBlockSize, type FlatBlocks, readingFlatBlocks } from './flat-blocks.js';
import { arrayOf, expectPart, isSize, matrixShapeOf, readObject, refusePart } from './parts.js';
import { type Parts, readingBy, type Scheme } from './scheme.js';
import type { Settings } from './settings.js';

type Needed = 'state' | 'absmax' | 'map';
type Optional = 'nestedAbsmax' | 'nestedMap';

/** With double quantization the scales are codes too, in blocks of their own. */
function scaleReader(parts: Parts<Needed, Optional>, state: Settings, blocks: number): FlatBlocks['readScales'] {
  const { absmax, nestedAbsmax, nestedMap } = parts;
  if (!nestedAbsmax || !nestedMap) {
    const scales = expectPart(absmax, 'float', [blocks]);
    return (range, job) => readRows(scales, range, job);
  }
  const blockSize = checkBlockSize(state.nested_blocksize);
  const offset = state.nested_offset;
  if (typeof offset !== 'number') refuseFile(`${quote(parts.state.name)} has no nested_offset`);
  const codes = expectPart(absmax, 'uint8', [blocks]);
  const outerScales = expectPart(nestedAbsmax, 'float', [Math.ceil(blocks / blockSize)]);
  const map = expectPart(nestedMap, 'float', [256]);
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
    needed: { state: `.quant_state.bitsandbytes__${type}`, absmax: '.absmax', map: '.quant_map' },
    optional: { nestedAbsmax: '.nested_absmax', nestedMap: '.nested_quant_map' },

    async describe(parts, { job }) {
      const { name, values } = parts.codes;
      const state = await readObject(parts.state, job);
      const { shape } = state;
      if (!Array.isArray(shape) || shape.length === 0 || !shape.every(isSize))
        refuseFile(`${quote(parts.state.name)} has no shape`);
      const count = countOf(shape);
      if (values.size !== Math.ceil(count / 2)) refusePart(parts.codes, `${count} codes of 4 bits`);
      const blockSize = checkBlockSize(state.blocksize);
      const map = expectPart(parts.map, 'float', [16]);
      const reading = readingFlatBlocks({
        bytes: values,
        shape: checkShape(name, shape),
        blockSize,
        readScales: scaleReader(parts, state, Math.ceil(count / blockSize)),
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
  needed: { largest: 'SCB' },
  optional: { format: 'weight_format' },

  describe({ codes, largest, format }) {
    const shape = matrixShapeOf(codes);
    const magnitudes = expectPart(largest, 'float', [shape[0]]);
    if (format && countOf(format.shape) !== 1) refusePart(format, 'one value');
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
