import { Call } from '../core/call.js';
import type { ErrorCode } from '../core/errors.js';
import type { Operand } from '../core/operand.js';
import { readFill, readInteger, readList, readOptions, requireInteger } from '../core/options.js';
import { publicCall, refuse, refuseValue } from '../core/refuse.js';
import { readIndices, readOperand } from '../core/tensors.js';
import type { AnyData, AnyTensorLike, OutOption, SameData, SameForm, TensorLike, TypedArray } from '../types.js';
import { readResult } from './results.js';

const OUT_KEYS = ['out'] as const;
const AXIS_KEYS = ['axis', 'out'] as const;
const PAD_KEYS = ['fill', 'out'] as const;

const MOST_TENSORS = 2 ** 20;

/** `null` is the whole axis. A negative bound counts from the end. */
export type SliceRange = readonly [begin: number, end?: number | undefined] | null;

/** `null` leaves the axis as it is. */
export type PadWidths = readonly [before: number, after: number] | null;

export interface AxisOptions<Data extends TypedArray = AnyData> extends OutOption<Data> {
  /** 0 by default. */
  axis?: number | undefined;
}

export interface PadOptions<Data extends TypedArray = AnyData> extends OutOption<Data> {
  /** 0 by default. For a quantized tensor it is a code: by default, the one that stands for zero. */
  fill?: number | bigint | boolean | undefined;
}

type Pair = [number?, number?];

/** Reads two whole numbers for each leading axis. With `mayOmitSecond`, one will do. */
function readPairs(value: unknown, name: string, form: string, code: ErrorCode, mayOmitSecond: boolean): Pair[] {
  return readList(value, name, (entry, axis): Pair => {
    if (entry === null || entry === undefined) return [];
    const label = `${name}[${axis}]`;
    if (typeof entry !== 'object') refuseValue('ARGUMENT', label, entry, `${form} or null, one for each leading axis`);
    const bounds = readList(entry, label, (bound) => bound);
    if (bounds.length > 2 || bounds.length < (mayOmitSecond ? 1 : 2))
      refuse('ARGUMENT', `${label} has ${bounds.length} entries; expected ${form}`);
    const readSecond = mayOmitSecond ? readInteger : requireInteger;
    return [requireInteger(bounds[0], `${label}[0]`, code), readSecond(bounds[1], `${label}[1]`, code)] as Pair;
  });
}

function callWithPairs(out: unknown, source: Operand, pairs: Pair[]): Call {
  const call = new Call(out).operand(source);
  for (const [first, second] of pairs) call.number(first).number(second);
  return call;
}

/** Copies a range of each leading axis. A bound outside its axis is an error, and is not clamped. */
export function slice<const T extends AnyTensorLike>(
  tensor: T,
  ranges: readonly (SliceRange | undefined)[],
  options?: OutOption<SameData<T>>,
): SameForm<T> {
  return publicCall('slice', () => {
    const { out } = readOptions(options, OUT_KEYS);
    const pairs = readPairs(ranges, 'ranges', '[begin, end]', 'INDEX', true);
    const source = readOperand(tensor, 'tensor');
    const call = callWithPairs(out, source, pairs).run((wasm) => wasm.slice(pairs.length));
    return readResult(call) as SameForm<T>;
  });
}

/** Copies the entries of one axis that `indices` names, as `numpy.take` and ONNX Gather do. */
export function take<const T extends AnyTensorLike>(
  tensor: T,
  indices: TensorLike,
  options?: AxisOptions<SameData<T>>,
): SameForm<T> {
  return publicCall('take', () => {
    const given = readOptions(options, AXIS_KEYS);
    const axis = readInteger(given.axis, 'axis', 'SHAPE') ?? 0;
    const source = readOperand(tensor, 'tensor');
    const picks = readIndices(indices, 'indices');
    const call = new Call(given.out)
      .operand(source)
      .tensor(picks)
      .run((wasm) => wasm.take(axis));
    return readResult(call) as SameForm<T>;
  });
}

/** The first entry of a tuple, or any entry of an array. */
type First<List extends readonly unknown[]> = List extends readonly [infer Entry, ...unknown[]] ? Entry : List[number];

/** Joins tensors of one dtype along an axis, in the first one's bit order. */
export function concat<const List extends readonly AnyTensorLike[]>(
  tensors: List,
  options?: AxisOptions<SameData<First<List>>>,
): SameForm<First<List>> {
  return publicCall('concat', () => {
    const given = readOptions(options, AXIS_KEYS);
    const axis = readInteger(given.axis, 'axis', 'SHAPE') ?? 0;
    if (!Array.isArray(tensors)) refuseValue('ARGUMENT', 'tensors', tensors, 'an array of tensors');
    const { length } = tensors;
    if (!(length <= MOST_TENSORS)) refuse('LIMIT', `tensors has ${length} entries; the limit is ${MOST_TENSORS}`);
    const sources = Array.from({ length }, (_, i) => readOperand(tensors[i], `tensors[${i}]`));
    const call = new Call(given.out);
    for (const source of sources) call.operand(source);
    call.run((wasm) => wasm.concat(length, axis));
    return readResult(call) as SameForm<First<List>>;
  });
}

/** Lengthens each leading axis at its two ends. */
export function pad<const T extends TensorLike>(
  tensor: T,
  widths: readonly (PadWidths | undefined)[],
  options?: PadOptions<SameData<T>>,
): SameForm<T> {
  return publicCall('pad', () => {
    const given = readOptions(options, PAD_KEYS);
    const fill = readFill(given.fill);
    const pairs = readPairs(widths, 'widths', '[before, after]', 'SHAPE', false);
    const source = readOperand(tensor, 'tensor');
    const call = callWithPairs(given.out, source, pairs).scalar(fill);
    return readResult(call.run((wasm) => wasm.pad(pairs.length))) as SameForm<T>;
  });
}
