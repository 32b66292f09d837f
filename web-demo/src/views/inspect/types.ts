import type { ModelSource } from '../../model/types.js';
import type { NumberType } from './recipe.js';
import type { Cut } from './slicing.js';

/** A tensor, or a part of it. */
export interface SliceAddress {
  source: ModelSource;
  index: number;
  cut: Cut;
}

/** The range and the histogram cover finite values only, and the histogram leaves out zeros. */
export interface Statistics {
  zeros: number;
  nonFinite: number;
  min: number | bigint;
  max: number | bigint;
  /** The magnitude at which colours saturate, so that a few outliers do not wash out the rest. */
  colourLimit: number;
  histogram: number[];
}

/** float32, unless that would round the tensor's numbers. */
export type Values = Float32Array | Float64Array | Int32Array | Uint32Array | BigInt64Array | BigUint64Array;

/** Numbers of any shape, seen as a matrix. */
export interface Picture {
  data: Values;
  matrixShape: [number, number];
  statistics: Statistics;
}

/** What is compressed. */
export interface Matrix {
  data: Float32Array;
  shape: [number, number];
}

/** How many of the non-zero blocks were zeroed. */
export interface Pruned {
  count: number;
  of: number;
}

export interface CompressionResult {
  rmsError: number;
  signalToNoise: number;
  difference: Picture;
  bytes: number;
  pruned: Pruned | undefined;
}

export interface Point {
  dtype: NumberType;
  /** For each weight, scales included. */
  bits: number;
  rmsError: number;
}

export interface Comparison {
  /** How many values were compressed. */
  count: number;
  points: Point[];
  unfit: NumberType[];
}
