import { densify, fromCsc, fromCsr, sparsify } from 'tensorbits';
import { randomBytes, randomFloats, randomPattern, wordsOf } from '../data.js';
import { job, type Workload } from '../workload.js';

// These loops refuse an index that is out of range or repeated, as the library does, but take only sorted ones.
const BAD_INDEX = 'an index is out of range or out of order';

/** No process times it on more than one set of array types, so it stays monomorphic. `bandRows` is a power of two. */
function densifyRows<Values extends Float32Array | Uint16Array>(
  segments: Int32Array,
  indices: Int32Array | Uint8Array,
  values: Values,
  out: Values,
  isZeroed: boolean,
  bandRows = 64,
): void {
  const rows = segments.length - 1;
  const columns = out.length / rows;
  for (let row = 0, base = 0; row < rows; row++, base += columns) {
    // Clearing a few rows just before they are used keeps them in the cache.
    if (!isZeroed && (row & (bandRows - 1)) === 0) out.fill(0, base, base + bandRows * columns);
    let previous = -1;
    for (let k = segments[row]!, end = segments[row + 1]!; k < end; k++) {
      const index = indices[k]!;
      if (index <= previous) throw new RangeError(BAD_INDEX);
      out[base + index] = values[k]!;
      previous = index;
    }
    if (previous >= columns) throw new RangeError(BAD_INDEX);
  }
}

/** Takes a band of rows at a time from each column, since a column's writes would each miss the cache. */
function densifyColumns(
  segments: Int32Array,
  indices: Int32Array,
  values: Float32Array,
  out: Float32Array,
  isZeroed: boolean,
): void {
  const side = segments.length - 1;
  const next = segments.slice(0, side);
  for (let band = 0; band < side; band += 256) {
    if (!isZeroed) out.fill(0, band * side, (band + 256) * side);
    for (let column = 0; column < side; column++) {
      let k = next[column]!;
      for (let previous = band - 1, end = segments[column + 1]!; k < end; k++) {
        const index = indices[k]!;
        if (index <= previous || index >= side) throw new RangeError(BAD_INDEX);
        if (index >= band + 256) break;
        out[index * side + column] = values[k]!;
        previous = index;
      }
      next[column] = k;
    }
  }
}

function densifyBlocks(segments: Int32Array, indices: Int32Array, values: Int8Array, out: Int8Array): void {
  const rowWords = segments.length - 1;
  const from = wordsOf(values);
  const to = wordsOf(out);
  for (let row = 0, base = 0; row < rowWords; row++, base += 4 * rowWords) {
    if (row % 16 === 0) out.fill(-3, 4 * base, 4 * base + 256 * rowWords);
    let previous = -1;
    for (let k = segments[row]!, end = segments[row + 1]!; k < end; k++) {
      const index = indices[k]!;
      if (index <= previous) throw new RangeError(BAD_INDEX);
      previous = index;
      const at = base + index;
      to[at] = from[4 * k]!;
      to[at + rowWords] = from[4 * k + 1]!;
      to[at + 2 * rowWords] = from[4 * k + 2]!;
      to[at + 3 * rowWords] = from[4 * k + 3]!;
    }
    if (previous >= rowWords) throw new RangeError(BAD_INDEX);
  }
}

/** It is told the count in advance, which spares it a pass. */
function sparsifyRows(dense: Float32Array, side: number, values: Float32Array): void {
  const from = wordsOf(dense);
  const to = wordsOf(values);
  const segments = new Int32Array(side + 1);
  const indices = new Int32Array(values.length);
  let count = 0;
  for (let row = 0, at = 0; row < side; row++) {
    for (let column = 0; column < side; column++, at++) {
      const word = from[at]!;
      if (word === 0) continue;
      to[count] = word;
      indices[count++] = column;
    }
    segments[row + 1] = count;
  }
}

function floatMatrix(side: number): {
  segments: Int32Array;
  indices: Int32Array;
  values: Float32Array;
  shape: number[];
} {
  const { segments, indices } = randomPattern(side, side, 0.1);
  return { segments, indices, values: randomFloats(indices.length, 3, 1, 2), shape: [side, side] };
}

export const DENSIFY: Workload[] = [
  {
    name: 'densify float32 CSR, 10% full',
    code: 'densify(fromCsr({ shape, rowPointers, columnIndices, values }), { out })',
    floors: 2,
    prepare(side) {
      const { segments, indices, values, shape } = floatMatrix(side);
      const sparse = fromCsr({ shape, rowPointers: segments, columnIndices: indices, values });
      const positions = indices.slice();
      for (let row = 0; row < side; row++)
        for (let k = segments[row]!; k < segments[row + 1]!; k++) positions[k] = row * side + indices[k]!;
      return job({
        inputs: [segments, indices, values],
        allocate: () => new Float32Array(side * side),
        library: (out) => densify(sparse, { out }).data,
        loop: (out, isZeroed) => densifyRows(segments, indices, values, out, isZeroed),
        tfjs: {
          operation: 'sparseToDense',
          inputs: [{ data: positions, dtype: 'int32', shape: [positions.length] }, sparse.values],
          sizes: [side * side],
        },
      });
    },
  },
  {
    name: 'densify int8 4x4 blocks, 10% full',
    code: 'densify(fromCsr({ shape, rowPointers, columnIndices, values, blockShape: [4, 4], fill: -3 }), { out })',
    floors: 2,
    prepare(side) {
      const { segments, indices } = randomPattern(side / 4, side / 4, 0.1);
      const values = new Int8Array(randomBytes(16 * indices.length, 4).buffer);
      const sparse = fromCsr({
        shape: [side, side],
        rowPointers: segments,
        columnIndices: indices,
        values,
        blockShape: [4, 4],
        fill: -3,
      });
      return job({
        inputs: [segments, indices, values],
        allocate: () => new Int8Array(side * side),
        library: (out) => densify(sparse, { out }).data,
        loop: (out) => densifyBlocks(segments, indices, values, out),
      });
    },
  },
];

export const SPARSIFY: Workload = {
  name: 'sparsify float32, 10% full',
  code: 'sparsify({ data, shape })',
  floors: 2.5,
  prepare(side) {
    const { segments, indices, values, shape } = floatMatrix(side);
    const data = new Float32Array(side * side);
    densifyRows(segments, indices, values, data, true);
    return job({
      inputs: [data],
      allocate: () => new Float32Array(values.length),
      library: () => sparsify({ data, shape }).values.data,
      loop: (out) => sparsifyRows(data, side, out),
      alwaysFresh: true,
      resultBytes: segments.byteLength + indices.byteLength + values.byteLength,
    });
  },
};

export const OTHER_SPARSE: Workload[] = [
  {
    name: 'densify float32 CSC, 10% full',
    code: 'densify(fromCsc({ shape, columnPointers, rowIndices, values }), { out })',
    prepare(side) {
      const { segments, indices, values, shape } = floatMatrix(side);
      const sparse = fromCsc({ shape, columnPointers: segments, rowIndices: indices, values });
      return job({
        inputs: [segments, indices, values],
        allocate: () => new Float32Array(side * side),
        library: (out) => densify(sparse, { out }).data,
        loop: (out, isZeroed) => densifyColumns(segments, indices, values, out, isZeroed),
      });
    },
  },
  {
    name: 'densify float16, 30% full, uint8 indices',
    code: "densify(fromCsr({ shape, rowPointers, columnIndices, values: { data, dtype: 'float16' } }), { out })",
    prepare(side) {
      const rows = (side * side) / 256;
      const pattern = randomPattern(rows, 256, 0.3);
      const indices = Uint8Array.from(pattern.indices);
      const data = new Uint16Array(randomBytes(2 * indices.length, 5).buffer, 0, indices.length);
      const sparse = fromCsr({
        shape: [rows, 256],
        rowPointers: pattern.segments,
        columnIndices: indices,
        values: { data, dtype: 'float16' },
      });
      return job({
        inputs: [pattern.segments, indices, data],
        allocate: () => new Uint16Array(side * side),
        library: (out) => densify(sparse, { out }).data,
        loop: (out, isZeroed) => densifyRows(pattern.segments, indices, data, out, isZeroed, 256),
      });
    },
  },
];
