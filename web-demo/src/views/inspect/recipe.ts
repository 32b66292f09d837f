import type { QuantizedDType, QuantizeOptions } from 'tensorbits';

type CastDType = 'float32' | 'float16' | 'bfloat16';

/** How to compress a matrix. */
export interface Recipe {
  dtype: QuantizedDType | CastDType;
  scaling: QuantizeOptions;
  /** The share of the non-zero blocks to zero, smallest first. */
  pruning: number;
  blockShape: [number, number];
  isSparse: boolean;
}

/** These have range enough to need no scale. */
export function isCast(dtype: string): dtype is CastDType {
  return dtype === 'float32' || dtype === 'float16' || dtype === 'bfloat16';
}

/** The narrowest dtype that can number the blocks of a row. */
export function indexDTypeFor(blocksPerRow: number): QuantizedDType & `uint${number}` {
  return `uint${Math.max(1, Math.ceil(Math.log2(blocksPerRow)))}` as 'uint1';
}
