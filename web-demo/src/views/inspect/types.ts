import type { Model, ModelTensor } from 'tensorbits/models';

/** The files that were chosen together. `id` lets the worker know them again, since a message carries copies. */
export interface ModelFiles {
  id: number;
  files: File[];
}

export interface TensorEntry extends Pick<ModelTensor, 'name' | 'shape' | 'encoding' | 'byteLength'> {
  index: number;
}

export interface ModelSummary {
  fileName: string;
  format: Model['format'];
  tensors: TensorEntry[];
}

/** A tensor, or some rows of its first axis. */
export interface SliceAddress {
  source: ModelFiles;
  index: number;
  rows?: [number, number] | undefined;
}

/** The range and the histogram cover finite values only, and the histogram leaves out zeros. */
export interface Statistics {
  zeros: number;
  nonFinite: number;
  min: number;
  max: number;
  /** The magnitude at which colours saturate, so that a few outliers do not wash out the rest. */
  colourLimit: number;
  histogram: number[];
}

/** Numbers of any shape, seen as a matrix. */
export interface Picture {
  data: Float32Array;
  matrixShape: [number, number];
  statistics: Statistics;
}

export interface CompressionResult {
  difference: Picture;
  bytes: number;
  rmsError: number;
  signalToNoise: number;
  /** Blocks whose largest magnitude is no more than this were zeroed. */
  threshold: number | undefined;
}
