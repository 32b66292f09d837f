import type { Picture, Statistics } from '../types.js';

const BINS = 64;
const SATURATION_IN_RMS = 3;

function statisticsOf(data: Float32Array): Statistics {
  let [zeros, nonFinite, squares] = [0, 0, 0];
  let [min, max] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for (let i = 0; i < data.length; i++) {
    const value = data[i] as number;
    if (!Number.isFinite(value)) nonFinite++;
    else {
      if (value === 0) zeros++;
      if (value < min) min = value;
      if (value > max) max = value;
      squares += value * value;
    }
  }
  const histogram = new Array<number>(BINS).fill(0);
  const binsPerUnit = max > min ? BINS / (max - min) : 0;
  for (let i = 0; i < data.length; i++) {
    const value = data[i] as number;
    if (value !== 0 && Number.isFinite(value)) {
      (histogram[Math.min(BINS - 1, Math.floor((value - min) * binsPerUnit))] as number)++;
    }
  }
  const rms = Math.sqrt(squares / Math.max(1, data.length - zeros - nonFinite));
  const colourLimit = Math.min(SATURATION_IN_RMS * rms, Math.max(0, -min, max));
  return { zeros, nonFinite, min, max, colourLimit, histogram };
}

export function pictureOf(data: Float32Array, matrixShape: [number, number]): Picture {
  return { data, matrixShape, statistics: statisticsOf(data) };
}
