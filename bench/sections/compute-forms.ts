// `linear` on each form in an arena, beside `dequantize` into `out` and then `linear` on float32, which it must not trail.
import {
  type AnyTensorLike,
  cast,
  densify,
  dequantize,
  linear,
  pack,
  quantize,
  type SparsifyOptions,
  sparsify,
  summarize,
  type Tensor,
} from 'tensorbits';
import { randomFloats, randomWords } from '../data.js';
import { blocksLike, DECODED_TYPES, randomWeights } from '../ggml-data.js';
import { inNewArena } from '../placement.js';
import { figure, table, verdict } from '../report.js';
import type { SectionOptions } from '../section.js';
import { race } from '../timing.js';

type Dense = Tensor<'float32'>;

const BATCH = 32;

/** Keeps a tenth of the blocks of `side` by `side`. */
function pruned({ data, shape }: Dense, side: number, options: SparsifyOptions): AnyTensorLike {
  const columns = shape[1]!;
  const draws = randomWords(data.length / side ** 2, 8);
  const blockOf = (i: number): number =>
    Math.floor(i / columns / side) * (columns / side) + Math.floor((i % columns) / side);
  return sparsify({ data: data.map((value, i) => (draws[blockOf(i)]! % 10 === 0 ? value : 0)), shape }, options);
}

const FORMS: Record<string, (dense: Dense) => AnyTensorLike> = {
  float16: (dense) => cast(dense, 'float16'),
  bfloat16: (dense) => cast(dense, 'bfloat16'),
  'float8e4m3fn by row': (dense) => quantize(dense, 'float8e4m3fn', { axis: 0 }),
  bits: (dense) => pack(dense, 'uint1', { threshold: 0 }),
  'int3 in blocks of 32': (dense) => quantize(dense, 'int3', { blockSize: 32 }),
  'int4 in blocks of 16': (dense) => quantize(dense, 'int4', { blockSize: 16 }),
  'int4 in blocks of 32': (dense) => quantize(dense, 'int4', { blockSize: 32 }),
  'uint4 in blocks of 128': (dense) => quantize(dense, 'uint4', { blockSize: 128 }),
  'nf4 in blocks of 64': (dense) => quantize(dense, 'nf4', { blockSize: 64 }),
  'int8 by row': (dense) => quantize(dense, 'int8', { axis: 0 }),
  'uint8 by row': (dense) => quantize(dense, 'uint8', { axis: 0 }),
  'int8 by column': (dense) => quantize(dense, 'int8', { axis: 1 }),
  'CSR, 10% full': (dense) => pruned(dense, 1, {}),
  'CSC, 10% full': (dense) => pruned(dense, 1, { traversalOrder: [1, 0] }),
  'blocks of 4 x 4, 10% full': (dense) => pruned(dense, 4, { blockShape: [4, 4] }),
  ...Object.fromEntries(
    DECODED_TYPES.map((ggmlType) => [
      ggmlType,
      ({ data, shape }: Dense) => {
        const blocks = blocksLike(data, ggmlType);
        const weights = { data: blocks, shape, ggmlType };
        // Random bytes would make some scales NaN, and products with those are worked out twice.
        return summarize(weights).nans > 0 ? { ...weights, data: blocks.map((byte) => byte & 0x3b) } : weights;
      },
    ]),
  ),
};

function expand(weights: AnyTensorLike, out: Float32Array): void {
  const fields = weights as object;
  if ('levels' in fields) densify(weights as never, { out });
  else if ('scale' in fields || 'ggmlType' in fields) dequantize(weights as never, { out });
  else cast(weights as never, 'float32', { out });
}

export async function report({ rounds, side, filter }: SectionOptions): Promise<void> {
  const row = table(
    'linear in an arena, in ms',
    'weights',
    'one vector',
    'expanded first',
    `${BATCH} vectors`,
    'expanded first',
    'target',
  );
  const dense: Dense = { data: randomWeights(side * side), dtype: 'float32', shape: [side, side] };
  for (const [name, make] of Object.entries(FORMS).filter(([name]) => filter.test(name))) {
    const place = inNewArena();
    const [weights, expanded] = [place(make(dense)), place(dense)];
    const times: number[] = [];
    for (const count of [1, BATCH]) {
      const x = place({ data: randomFloats(count * side, 4), shape: [count, side] });
      const direct = (): unknown => linear(x, weights);
      const inTwoSteps = (): unknown => {
        expand(weights, expanded.data);
        return linear(x, expanded);
      };
      const timed = await race({ direct, inTwoSteps }, count === 1 ? rounds : Math.min(rounds, 3));
      times.push(timed.direct, timed.inTwoSteps);
    }
    row(name, ...times.map(figure), verdict(times[0]! <= times[1]! && times[2]! <= times[3]!));
  }
}
