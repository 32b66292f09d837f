import { Call } from '../core/call.js';
import { readDType } from '../core/dtypes.js';
import { readBoolean, readChoice, readInteger, readIntegers, readNumber, readOptions } from '../core/options.js';
import { publicCall } from '../core/refuse.js';
import { readOptionalTensor, readTensor, readUnscaledTensor } from '../core/tensors.js';
import { EPS_MODES } from '../generated/tables.js';
import type {
  AnyData,
  DTypeOf,
  IntList,
  OutOption,
  SameData,
  SameElements,
  TensorLike,
  TensorResult,
  TypedArray,
} from '../types.js';
import { readResult } from './results.js';

const INDEX_DTYPES = ['int32', 'int64'] as const;
const GATHER_KEYS = ['axis', 'out'] as const;
const MVN_KEYS = ['axes', 'normalizeVariance', 'eps', 'epsMode', 'out'] as const;
const CTC_KEYS = ['sequenceLengths', 'blankIndex', 'mergeRepeated', 'classesDtype', 'lengthsDtype'] as const;

export interface GatherOptions<Data extends TypedArray = AnyData> extends OutOption<Data> {
  /** 0 by default. */
  axis?: number | undefined;
}

/** Picks from `data` along one axis; the result has the shape of `indices`. Negative indices count from the end. */
export function gatherElements<const T extends TensorLike>(
  data: T,
  indices: TensorLike,
  options?: GatherOptions<SameData<T>>,
): SameElements<T> {
  return publicCall('gatherElements', () => {
    const given = readOptions(options, GATHER_KEYS);
    const axis = readInteger(given.axis, 'axis', 'SHAPE') ?? 0;
    const source = readTensor(data, 'data');
    const picks = readUnscaledTensor(indices, 'indices', 'exact');
    const call = new Call(given.out)
      .operand(source)
      .tensor(picks)
      .run((wasm) => wasm.gatherElements(axis));
    return readResult(call, source) as SameElements<T>;
  });
}

export interface MvnOptions<Data extends TypedArray = AnyData> extends OutOption<Data> {
  axes: IntList;
  /** True by default; false only subtracts the mean. */
  normalizeVariance?: boolean | undefined;
  /** 1e-9 by default. */
  eps?: number | undefined;
  /** `'inside_sqrt'` by default. */
  epsMode?: (typeof EPS_MODES)[number] | undefined;
}

/** Mean-variance normalization of a 16-, 32- or 64-bit float tensor over any set of axes. */
export function mvn<const T extends TensorLike>(data: T, options: MvnOptions<SameData<T>>): TensorResult<DTypeOf<T>> {
  return publicCall('mvn', () => {
    const given = readOptions(options, MVN_KEYS);
    const { axes: givenAxes = [] } = given;
    const axes = readIntegers(givenAxes, 'axes');
    const normalizeVariance = readBoolean(given.normalizeVariance, 'normalizeVariance') ?? true;
    const eps = readNumber(given.eps, 'eps') ?? Number.NaN;
    const epsMode = readChoice(given.epsMode, 'epsMode', EPS_MODES) ?? 0;
    const source = readUnscaledTensor(data, 'data');
    return new Call(given.out)
      .tensor(source)
      .list(axes)
      .run((wasm) => wasm.mvn(normalizeVariance, eps, epsMode)).result as TensorResult<DTypeOf<T>>;
  });
}

type IndexDType = (typeof INDEX_DTYPES)[number];

export interface CtcOptions<Classes extends IndexDType = IndexDType, Lengths extends IndexDType = IndexDType> {
  /** How many frames of each sequence to decode; all by default. */
  sequenceLengths?: TensorLike | undefined;
  /** The last class by default. */
  blankIndex?: number | undefined;
  /** True by default. */
  mergeRepeated?: boolean | undefined;
  classesDtype?: Classes | undefined;
  lengthsDtype?: Lengths | undefined;
}

export interface CtcResult<Classes extends IndexDType = 'int32', Lengths extends IndexDType = 'int32'> {
  /** `[batch, time]`, padded with -1. */
  classes: TensorResult<Classes>;
  /** `[batch]`. */
  lengths: TensorResult<Lengths>;
  /** The time step where each class began, padded with -1. */
  frames: TensorResult<'int32'>;
  /** The input value at that step, padded with 0. */
  scores: TensorResult<'float32'>;
}

function readIndexDType(value: unknown, name: string): number {
  return readDType(INDEX_DTYPES[readChoice(value, name, INDEX_DTYPES) ?? 0], name).code;
}

/** Best-path CTC decoding of `[batch, time, classes]` or `[time, classes]` logits. */
export function ctcGreedyDecode<Classes extends IndexDType = 'int32', Lengths extends IndexDType = 'int32'>(
  logits: TensorLike,
  options?: CtcOptions<Classes, Lengths>,
): CtcResult<Classes, Lengths> {
  return publicCall('ctcGreedyDecode', () => {
    const given = readOptions(options, CTC_KEYS);
    const blankIndex = readInteger(given.blankIndex, 'blankIndex', 'INDEX') ?? Number.NaN;
    const mergeRepeated = readBoolean(given.mergeRepeated, 'mergeRepeated') ?? true;
    const classesDtype = readIndexDType(given.classesDtype, 'classesDtype');
    const lengthsDtype = readIndexDType(given.lengthsDtype, 'lengthsDtype');
    const sequenceLengths = readOptionalTensor(given.sequenceLengths, 'sequenceLengths', 'exact');
    const source = readUnscaledTensor(logits, 'logits');
    const call = new Call()
      .tensor(source)
      .tensor(sequenceLengths)
      .run((wasm) => wasm.ctcGreedyDecode(blankIndex, mergeRepeated, classesDtype, lengthsDtype));
    return {
      classes: call.result,
      lengths: call.output('lengths'),
      frames: call.output('frames'),
      scores: call.output('scores'),
    } as unknown as CtcResult<Classes, Lengths>;
  });
}
