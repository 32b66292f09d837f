import { fromCsr, slice, take } from 'tensorbits';
import { randomFloats, randomPattern, randomWords } from '../data.js';
import { job, type Workload } from '../workload.js';

// These loops refuse an index that they use if it is out of range or repeated, as the library does.
const BAD_INDEX = 'an index is out of range or out of order';

interface Matrix {
  segments: Int32Array;
  indices: Int32Array;
  values: Float32Array;
  columns: number;
}

/** It is told the count of entries in advance, as the others are, which spares it a pass. */
function takeRows({ segments, indices, values, columns }: Matrix, rows: Int32Array, out: Float32Array): void {
  const newSegments = new Int32Array(rows.length + 1);
  const newIndices = new Int32Array(out.length);
  for (let i = 0, count = 0; i < rows.length; newSegments[++i] = count) {
    let previous = -1;
    for (let k = segments[rows[i]!]!, end = segments[rows[i]! + 1]!; k < end; k++) {
      const index = indices[k]!;
      if (index <= previous) throw new RangeError(BAD_INDEX);
      newIndices[count] = previous = index;
      out[count++] = values[k]!;
    }
    if (previous >= columns) throw new RangeError(BAD_INDEX);
  }
}

/** No column is picked twice. */
function takeColumns({ segments, indices, values, columns }: Matrix, picks: Int32Array, out: Float32Array): void {
  const placeOf = new Int32Array(columns).fill(-1);
  for (let i = 0; i < picks.length; i++) placeOf[picks[i]!] = i;
  const newSegments = new Int32Array(segments.length);
  const newIndices = new Int32Array(out.length);
  for (let row = 0, count = 0; row + 1 < segments.length; newSegments[++row] = count) {
    let previous = -1;
    for (let k = segments[row]!, end = segments[row + 1]!; k < end; k++) {
      const index = indices[k]!;
      if (index <= previous || index >= columns) throw new RangeError(BAD_INDEX);
      previous = index;
      const place = placeOf[index]!;
      if (place < 0) continue;
      newIndices[count] = place;
      out[count++] = values[k]!;
    }
  }
}

function sliceColumns(
  { segments, indices, values, columns }: Matrix,
  begin: number,
  length: number,
  out: Float32Array,
): void {
  const newSegments = new Int32Array(segments.length);
  const newIndices = new Int32Array(out.length);
  for (let row = 0, count = 0; row + 1 < segments.length; newSegments[++row] = count) {
    let previous = -1;
    for (let k = segments[row]!, end = segments[row + 1]!; k < end; k++) {
      const index = indices[k]!;
      if (index <= previous) throw new RangeError(BAD_INDEX);
      previous = index;
      if ((index - begin) >>> 0 >= length) continue;
      newIndices[count] = index - begin;
      out[count++] = values[k]!;
    }
    if (previous >= columns) throw new RangeError(BAD_INDEX);
  }
}

/** `count` different numbers below `limit`, in random order. */
function shuffled(count: number, limit: number): Int32Array {
  const keys = randomWords(limit, 9);
  return Int32Array.from({ length: limit }, (_, i) => i)
    .sort((a, b) => keys[a]! - keys[b]!)
    .slice(0, count);
}

type Sparse = ReturnType<typeof fromCsr<Float32Array>>;

interface Selection {
  library(sparse: Sparse): { values: { data: Float32Array } };
  loop(matrix: Matrix, out: Float32Array): void;
}

/** The matrix has rows of `rowLength`, by default `side`, and is 10% full. */
function selecting(
  name: string,
  code: string,
  select: (rows: number, columns: number) => Selection,
  rowLength?: number,
): Workload {
  return {
    name,
    code,
    prepare(side, place) {
      const columns = rowLength ?? side;
      const rows = (side * side) / columns;
      const { segments, indices } = randomPattern(rows, columns, 0.1);
      const values = randomFloats(indices.length, 3, 1, 2);
      const sparse = place(fromCsr({ shape: [rows, columns], rowPointers: segments, columnIndices: indices, values }));
      const { library, loop } = select(rows, columns);
      const count = library(sparse).values.data.length;
      return job({
        inputs: [segments, indices],
        allocate: () => new Float32Array(count),
        library: () => library(sparse).values.data,
        loop: (out) => loop({ segments, indices, values, columns }, out),
        alwaysFresh: true,
        resultBytes: 8 * count,
      });
    },
  };
}

function rowsBy(countOf: (rows: number) => number): (rows: number) => Selection {
  return (rows) => {
    const picks = shuffled(countOf(rows), rows);
    return { library: (sparse) => take(sparse, picks), loop: (matrix, out) => takeRows(matrix, picks, out) };
  };
}

function columnsBy(countOf: (columns: number) => number): (rows: number, columns: number) => Selection {
  return (_, columns) => {
    const picks = shuffled(countOf(columns), columns);
    return {
      library: (sparse) => take(sparse, picks, { axis: 1 }),
      loop: (matrix, out) => takeColumns(matrix, picks, out),
    };
  };
}

const TAKE_ROWS = 'take(sparse, rows)';
const TAKE_COLUMNS = 'take(sparse, columns, { axis: 1 })';

export const SPARSE_CUTTING: Workload[] = [
  {
    ...selecting(
      'take 50 rows of CSR',
      TAKE_ROWS,
      rowsBy(() => 50),
    ),
    callsPerRound: 100,
  },
  selecting(
    'take half the rows of CSR',
    TAKE_ROWS,
    rowsBy((rows) => rows / 2),
  ),
  selecting(
    'take half the rows of CSR, 6 entries each',
    TAKE_ROWS,
    rowsBy((rows) => rows / 2),
    64,
  ),
  selecting(
    'take 1 column of CSR',
    TAKE_COLUMNS,
    columnsBy(() => 1),
  ),
  selecting(
    'take 50 columns of CSR',
    TAKE_COLUMNS,
    columnsBy(() => 50),
  ),
  selecting(
    'take half the columns of CSR',
    TAKE_COLUMNS,
    columnsBy((columns) => columns / 2),
  ),
  selecting('slice half the columns of CSR', 'slice(sparse, [null, [begin, end]])', (_, columns) => ({
    library: (sparse) => slice(sparse, [null, [columns / 4, (3 * columns) / 4]]),
    loop: (matrix, out) => sliceColumns(matrix, columns / 4, columns / 2, out),
  })),
];
