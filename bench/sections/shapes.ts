// Looks for cliffs: each operation's time per element on thin and deep shapes, over its time on rows of 1,024.
import type { DType } from 'tensorbits';
import { figure, table, verdict } from '../report.js';
import type { SectionOptions } from '../section.js';
import { COMPUTE_SWEEPS } from '../shapes/compute.js';
import { NUMBER_SWEEPS } from '../shapes/numbers.js';
import { OPERATOR_SWEEPS } from '../shapes/operators.js';
import { PACKING_SWEEPS } from '../shapes/packing.js';
import { SHAPE_SWEEPS } from '../shapes/shape.js';
import { SPARSE_SWEEPS } from '../shapes/sparse.js';
import { countOf, type Sweep } from '../shapes/sweep.js';
import { race } from '../timing.js';

const SWEEPS = [
  ...PACKING_SWEEPS,
  ...NUMBER_SWEEPS,
  ...SHAPE_SWEEPS,
  ...SPARSE_SWEEPS,
  ...OPERATOR_SWEEPS,
  ...COMPUTE_SWEEPS,
];
const ELEMENTS = 2 ** 20;
const TARGET = 4;
const TARGET_FOR_ANY = 5;

const withRows = (...inner: number[]): number[] => [Math.round(ELEMENTS / countOf(inner)), ...inner];
const WIDE = withRows(1024);
const THIN = [...Array.from({ length: 17 }, (_, i) => i + 1), 31, 33].map((length) => withRows(length));
const DEEP = [3, 4, 5, 6, 7, 8].map((rank) => withRows(...[3, 4, 2, 5, 3, 2, 4].slice(1 - rank)));

async function ratiosOf(sweep: Sweep, dtype: DType, rounds: number): Promise<(shape: number[]) => number> {
  const contestants = [WIDE, ...THIN, ...DEEP].map((shape) => {
    const call = sweep.prepare(shape, dtype);
    const out = call(undefined as never);
    return [`${shape}`, () => call(out as never)] as const;
  });
  const times = await race(Object.fromEntries(contestants), rounds);
  const timePerElement = (shape: number[]): number => times[`${shape}`]! / countOf(shape);
  return (shape) => timePerElement(shape) / timePerElement(WIDE);
}

export async function report({ rounds, filter }: SectionOptions): Promise<void> {
  const row = table(
    'Time per element over that on rows of 1,024',
    'operation',
    'rows of 1',
    'of 2',
    'of 3',
    'worst of 2 to 33',
    'worst of ranks 3 to 8',
    'target',
  );
  let met = 0;
  let all = 0;
  for (const sweep of SWEEPS) {
    for (const dtype of sweep.dtypes) {
      const name = `${sweep.name}, ${dtype}`;
      if (!filter.test(name)) continue;
      const ratioOf = await ratiosOf(sweep, dtype, Math.min(rounds, 5));
      const worstOf = (shapes: number[][]): number[] => shapes.reduce((a, b) => (ratioOf(b) > ratioOf(a) ? b : a));
      const thin = worstOf(THIN.slice(1));
      const deep = worstOf(DEEP);
      const isMet = ratioOf(thin) <= TARGET && ratioOf(worstOf([...THIN, ...DEEP])) <= TARGET_FOR_ANY;
      row(
        name,
        ...THIN.slice(0, 3).map((shape) => figure(ratioOf(shape))),
        `${figure(ratioOf(thin))} at ${thin.at(-1)}`,
        `${figure(ratioOf(deep))} at ${deep.length}`,
        verdict(isMet),
      );
      met += Number(isMet);
      all++;
    }
  }
  console.log(
    `\n${met} of ${all} are within ${TARGET} on rows of 2 or more, and within ${TARGET_FOR_ANY} on any shape`,
  );
}
