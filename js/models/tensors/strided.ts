// Presents an array with any strides, such as one in Fortran order, as the bytes of a row-major one.
import { pad, slice, take, transpose } from '../../api.js';
import { allocate } from '../io/errors.js';
import { type Job, startJob, withScratch } from '../io/job.js';
import { Lanes, mapConcurrently } from '../io/lanes.js';
import { checkLimit } from '../io/limits.js';
import { checkRange, type Region, readInto } from '../io/region.js';
import { countOf } from './stored-array.js';

/** Runs that lie closer than this are read along with what is between them. */
const SMALLEST_GAP = 2 ** 16;
const TILE_BYTES = 2 ** 21;
const MOST_RUNS_AT_ONCE = 2 ** 10;
/** Any stretch of the result may cost a pass over the array, so reads in order are served from bands this long. */
const BAND_BYTES = 3 * 2 ** 23;
/** A read that is longer than a band takes this many passes. */
const MOST_PASSES = 4;
/** A read that comes soon after another reads this many times as much. */
const GROWTH = 64;
const MANY_ROWS = 8;
const FREE_WINDOWS = 2 ** 16;

export interface Axis {
  readonly size: number;
  readonly stride: number;
}

const sizesOf = (axes: readonly Axis[]): number[] => axes.map(({ size }) => size);

/** From the first element to the end of the last. No axis is empty. */
export const spanOf = (axes: readonly Axis[]): number =>
  axes.reduce((span, { size, stride }) => span + (size - 1) * stride, 1);

export const isRowMajor = (axes: readonly Axis[]): boolean =>
  axes.every(({ size, stride }, i) => size === 1 || stride === countOf(sizesOf(axes.slice(i + 1))));

const byStride = (axes: readonly Axis[]): Axis[] =>
  axes.filter(({ stride }) => stride > 0).sort((a, b) => b.stride - a.stride);
/** The axes whose steps overlap, as sliding windows do. Each step is a read of its own. */
const overlapping = (axes: readonly Axis[]): Axis[] =>
  axes.filter(({ stride }, i) => stride < spanOf(axes.slice(i + 1)));

/** Drops the gaps from a span of bytes. The axes do not overlap, and their strides descend. */
function dropGaps(span: Uint8Array, axes: readonly Axis[], out: Uint8Array): void {
  let [data, height] = [span, 1];
  for (const [i, { size, stride }] of axes.entries()) {
    const [width, kept] = [data.length / height, spanOf(axes.slice(i + 1))];
    if (kept < stride) {
      if (width < size * stride) data = pad({ data, shape: [height, width] }, [null, [0, size * stride - width]]).data;
      data = slice({ data, shape: [height * size, stride] }, [null, [0, kept]]).data;
    }
    height *= size;
  }
  out.set(data);
}

/** Fills `out` with the bytes that `axes` pick from `start` on. Their strides descend. */
async function gather(source: Region, start: number, axes: readonly Axis[], out: Uint8Array, job: Job): Promise<void> {
  const [{ size, stride } = { size: 1, stride: 1 }, ...inner] = axes;
  const [span, innerSpan] = [spanOf(axes), spanOf(inner)];
  const takesGaps = stride - innerSpan < SMALLEST_GAP && overlapping(axes).length === 0;
  if (takesGaps && span === out.length) return readInto(source, start, out, job);
  if (takesGaps && span <= TILE_BYTES) {
    // With the gap after the last run, it need not be padded.
    const length = start + size * stride <= source.size ? size * stride : span;
    return withScratch(job, async (scratch) => dropGaps(await source.read(start, length, scratch), axes, out));
  }
  const areRuns = !takesGaps && isRowMajor(inner);
  const step = takesGaps ? Math.max(1, Math.floor(TILE_BYTES / stride)) : 1;
  const isNested = innerSpan > TILE_BYTES || overlapping(inner).length > 0;
  const atOnce = isNested ? 1 : Math.min(MOST_RUNS_AT_ONCE, Math.ceil((2 * TILE_BYTES) / (step * innerSpan)));
  function readStep(first: number): Promise<void> {
    const [at, count] = [start + first * stride, Math.min(step, size - first)];
    const target = out.subarray(first * (out.length / size), (first + count) * (out.length / size));
    if (areRuns) return readInto(source, at, target, job);
    return gather(source, at, count > 1 ? [{ size: count, stride }, ...inner] : inner, target, job);
  }
  // Reads that are asked for together are planned together.
  const wave = takesGaps ? 2 : atOnce;
  for (let first = 0; first < size; first += wave * step) {
    const firsts = Array.from({ length: Math.min(wave, Math.ceil((size - first) / step)) }, (_, i) => first + i * step);
    await mapConcurrently(firsts, wave, readStep);
  }
}

/** Gathers a box of bytes in the order of the file, and then transposes it and repeats what has a stride of 0. */
async function readBox(source: Region, start: number, box: readonly Axis[], out: Uint8Array, job: Job): Promise<void> {
  const axes = box.filter(({ size }) => size > 1);
  const stored = axes.filter(({ stride }) => stride > 0);
  const sorted = byStride(axes);
  const order = stored.map((axis) => sorted.indexOf(axis));
  await withScratch(job, async (scratch) => {
    let data = scratch.allocate(countOf(sizesOf(stored)));
    await gather(source, start, sorted, data, job);
    data = transpose({ data, shape: sizesOf(sorted) }, order, stored.length === axes.length ? { out } : {}).data;
    const shape = axes.map(({ size, stride }) => (stride > 0 ? size : 1));
    for (const [axis, { size, stride }] of axes.entries()) {
      if (stride === 0) data = take({ data, shape }, allocate<Int32Array>(Int32Array, size), { axis }).data;
      shape[axis] = size;
    }
    if (stored.length < axes.length) out.set(data);
  });
}

/** A run of the result is at most two boxes for each axis. */
async function readRun(
  source: Region,
  axes: readonly Axis[],
  offset: number,
  out: Uint8Array,
  job: Job,
): Promise<void> {
  const units = axes.map((_, i) => countOf(sizesOf(axes.slice(i + 1))));
  for (let filled = 0; filled < out.length; ) {
    const [at, left] = [offset + filled, out.length - filled];
    const indices = axes.map(({ size }, i) => Math.floor(at / (units[i] as number)) % size);
    const start = axes.reduce((sum, { stride }, i) => sum + stride * (indices[i] as number), 0);
    const top = units.findIndex((unit) => at % unit === 0 && unit <= left);
    const [{ size, stride }, unit] = [axes[top] as Axis, units[top] as number];
    const count = Math.min(size - (indices[top] as number), Math.floor(left / unit));
    const box = [{ size: count, stride }, ...axes.slice(top + 1)];
    await readBox(source, start, box, out.subarray(filled, filled + count * unit), job);
    filled += count * unit;
  }
}

class StridedRegion implements Region {
  readonly size: number;
  readonly #turns = new Lanes(1);
  /** The stretch that was last read from the source, and its bytes if it was read ahead. */
  #last = { start: 0, end: 0 };
  #band: WeakRef<Uint8Array> | undefined;
  /** How far reads have gone from the start without a gap. */
  #covered = 0;

  constructor(
    private readonly source: Region,
    private readonly axes: readonly Axis[],
  ) {
    this.size = countOf(sizesOf(axes));
  }

  get memory(): Uint8Array | undefined {
    return this.source.memory;
  }

  async read(offset: number, length: number, job = startJob()): Promise<Uint8Array> {
    checkRange(this.size, offset, length, 'a read');
    const out = job.allocate(length);
    // The job's own memory would be held until its last piece is read.
    const own = { ...startJob(job.signal), keep: job.keep };
    await this.#turns.run([() => this.#fill(out, offset, own)], job.signal)[0];
    return out;
  }

  async #fill(out: Uint8Array, offset: number, job: Job): Promise<void> {
    const end = offset + out.length;
    for (let at = offset; at < end; ) at += await this.#fillStart(out.subarray(at - offset), at, out.length, job);
    if (offset <= this.#covered) this.#covered = Math.max(this.#covered, end);
    if (this.#covered === this.size) await this.source.check?.(job);
  }

  /** Fills the start of `out`, and gives how much. */
  async #fillStart(out: Uint8Array, offset: number, asked: number, job: Job): Promise<number> {
    const { start, end } = this.#last;
    const kept = this.#band?.deref();
    if (kept && offset >= start && offset < end) {
      const known = kept.subarray(offset - start, Math.min(end - start, offset - start + out.length));
      out.set(known);
      job.keep(kept);
      return known.length;
    }
    const ahead = offset >= start && offset < end + BAND_BYTES ? Math.min(BAND_BYTES, GROWTH * (end - start)) : 0;
    const wanted = Math.min(out.length, Math.max(BAND_BYTES, Math.ceil(asked / MOST_PASSES)));
    const length = this.#toRowEnd(offset, Math.min(this.size - offset, Math.max(wanted, ahead)));
    const isAhead = length > out.length;
    const band = isAhead && (kept && kept.length >= length ? kept : job.allocate(length));
    this.#band = undefined;
    await readRun(this.source, this.axes, offset, (band || out).subarray(0, length), job);
    this.#last = { start: offset, end: offset + length };
    if (!band) return length;
    this.#band = new WeakRef(band);
    job.keep(band);
    return 0;
  }

  /** A stretch that ends within a row takes another pass for that row. */
  #toRowEnd(offset: number, length: number): number {
    const row = this.size / (this.axes[0] as Axis).size;
    return length > MANY_ROWS * row ? length - ((offset + length) % row) : length;
  }
}

/** `source` starts with the first element. The strides count elements of `width` bytes, and no axis is empty. */
export function stridedRegion(source: Region, axes: readonly Axis[], width: number): Region {
  const windows = countOf(sizesOf(overlapping(byStride(axes))));
  checkLimit(windows, FREE_WINDOWS + spanOf(axes), 'the number of overlapping windows in a view');
  const ofBytes = axes.map(({ size, stride }) => ({ size, stride: stride * width }));
  return new StridedRegion(source, [...ofBytes.filter(({ size }) => size > 1), { size: width, stride: 1 }]);
}
