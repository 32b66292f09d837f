export type Numbers = Float32Array | Float64Array;

/** The range and the sum are those of the finite values. */
export class Statistics {
  min = Number.POSITIVE_INFINITY;
  max = Number.NEGATIVE_INFINITY;
  sum = 0;
  finite = 0;
  zeros = 0;
  nans = 0;

  add(values: Numbers): void {
    let { min, max, finite, zeros, nans } = this;
    let sum = 0;
    for (let i = 0; i < values.length; i++) {
      const value = values[i] as number;
      if (Number.isNaN(value)) nans++;
      if (!Number.isFinite(value)) continue;
      if (value < min) min = value;
      if (value > max) max = value;
      if (value === 0) zeros++;
      sum += value;
      finite++;
    }
    Object.assign(this, { min, max, finite, zeros, nans, sum: this.sum + sum });
  }
}

export class Histogram {
  readonly counts: number[];

  constructor(
    private readonly min: number,
    private readonly max: number,
    bins: number,
  ) {
    this.counts = Array(min === max ? 1 : bins).fill(0);
  }

  edge(bin: number): number {
    const share = bin / this.counts.length;
    return this.min * (1 - share) + this.max * share;
  }

  add(values: Numbers): void {
    const { counts, min, max } = this;
    // Halves, so that the width of the range cannot overflow.
    const width = max / 2 - min / 2 || 1;
    for (let i = 0; i < values.length; i++) {
      const value = values[i] as number;
      if (!Number.isFinite(value)) continue;
      (counts[Math.min(counts.length - 1, Math.floor(((value / 2 - min / 2) / width) * counts.length))] as number)++;
    }
  }
}
