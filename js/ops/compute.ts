import { Call } from '../core/call.js';
import { bitsOf, FLOAT32 } from '../core/dtypes.js';
import { isNumbers } from '../core/numbers.js';
import type { Operand } from '../core/operand.js';
import {
  isRecord,
  readBoolean,
  readChoice,
  readFields,
  readInteger,
  readList,
  readNumber,
  readOptions,
  requireInteger,
} from '../core/options.js';
import { publicCall, refuse, refuseValue } from '../core/refuse.js';
import { readOperand, readOptionalTensor, readUnscaledTensor } from '../core/tensors.js';
import { METRICS } from '../generated/tables.js';
import type {
  AnyTensorLike,
  DataOf,
  DTypeOf,
  GgmlTensorLike,
  OutOption,
  TensorIn,
  TensorLike,
  TensorResult,
} from '../types.js';

const LINEAR_KEYS = ['bias', 'out'] as const;
const NEAREST_KEYS = ['k', 'metric', 'among'] as const;
const TOP_K_KEYS = ['axis', 'largest'] as const;
const SUMMARIZE_KEYS = ['bins', 'range', 'onto'] as const;
/** In the order of the C++ struct. */
const COUNTS = ['count', 'zeros', 'nans', 'infinities'] as const;
const STATISTICS = ['min', 'max', 'mean', 'deviation'] as const;
const SUMMARY_FIELDS = [...COUNTS, ...STATISTICS];

/** Plain numbers are as fine as the matrix's, so that a copy of a row equals that row. */
function readVectors(vectors: unknown, name: string, matrix: Operand): Operand {
  const { dtype } = matrix.parameters?.scale ?? matrix;
  return readUnscaledTensor(vectors, name, dtype !== FLOAT32 && bitsOf(dtype) > 24 ? 'exact' : 'float32');
}

export interface LinearOptions extends OutOption<Float32Array> {
  /** `[N]`. */
  bias?: TensorLike | undefined;
}

/** `x · weightsᵀ + bias`, for `x` of `[..., K]` and `weights` of `[N, K]` in any form, which are not expanded. */
export function linear(x: TensorLike, weights: AnyTensorLike, options?: LinearOptions): TensorResult<'float32'> {
  return publicCall('linear', () => {
    const given = readOptions(options, LINEAR_KEYS);
    const matrix = readOperand(weights, 'weights', 'float32');
    const vectors = readVectors(x, 'x', matrix);
    const bias = readOptionalTensor(given.bias, 'bias', 'float32');
    return new Call(given.out)
      .tensor(vectors)
      .operand(matrix)
      .tensor(bias)
      .run((wasm) => wasm.linear()).result as TensorResult<'float32'>;
  });
}

export type Metric = (typeof METRICS)[number];

export interface NearestOptions {
  /** 10 by default. */
  k?: number | undefined;
  /** `'dot'` by default. */
  metric?: Metric | undefined;
  /** A `uint1` or `bool` mask of `[N]`. Only its rows are searched. */
  among?: TensorLike | undefined;
}

/** Both are `[k]` for one query and `[Q, k]` for several, best first. */
export interface NearestResult {
  indices: TensorResult<'int32'>;
  scores: TensorResult<'float32'>;
}

/** The best rows of a `table` of `[N, K]` in any form, for `queries` of `[K]` or `[Q, K]`. */
export function nearest(queries: TensorLike, table: AnyTensorLike, options?: NearestOptions): NearestResult {
  return publicCall('nearest', () => {
    const given = readOptions(options, NEAREST_KEYS);
    const k = readInteger(given.k, 'k', 'ARGUMENT') ?? Number.NaN;
    const metric = readChoice(given.metric, 'metric', METRICS) ?? 0;
    const matrix = readOperand(table, 'table', 'float32');
    const vectors = readVectors(queries, 'queries', matrix);
    const among = readOptionalTensor(given.among, 'among');
    const call = new Call()
      .tensor(vectors)
      .operand(matrix)
      .tensor(among)
      .run((wasm) => wasm.nearest(k, metric));
    return { indices: call.output('indices'), scores: call.output('scores') } as NearestResult;
  });
}

export interface TopKOptions {
  /** The last by default. */
  axis?: number | undefined;
  /** True by default; false gives the smallest. */
  largest?: boolean | undefined;
}

export interface TopKResult<Values = TensorResult> {
  values: Values;
  indices: TensorResult<'int32'>;
}

type TopValues<T> = T extends { scale: unknown } | { levels: unknown } | GgmlTensorLike
  ? TensorResult<'float32'>
  : TensorIn<DTypeOf<T>, T>;

/** The `k` largest or smallest elements along an axis, in order, with their indices. */
export function topK<const T extends AnyTensorLike>(
  tensor: T,
  k: number,
  options?: TopKOptions,
): TopKResult<TopValues<T>> {
  return publicCall('topK', () => {
    const given = readOptions(options, TOP_K_KEYS);
    const count = requireInteger(k, 'k', 'ARGUMENT');
    const axis = readInteger(given.axis, 'axis', 'SHAPE') ?? -1;
    const largest = readBoolean(given.largest, 'largest') ?? true;
    const source = readOperand(tensor, 'tensor');
    const call = new Call().operand(source).run((wasm) => wasm.topK(count, axis, largest));
    return { values: call.result, indices: call.output('indices') } as TopKResult<TopValues<T>>;
  });
}

/** `min`, `max`, `mean` and `deviation` are those of the finite elements, or NaN if there is none. */
export interface Summary {
  count: number;
  zeros: number;
  nans: number;
  infinities: number;
  min: number;
  max: number;
  mean: number;
  deviation: number;
  /** With `bins`. */
  histogram?: DataOf<'float64'>;
}

export interface SummarizeOptions {
  /** Asks for a histogram of this many equal bins. */
  bins?: number | undefined;
  /** What the bins cover: `[min, max]` by default. */
  range?: readonly number[] | undefined;
  /** The summary of earlier pieces, which the result then includes. With `bins` it needs a `range`. */
  onto?: Summary | undefined;
}

function readRange(range: unknown, bins: number | undefined): number[] {
  if (range === undefined) return [];
  if (bins === undefined) refuse('ARGUMENT', 'range was given without bins; expected both');
  const ends = readList(range, 'range', (end) => readNumber(end ?? null, 'an end of range') as number);
  return ends.length === 2 ? ends : refuseValue('ARGUMENT', 'range', range, 'two numbers');
}

function readSummary(onto: unknown, bins: number | undefined): { fields: number[]; histogram?: unknown } {
  if (onto === undefined) return { fields: [] };
  const given = readFields(onto, 'onto', [...SUMMARY_FIELDS, 'histogram']);
  const { histogram } = given;
  if ((histogram === undefined) !== (bins === undefined))
    refuse('ARGUMENT', 'only one of bins and a histogram in onto was given; expected the options that made onto');
  const fields = SUMMARY_FIELDS.map((key, i) => {
    const field = given[key];
    if (i < COUNTS.length) return requireInteger(field, `onto.${key}`, 'ARGUMENT');
    return typeof field === 'number' ? field : refuseValue('ARGUMENT', `onto.${key}`, field, 'a number');
  });
  return { fields, histogram };
}

/** Counts and statistics of a tensor's numbers, in any form. */
export function summarize(
  tensor: AnyTensorLike,
  options: SummarizeOptions & { bins: number },
): Summary & { histogram: DataOf<'float64'> };
export function summarize(tensor: AnyTensorLike, options?: SummarizeOptions): Summary;
export function summarize(tensor: AnyTensorLike, options?: SummarizeOptions): Summary {
  return publicCall('summarize', () => {
    const given = readOptions(options, SUMMARIZE_KEYS);
    const bins = readInteger(given.bins, 'bins', 'ARGUMENT');
    const [lowest = Number.NaN, highest = Number.NaN] = readRange(given.range, bins);
    const onto = readSummary(given.onto, bins);
    const earlier = readOptionalTensor(onto.histogram, 'onto.histogram', 'exact');
    // The answer is in plain numbers too, so nothing is gained by rounding them.
    const numbers = isRecord(tensor) && tensor.scale === undefined ? tensor.data : tensor;
    const source = readOperand(tensor, 'tensor', isNumbers(numbers) ? 'exact' : 'float32');
    const call = new Call().operand(source).tensor(earlier);
    for (let i = 0; i < SUMMARY_FIELDS.length; i++) call.number(onto.fields[i]);
    const fields = call.run((wasm) => wasm.summarize(bins ?? Number.NaN, lowest, highest)).reply('summary') as number[];
    const summary = Object.fromEntries(SUMMARY_FIELDS.map((key, i) => [key, fields[i]])) as unknown as Summary;
    if (bins !== undefined) summary.histogram = call.output('histogram')?.data as Float64Array;
    return summary;
  });
}
