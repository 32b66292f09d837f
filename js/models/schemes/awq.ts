// AWQ has GPTQ's names, without `g_idx`, in two layouts of its own.

import { slice, type Tensor, transpose, unpack } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import type { Rows } from '../tensors/rows.js';
import { readRows } from '../tensors/stored-array.js';
import { arrayOf, expectEntry, isSize, matrixShapeOf, packedRows, widthOf } from './companions.js';
import { expectMethod, refuseWithoutConfig, textOf, valuesOf } from './config.js';
import { gptq } from './gptq.js';
import { groupSizeOf } from './groups.js';
import { type Context, readingBy, type Scheme } from './scheme.js';
import { readColumns, type Scratch, transposedWeight } from './transposed.js';

const BITS = 4;
const PER_WORD = 8;

/** Checks that the config agrees with the layout, and gives its group sizes, the model's first. */
async function statedGroupSizes(context: Context, versions: RegExp): Promise<unknown[]> {
  const config = (await context.config()) ?? (await context.json('quant_config.json'));
  expectMethod(config, 'awq');
  const version = textOf(config?.version ?? config?.format);
  if (version && !versions.test(version)) refuseFile(`its tensors do not fit the config's version, ${quote(version)}`);
  if ((config?.bits ?? config?.w_bit ?? BITS) !== BITS) refuseFile("the config's bits are not 4");
  return [config, ...valuesOf(config?.dynamic)].map((each) => each?.group_size ?? each?.q_group_size);
}

/** The nibbles of a word, lowest first, are outputs 0, 2, 4, 6, 1, 3, 5 and 7 of its eight. */
function turnWords(words: Tensor, scratch?: Scratch): Tensor {
  const [height, width] = words.shape as [number, number];
  const count = PER_WORD * height * width;
  const nibbles = unpack(packedRows(words, BITS, PER_WORD * width), { out: scratch?.(1, count) });
  const { data } = transpose(nibbles, [1, 0], { out: scratch?.(2, count) });
  const ordered = transpose({ data, shape: [width, 2, 4, height] }, [0, 2, 1, 3], { out: scratch?.(1, count) });
  return { data: ordered.data, dtype: 'uint8', shape: [PER_WORD * width, height] };
}

const NAMES = {
  name: 'AWQ',
  types: /^u?int32/,
  ending: 'qweight',
  plainEnding: 'weight',
  needed: { zeros: 'qzeros', scales: 'scales' },
};

export const awqGemm: Scheme<'zeros' | 'scales'> = {
  ...NAMES,
  // A GEMV layer of 32 inputs has these widths too, but a row of scales for each row of codes.
  matches: ({ codes, scales }) => widthOf(scales) === PER_WORD * widthOf(codes) && codes.shape[0] !== scales.shape[0],

  async describe({ codes, zeros, scales }, context) {
    const [inputs, words] = matrixShapeOf(codes);
    const [groups, outputs] = matrixShapeOf(scales);
    expectEntry(scales, 'float', [groups, outputs]);
    expectEntry(zeros, 'int32', [groups, words]);
    // The last two name kernels, which load this layout.
    const blockSize = groupSizeOf(inputs, groups, await statedGroupSizes(context, /gemm|exllama|ipex/));
    async function readZeroPoints([begin, end]: Rows, job?: Job): Promise<Tensor> {
      const columns = await readColumns(zeros, [Math.floor(begin / PER_WORD), Math.ceil(end / PER_WORD)], job);
      const skipped = begin % PER_WORD;
      return slice(turnWords(columns), [[skipped, skipped + end - begin]]);
    }
    const shape: [number, number] = [outputs, inputs];
    const readGrouping = () => ({ blockSize });
    const layer = { codes, scales, shape, outputsPerColumn: PER_WORD, turn: turnWords, readZeroPoints, readGrouping };
    return { ...transposedWeight(layer, `AWQ 4-bit, blocks of ${blockSize}`), packedAs: 'uint4' };
  },
};

/** Rows are plain bit streams. Those of scales and zero points are padded, which hides the group size. */
export const awqGemv: Scheme<'zeros' | 'scales'> = {
  ...NAMES,
  matches: ({ codes, scales }) => codes.shape[0] === scales.shape[0],

  async describe({ codes, zeros, scales }, context) {
    // GPTQ without `g_idx` has these shapes too where a group is one word.
    const method = textOf((await context.config())?.quant_method);
    if (method ? method === 'gptq' : await context.json('quantize_config.json'))
      return gptq.describe({ codes, zeros, scales }, context);
    const [outputs, words] = matrixShapeOf(codes);
    const inputs = PER_WORD * words;
    const [stated] = await statedGroupSizes(context, /gemv$/);
    const blockSize = stated === -1 ? inputs : stated;
    if (!isSize(blockSize)) refuseWithoutConfig('its group size');
    const groups = Math.ceil(inputs / blockSize);
    const multiple = blockSize < 128 ? Math.ceil(128 / blockSize) : 1;
    const zeroWords = multiple * Math.ceil(groups / PER_WORD / multiple);
    const arrays = [
      arrayOf(codes),
      expectEntry(zeros, 'int32', [outputs, zeroWords]),
      expectEntry(scales, 'float', [outputs, PER_WORD * zeroWords]),
    ];
    const reading = readingBy(async (rows, job) => {
      const read = await Promise.all(arrays.map((array) => readRows(array, rows, job)));
      const [codeRows, zeroRows, scaleRows] = read as [Tensor, Tensor, Tensor];
      const scale = slice(scaleRows, [null, [0, groups]]);
      const zeroPoint = unpack(packedRows(zeroRows, BITS, groups));
      return { ...packedRows(codeRows, BITS, inputs), scale, zeroPoint, axis: 1, blockSize };
    });
    return { shape: [outputs, inputs], encoding: `AWQ GEMV 4-bit, blocks of ${blockSize}`, ...reading };
  },
};
