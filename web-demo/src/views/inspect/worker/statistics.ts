import { summarize, topK } from 'tensorbits';
import type { Picture, Statistics, Values } from '../types.js';

const BINS = 64;
const SATURATION_IN_RMS = 3;

/** The root of the mean square of the finite values. */
export function rmsOf({ mean, deviation }: { mean: number; deviation: number }): number {
  return Math.hypot(mean, deviation);
}

function histogramWithoutZeros(data: Values, zeros: number, range: [number, number]): number[] {
  const countsOf = (values: Values): number[] => [...(summarize(values, { bins: BINS, range }).histogram ?? [])];
  const binOfZero = countsOf(Float32Array.of(0));
  return countsOf(data).map((count, bin) => count - zeros * (binOfZero[bin] ?? 0));
}

function statisticsOf(data: Values): Statistics {
  const summary = summarize(data);
  const { count, zeros, min, max } = summary;
  const nonFinite = summary.nans + summary.infinities;
  if (nonFinite === count) return { zeros, nonFinite, min, max, colourLimit: 0, histogram: [] };
  const finite = count - nonFinite;
  const rmsOfNonZeros = rmsOf(summary) * Math.sqrt(finite / Math.max(1, finite - zeros));
  // A summary is in float64, which rounds the largest integers.
  const extreme = (largest: boolean): number | bigint => topK(data, 1, { largest }).values.data[0] as bigint;
  const hasBigints = typeof data[0] === 'bigint';
  return {
    zeros,
    nonFinite,
    min: hasBigints ? extreme(false) : min,
    max: hasBigints ? extreme(true) : max,
    colourLimit: Math.min(SATURATION_IN_RMS * rmsOfNonZeros, Math.max(-min, max)),
    histogram: histogramWithoutZeros(data, zeros, [min, max]),
  };
}

export function pictureOf(data: Values, matrixShape: [number, number]): Picture {
  return { data, matrixShape, statistics: statisticsOf(data) };
}
