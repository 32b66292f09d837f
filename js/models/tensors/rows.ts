/** A slice of the first axis. A scalar counts as one row. */
export type Rows = readonly [begin: number, end: number];

export function allRows(shape: readonly number[]): Rows {
  return [0, shape[0] ?? 1];
}

/** Adjacent rows of a tensor, and the row of the result that the first becomes. */
export interface Run {
  readonly rows: Rows;
  readonly at: number;
}

/** What a read asks for. */
export interface Selection {
  /** Of the result. */
  readonly shape: number[];
  /** In the order of the tensor's rows. They may overlap. */
  readonly runs: readonly Run[];
  /** Present where the result is one slice. */
  readonly rows?: Rows;
  /** Present where it is not. */
  readonly indices?: readonly number[];
}

/** Rows that are read together, and the runs that are taken from them. */
export interface Band {
  rows: Rows;
  readonly runs: Run[];
}

export function runsOf(indices: ArrayLike<number>): Run[] {
  const runs: Run[] = [];
  for (let at = 0, end = 1; at < indices.length; at = end++) {
    const first = indices[at] as number;
    while (indices[end] === first + end - at) end++;
    runs.push({ rows: [first, first + end - at], at });
  }
  return runs.sort((a, b) => a.rows[0] - b.rows[0]);
}

/** Where each of the `count` rows of a result is, among the rows of all its bands. */
export function placesIn(bands: readonly Band[], count: number): Uint32Array {
  const places = new Uint32Array(count);
  let before = 0;
  for (const band of bands) {
    for (const { rows, at } of band.runs) {
      for (let row = rows[0]; row < rows[1]; row++) places[at + row - rows[0]] = before + row - band.rows[0];
    }
    before += band.rows[1] - band.rows[0];
  }
  return places;
}

/** Cuts runs at multiples of `height`, and joins those that touch or are within `near` rows, up to `joinedHeight`. */
export function bandsOf(runs: readonly Run[], height: number, joinedHeight = height, near = 0): Band[] {
  const cut: Run[] = [];
  for (const { rows, at } of runs) {
    const [begin, end] = rows;
    for (let top = begin; top < end; top += height - (top % height))
      cut.push({ rows: [top, Math.min(end, top + height - (top % height))], at: at + top - begin });
  }
  const bands: Band[] = [];
  for (const run of cut.sort((a, b) => a.rows[0] - b.rows[0])) {
    const last = bands.at(-1);
    const [begin, end] = last?.rows ?? run.rows;
    const joined: Rows = [begin, Math.max(end, run.rows[1])];
    if (last && runs.length > 1 && run.rows[0] <= end + near && joined[1] - begin <= joinedHeight) {
      last.rows = joined;
      last.runs.push(run);
    } else bands.push({ rows: run.rows, runs: [run] });
  }
  return bands;
}
