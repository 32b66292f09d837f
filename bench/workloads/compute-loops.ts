// Products and searches in plain JavaScript, written to win: whole words, several sums, and a query of doubles.
import { FLOAT16_VALUES } from './numbers.js';

/** Writes each row's product with `x`. */
export type Products = (x: Float64Array, out: Float32Array) => void;

export function float32Products(weights: Float32Array): Products {
  return (x, out) => {
    const w = weights;
    for (let row = 0, at = 0; row < out.length; row++) {
      let a = 0;
      let b = 0;
      let c = 0;
      let d = 0;
      for (let k = 0; k < x.length; k += 4, at += 4) {
        a += x[k]! * w[at]!;
        b += x[k + 1]! * w[at + 1]!;
        c += x[k + 2]! * w[at + 2]!;
        d += x[k + 3]! * w[at + 3]!;
      }
      out[row] = a + b + c + d;
    }
  };
}

/** For blocks of 32. `flip` turns unsigned codes around 8 into signed ones. */
export function int4Products(codes: Int32Array, blockScales: Float32Array, flip = 0): Products {
  return (x, out) => {
    const words = codes;
    const scales = blockScales;
    const mask = flip | 0;
    for (let row = 0, at = 0, block = 0; row < out.length; row++) {
      let sum = 0;
      for (let k = 0; k < x.length; ) {
        let a = 0;
        let b = 0;
        for (const end = k + 32; k < end; k += 8) {
          const w = words[at++]! ^ mask;
          a +=
            x[k]! * ((w << 28) >> 28) +
            x[k + 1]! * ((w << 24) >> 28) +
            (x[k + 2]! * ((w << 20) >> 28) + x[k + 3]! * ((w << 16) >> 28));
          b +=
            x[k + 4]! * ((w << 12) >> 28) +
            x[k + 5]! * ((w << 8) >> 28) +
            (x[k + 6]! * ((w << 4) >> 28) + x[k + 7]! * (w >> 28));
        }
        sum += (a + b) * scales[block++]!;
      }
      out[row] = sum;
    }
  };
}

export function q4_0Products(blocks: Uint8Array): Products {
  return (x, out) => {
    const view = new DataView(blocks.buffer, blocks.byteOffset, blocks.byteLength);
    const halves = FLOAT16_VALUES;
    for (let row = 0, at = 0; row < out.length; row++) {
      let sum = 0;
      for (let k = 0; k < x.length; k += 16) {
        const scale = halves[view.getUint16(at, true)]!;
        at += 2;
        let a = 0;
        let b = 0;
        for (const end = k + 16; k < end; k += 4, at += 4) {
          const w = view.getInt32(at, true) ^ 0x88888888;
          a +=
            x[k]! * ((w << 28) >> 28) +
            x[k + 1]! * ((w << 20) >> 28) +
            (x[k + 2]! * ((w << 12) >> 28) + x[k + 3]! * ((w << 4) >> 28));
          b +=
            x[k + 16]! * ((w << 24) >> 28) +
            x[k + 17]! * ((w << 16) >> 28) +
            (x[k + 18]! * ((w << 8) >> 28) + x[k + 19]! * (w >> 28));
        }
        sum += (a + b) * scale;
      }
      out[row] = sum;
    }
  };
}

export function q4_KProducts(blocks: Uint8Array): Products {
  return (x, out) => {
    const bytes = blocks;
    const halves = FLOAT16_VALUES;
    const words = new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >> 2);
    const sums = new Float64Array(x.length / 32);
    for (let k = 0; k < x.length; k++) sums[k >> 5]! += x[k]!;
    const parts = new Float64Array(8);
    for (let row = 0, at = 0; row < out.length; row++) {
      let sum = 0;
      for (let k = 0; k < x.length; at += 144) {
        let lowered = 0;
        for (let part = 0; part < 4; part++) {
          const first = bytes[at + 4 + part]!;
          const second = bytes[at + 8 + part]!;
          const third = bytes[at + 12 + part]!;
          parts[part] = first & 63;
          parts[part + 4] = (third & 15) | ((first >> 6) << 4);
          lowered +=
            (second & 63) * sums[(k >> 5) + part]! + ((third >> 4) | ((second >> 6) << 4)) * sums[(k >> 5) + part + 4]!;
        }
        let scaled = 0;
        for (let part = 0, word = (at >> 2) + 4; part < 8; part += 2, k += 32) {
          let a = 0;
          let b = 0;
          for (const end = k + 32; k < end; k += 4) {
            const w = words[word++]!;
            a +=
              x[k]! * (w & 15) +
              x[k + 1]! * ((w >> 8) & 15) +
              (x[k + 2]! * ((w >> 16) & 15) + x[k + 3]! * ((w >> 24) & 15));
            b +=
              x[k + 32]! * ((w >> 4) & 15) +
              x[k + 33]! * ((w >> 12) & 15) +
              (x[k + 34]! * ((w >> 20) & 15) + x[k + 35]! * ((w >> 28) & 15));
          }
          scaled += a * parts[part]! + b * parts[part + 1]!;
        }
        const head = words[at >> 2]!;
        sum += scaled * halves[head & 0xffff]! - lowered * halves[head >>> 16]!;
      }
      out[row] = sum;
    }
  };
}

/** With a scale for each row. */
export function int8Products(codes: Int8Array, scales: Float32Array): Products {
  return (x, out) => {
    const words = new Int32Array(codes.buffer, codes.byteOffset, codes.length >> 2);
    for (let row = 0, at = 0; row < out.length; row++) {
      let a = 0;
      let b = 0;
      for (let k = 0; k < x.length; k += 8, at += 2) {
        const v = words[at]!;
        const w = words[at + 1]!;
        a +=
          x[k]! * ((v << 24) >> 24) +
          x[k + 1]! * ((v << 16) >> 24) +
          (x[k + 2]! * ((v << 8) >> 24) + x[k + 3]! * (v >> 24));
        b +=
          x[k + 4]! * ((w << 24) >> 24) +
          x[k + 5]! * ((w << 16) >> 24) +
          (x[k + 6]! * ((w << 8) >> 24) + x[k + 7]! * (w >> 24));
      }
      out[row] = (a + b) * scales[row]!;
    }
  };
}

export function csrProducts(segments: Int32Array, indices: Int32Array, entries: Float32Array): Products {
  return (x, out) => {
    const columns = indices;
    const values = entries;
    for (let row = 0, at = 0; row < out.length; row++) {
      const end = segments[row + 1]!;
      let a = 0;
      let b = 0;
      for (; at + 4 <= end; at += 4) {
        a += x[columns[at]!]! * values[at]! + x[columns[at + 1]!]! * values[at + 1]!;
        b += x[columns[at + 2]!]! * values[at + 2]! + x[columns[at + 3]!]! * values[at + 3]!;
      }
      for (; at < end; at++) a += x[columns[at]!]! * values[at]!;
      out[row] = a + b;
    }
  };
}

/** Writes each row's count of differing bits, negated so that the largest is best. Rows are an even count of words. */
export function hammingScores(table: Int32Array, query: Int32Array, out: Float32Array): void {
  for (let row = 0, at = 0; row < out.length; row++) {
    let sum = 0;
    for (let k = 0; k < query.length; k += 2, at += 2) {
      let v = table[at]! ^ query[k]!;
      let w = table[at + 1]! ^ query[k + 1]!;
      v = (v - ((v >>> 1) & 0x55555555)) | 0;
      w = (w - ((w >>> 1) & 0x55555555)) | 0;
      v = ((v & 0x33333333) + ((v >>> 2) & 0x33333333) + (w & 0x33333333) + ((w >>> 2) & 0x33333333)) | 0;
      sum += Math.imul(((v & 0x0f0f0f0f) + ((v >>> 4) & 0x0f0f0f0f)) | 0, 0x01010101) >>> 24;
    }
    out[row] = 0 - sum;
  }
}

/** Writes the indices of the largest scores, best first. */
export function selectLargest(scores: Float32Array, indices: Int32Array): void {
  const best = new Float32Array(indices.length).fill(Number.NEGATIVE_INFINITY);
  let bar = best[0]!;
  for (let i = 0; i < scores.length; i++) {
    const score = scores[i]!;
    if (!(score > bar)) continue;
    let place = best.length - 1;
    for (; place > 0 && best[place - 1]! < score; place--) {
      best[place] = best[place - 1]!;
      indices[place] = indices[place - 1]!;
    }
    best[place] = score;
    indices[place] = i;
    bar = best[best.length - 1]!;
  }
}

/** Writes the zeros, the count that is not finite, the extremes, the mean and the deviation, from one pass. */
export function summarizeFloats(values: Float32Array, out: Float64Array): void {
  let zeros = 0;
  let others = 0;
  let sum = 0;
  let squares = 0;
  // Started from constants, V8 would keep these two on the heap.
  out.set([Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY]);
  let min = out[0]!;
  let max = out[1]!;
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    // Only a new extreme can fail to be finite.
    if (!(value >= min && value <= max)) {
      if (value - value !== 0) {
        others++;
        continue;
      }
      if (value < min) min = value;
      if (value > max) max = value;
    }
    if (value === 0) zeros++;
    sum += value;
    squares += value * value;
  }
  const count = values.length - others;
  out[0] = zeros;
  out[1] = others;
  out[2] = min;
  out[3] = max;
  out[4] = sum / count;
  out[5] = Math.sqrt(squares / count - (sum / count) ** 2);
}
