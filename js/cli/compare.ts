import { unlessAborted } from '../models/io/abort.js';
import { Pieces } from '../models/tensors/pieces.js';
import { countOf } from '../models/tensors/stored-array.js';
import type { Model } from '../models/tensors/types.js';
import { type Command, THREADS_HELP } from './command.js';
import { insistOnMatch, open, type Weight, weightsOf, withinArchive } from './models.js';
import { Pool } from './pool.js';
import { type Progress, withProgress } from './progress.js';
import type { CompareTask } from './tasks.js';
import { counted, formatNumber, formatShape, formatTable, printable } from './text.js';

type Pair = readonly [Weight, Weight];

interface Measured {
  readonly name: string;
  readonly shape: number[];
  readonly maxError: number;
  readonly rmsError: number;
  readonly relativeError: number;
}

function readTolerance(text: string): number {
  const tolerance = text.trim() === '' ? Number.NaN : Number(text);
  if (!(tolerance >= 0)) throw new Error(`--tolerance is '${text}'; expected a number from 0, such as 0.05 for 5%`);
  return tolerance;
}

/** The weights of one name in A and in B. Names are those that `convert` would give. */
function pairsOf(models: readonly Model[], match: RegExp | undefined): Map<string, (Weight | undefined)[]> {
  const hasArchive = models.some(({ format }) => format === 'npz');
  const sides = models.map((model) => {
    const chosen = new Set(weightsOf(model, match).map(({ index }) => index));
    const weights = hasArchive ? withinArchive(weightsOf(model)) : weightsOf(model);
    return { weights, wanted: weights.filter(({ index }) => chosen.has(index)) };
  });
  const wanted = insistOnMatch(
    sides.flatMap((side) => side.wanted),
    match,
  );
  // The one tensor of an .npy or of a SciPy file has no name.
  const lone = sides.map(({ weights, wanted }) => (weights.length === 1 ? weights : wanted));
  if (lone.every(({ length }) => length === 1) && lone.flat().some(({ name }) => name === ''))
    return new Map([[lone.flat().find(({ name }) => name !== '')?.name ?? '', lone.flat()]]);
  const byName = sides.map(({ weights }) => new Map(weights.map((weight) => [weight.name, weight])));
  return new Map(wanted.map(({ name }) => [name, byName.map((side) => side.get(name))]));
}

function obstacleTo(a: Weight | undefined, b: Weight | undefined): string | undefined {
  if (!a || !b) return `only in ${a ? 'A' : 'B'}`;
  const [first, second] = [a, b].map(({ tensor }) => formatShape(tensor.shape));
  if (first !== second) return `${first} in A, ${second} in B`;
  return [a.listing, b.listing].find((listing) => listing.form === 'refused')?.reason;
}

/** The sums are added in the order of the runs, so they do not depend on the threads. */
async function measure(pairs: readonly Pair[], pool: Pool, progress: Progress): Promise<Measured[]> {
  const runs = pairs.map(([a, b]) => {
    const [shorter, longer] = [new Pieces(a.listing), new Pieces(b.listing)].sort((x, y) => x.length - y.length) as [
      Pieces,
      Pieces,
    ];
    return longer.runs(shorter.unit);
  });
  const tasks = pairs.flatMap(
    ([a, b], i) => runs[i]?.map((run): CompareTask => ({ indices: [a.index, b.index], run })) ?? [],
  );
  const results = pool.results(tasks);
  const measured: Measured[] = [];
  for (const [i, [{ name, tensor }]] of pairs.entries()) {
    let [maxError, rmsError, rms] = [0, 0, 0];
    for (const [first, end] of runs[i] ?? []) {
      const { value } = await results.next();
      maxError = Math.max(maxError, value.largest);
      const weight = Math.sqrt((end - first) / countOf(tensor.shape));
      rmsError = Math.hypot(rmsError, weight * value.rmsError);
      rms = Math.hypot(rms, weight * value.rms);
      progress.advance(end - first);
    }
    measured.push({ name, shape: tensor.shape, maxError, rmsError, relativeError: rmsError && rmsError / rms });
  }
  return measured;
}

export const compare: Command = {
  operands: ['A', 'B'],
  summary: 'Measures the error of each tensor of B against the one of the same plain name in A.',
  details: `The relative error is the RMS of the difference over the RMS of A.

  --tolerance X      Exit with 1 unless every tensor is in both, with a relative error of at most X
${THREADS_HELP}`,
  options: { tolerance: { type: 'string' }, threads: { type: 'string' } },
  async run({ operands, options, match, threads, addressOf, signal }) {
    const tolerance = options.tolerance === undefined ? undefined : readTolerance(options.tolerance);
    const addresses = operands.map(addressOf);
    const models = await Promise.all(addresses.map((address) => open(address, signal)));
    const pairs: Pair[] = [];
    const unmatched: { name: string; reason: string }[] = [];
    for (const [name, [a, b]] of pairsOf(models, match)) {
      const reason = obstacleTo(a, b);
      if (reason) unmatched.push({ name, reason });
      else pairs.push([{ ...(a as Weight), name }, b as Weight]);
    }

    const elements = pairs.reduce((sum, [a]) => sum + countOf(a.tensor.shape), 0);
    const pool = new Pool(models, addresses, threads, elements);
    const tensors = await withProgress('Comparing', elements, (progress) =>
      unlessAborted(measure(pairs, pool, progress), signal),
    ).finally(() => pool.stop());
    const isOver = ({ relativeError }: Measured): boolean => tolerance !== undefined && !(relativeError <= tolerance);
    const over = tensors.filter(isOver).length;
    const isWithin = over + unmatched.length === 0;
    const worst = tensors.reduce((most, each) => Math.max(most, each.relativeError), 0);
    const rows = tensors.map((each) => [
      each.name,
      formatShape(each.shape),
      ...[each.maxError, each.rmsError, each.relativeError].map((error) => formatNumber(error, 3)),
      isOver(each) ? 'over' : '',
    ]);
    const summary = [
      `${counted(tensors.length, 'tensor')} compared`,
      tensors.length > 0 && `largest relative error ${formatNumber(worst, 3)}`,
      tolerance !== undefined && `${over} over the tolerance of ${tolerance}`,
      unmatched.length > 0 && `${unmatched.length} not compared`,
    ];
    return {
      json: { tensors, unmatched, ...(tolerance !== undefined && { tolerance, isWithin }) },
      lines: [
        ...(rows.length > 0
          ? [...formatTable([['name', 'shape', 'max error', 'RMS error', 'relative'], ...rows], 2), '']
          : []),
        ...unmatched.map(({ name, reason }) => printable(`Not compared: ${name} (${reason})`)),
        summary.filter(Boolean).join(', '),
      ],
      hasFailed: tolerance !== undefined && !isWithin,
    };
  },
};
