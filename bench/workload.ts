import type { Tensor, TypedArray } from 'tensorbits';
import type { Place } from './placement.js';

/** One ONNX operator, applied to inputs that are fed at run time. */
export interface OnnxJob {
  operator: string;
  /** For an operator that is not a standard one. */
  domain?: string;
  inputs: Tensor[];
  /** Further inputs, which are stored in the model. */
  weights?: Tensor[];
  attributes?: Record<string, number | number[]>;
  /** Where the operator does only a part of the job, or its result has another form. */
  check?(result: ArrayLike<number | bigint>): boolean;
}

export interface TfjsJob {
  operation: 'sparseToDense' | 'transpose' | 'gather' | 'normalize' | 'argMax';
  inputs: Tensor[];
  sizes?: number[];
  check?(result: ArrayLike<number | bigint>): boolean;
}

/** One job with its data, as each contestant does it. */
export interface Job<Result extends TypedArray = TypedArray> {
  /** What the floor copies in. */
  inputs: ArrayBufferView[];
  allocate(): Result;
  /** An operation without an `out` option ignores it. */
  library(out: Result | undefined): TypedArray;
  /**
   * The best plain JavaScript that we can write. `isZeroed` says that `out` is fresh. It reads no constant of its module
   * in an inner loop, since bundlers turn those into variables.
   */
  loop(out: Result, isZeroed: boolean): void;
  /** The library makes a fresh result either way, so the others do too. */
  alwaysFresh?: boolean;
  /** What the floor copies out, where that is more than the array that is compared. */
  resultBytes?: number;
  tolerance?: number;
  onnx?: OnnxJob;
  tfjs?: TfjsJob;
}

export interface Workload {
  name: string;
  code: string;
  /** The most that the library may take, in floors. Without it, the target is to be ahead of the loop. */
  floors?: number;
  /** For products and searches: how many times faster than the loop, or than onnxruntime, an arena is to be. */
  lead?: number;
  onnxLead?: number;
  /** For a job that is too short to time alone at any size. */
  callsPerRound?: number;
  /** Makes a job of about `side * side` elements. `side` is a multiple of 64. The library's inputs go through `place`. */
  prepare(side: number, place: Place): Job;
}

/** Lets TypeScript infer a job's result type. */
export function job<Result extends TypedArray>(description: Job<Result>): Job {
  return description;
}
