// BitNet's ternary weights, as transformers packs them. A code is the weight plus 1, and field `i` of each byte belongs
// to quarter `i` of the outputs.

import { cast, concat, pack, slice, type Tensor, tensor, transpose, unpack } from '../../api.js';
import { quote, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import type { Rows } from '../tensors/rows.js';
import { countOf, readRows } from '../tensors/stored-array.js';
import { arrayOf, isWideFloat, matrixShapeOf, viewOf } from './companions.js';
import { expectMethod, refuseWithoutConfig, textOf } from './config.js';
import { readingBy, type Scheme } from './scheme.js';

const QUARTERS = [0, 1, 2, 3];

export const bitnet: Scheme<'scale'> = {
  name: 'BitNet',
  types: /^uint8/,
  ending: 'weight',
  needed: { scale: 'weight_scale' },
  matches: ({ codes, scale }) => codes.shape.length === 2 && isWideFloat(scale) && countOf(scale.shape) === 1,

  async describe({ codes, scale }, context) {
    const config = await context.config();
    if (!config?.quant_method) refuseWithoutConfig('how its codes are packed');
    expectMethod(config, 'bitnet');
    const linear = textOf(config.linear_class) || 'bitlinear';
    if (!/^(auto)?bitlinear$/.test(linear)) refuseFile(`the config's linear_class is ${quote(linear)}`);
    const [height, inputs] = matrixShapeOf(codes);
    const fields = viewOf(codes, 'uint2', [height, inputs, 4]);

    async function readQuarter(quarter: number, rows: Rows, job?: Job): Promise<Tensor> {
      const [begin, end] = rows.map((row) => Math.min(Math.max(row - quarter * height, 0), height)) as [number, number];
      const planes = transpose(unpack(await readRows(fields, [begin, end], job)), [2, 0, 1]);
      return { ...slice(planes, [[quarter, quarter + 1]]), shape: [end - begin, inputs] };
    }
    const form = readingBy(async (rows, job) => {
      const [stored, ...quarters] = await Promise.all([
        readRows(arrayOf(scale), undefined, job),
        ...QUARTERS.map((quarter) => readQuarter(quarter, rows, job)),
      ]);
      const factor = cast(stored, 'float32').data[0] as number;
      return {
        ...pack(concat(quarters), 'uint2'),
        scale: tensor(linear === 'bitlinear' ? 1 / factor : factor),
        zeroPoint: tensor(1, { dtype: 'uint8' }),
      };
    });
    return { shape: [4 * height, inputs], encoding: 'BitNet ternary', isRowMajor: false, ...form };
  },
};
