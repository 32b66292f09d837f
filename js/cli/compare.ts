import { batchesOf } from '../models/convert/numbers.js';
import { insistOnMatch, type ModelWeight, matching, weightsOf, withinArchive } from '../models/convert/weights.js';
import { unlessAborted } from '../models/io/abort.js';
import { elementsOf, type Listing, storedArrayOf } from '../models/tensors/listing.js';
import { bitsOf, countOf } from '../models/tensors/stored-array.js';
import { stridedRegion } from '../models/tensors/strided.js';
import type { Model } from '../models/tensors/types.js';
import { type Command, readCount, THREADS_HELP } from './command.js';
import { open, originOf } from './models.js';
import { Pool } from './pool.js';
import { type Progress, withProgress } from './progress.js';
import { counted, formatNumber, formatShape, formatTable, printable } from './text.js';
import type { Comparison } from './worker.js';

type Pair = readonly [ModelWeight, ModelWeight];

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
function pairsOf(models: readonly Model[], match: readonly RegExp[]): Map<string, (ModelWeight | undefined)[]> {
  const hasArchive = models.some(({ format }) => format === 'npz');
  const sides = models.map((model) => {
    const all = weightsOf(model);
    const chosen = new Set(matching(all, match).map(({ tensor }) => tensor));
    const weights = hasArchive ? withinArchive(all) : all;
    return { weights, wanted: weights.filter(({ tensor }) => chosen.has(tensor)) };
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

/** MatMulNBits keeps the transpose of the matrix that MatMul had, so the plain one is turned to match. */
function turnedLike(weight: ModelWeight | undefined, other: ModelWeight | undefined): ModelWeight | undefined {
  if (weight?.listing.form !== 'plain' || other?.listing.form !== 'quantized') return weight;
  const { listing } = weight;
  const array = storedArrayOf(listing);
  const isTurned = listing.summedAxis === 0 && other.listing.summedAxis === 1;
  if (!isTurned || array?.shape.length !== 2 || bitsOf(array.dtype) < 8) return weight;
  const [height, width] = array.shape as [number, number];
  const axes = [
    { size: width, stride: 1 },
    { size: height, stride: width },
  ];
  const [shape, bytes] = [[width, height], stridedRegion(array.bytes, axes, bitsOf(array.dtype) / 8)];
  return { ...weight, listing: { ...listing, shape, summedAxis: 1, storage: { ...array, shape, bytes } } };
}

function obstacleTo(a: ModelWeight | undefined, b: ModelWeight | undefined): string | undefined {
  if (!a || !b) return `only in ${a ? 'A' : 'B'}`;
  const axes = [a, b].map(({ listing }) => listing.summedAxis);
  if (axes.includes(0) && axes.includes(1)) return 'stored transposed in one; compare each with the original';
  const [first, second] = [a, b].map(({ listing }) => formatShape(listing.shape));
  if (first !== second) return `${first} in A, ${second} in B`;
  return [a.listing, b.listing].find((listing) => listing.form === 'refused')?.reason;
}

/** A float64 scale that was copied from a format that computes in float32 is applied as it was there. */
function besideOther({ listing }: ModelWeight, { listing: other }: ModelWeight): Listing {
  const isCopied = !other.scalesInFloat64 && elementsOf(other)?.scaling?.scale.dtype === 'float64';
  return isCopied ? { ...listing, scalesInFloat64: false } : listing;
}

async function* comparisonsOf([a, b]: Pair, signal: AbortSignal): AsyncGenerator<Comparison> {
  const others = batchesOf(besideOther(b, a), signal);
  for await (const numbers of batchesOf(besideOther(a, b), signal))
    yield { numbers, others: (await others.next()).value };
}

/** The sums are added in the order of the batches, so they do not depend on the threads. */
async function measure(
  pairs: readonly Pair[],
  pool: Pool,
  progress: Progress,
  signal: AbortSignal,
): Promise<Measured[]> {
  const measured: Measured[] = [];
  for (const pair of pairs) {
    const [{ name, tensor }] = pair;
    let [maxError, rmsError, rms] = [0, 0, 0];
    for await (const difference of pool.results(comparisonsOf(pair, signal))) {
      const weight = Math.sqrt(difference.count / countOf(tensor.shape));
      maxError = Math.max(maxError, difference.largest);
      rmsError = Math.hypot(rmsError, weight * difference.rmsError);
      rms = Math.hypot(rms, weight * difference.rms);
      progress.advance(difference.count);
    }
    // Only equal tensors get 0, however small the quotient.
    const relativeError = maxError && Math.max(Number.MIN_VALUE, rmsError && rmsError / rms);
    measured.push({ name, shape: tensor.shape, maxError, rmsError, relativeError });
  }
  return measured;
}

export const compare: Command = {
  operands: ['A', 'B'],
  summary: 'Measures the error of each tensor of B against the one of the same plain name in A.',
  details: `The relative error is the RMS of the difference over the RMS of A.

  --tolerance X      Exit with 1 unless every tensor is in both, with a relative error of at most X
  --header-a 'N: V'  Like --header, for A alone. --header-b is for B
${THREADS_HELP}`,
  options: {
    tolerance: { type: 'string' },
    threads: { type: 'string' },
    'header-a': { type: 'string', multiple: true },
    'header-b': { type: 'string', multiple: true },
  },
  async run({ operands, options, lists, match, signal }) {
    const tolerance = options.tolerance === undefined ? undefined : readTolerance(options.tolerance);
    const pool = new Pool(readCount(options.threads, '--threads'));
    if (lists.header && new Set(operands.flatMap((location) => originOf(location) ?? [])).size > 1)
      throw new Error('A and B are on different origins, and --header would go to both; use --header-a or --header-b');
    const headers = [lists['header-a'], lists['header-b']].map((own = []) => [...(lists.header ?? []), ...own]);
    const models = await Promise.all(
      operands.map((location, i) => open(location, { lists: { header: headers[i] }, options, signal })),
    );
    const pairs: Pair[] = [];
    const unmatched: { name: string; reason: string }[] = [];
    for (const [name, [first, second]] of pairsOf(models, match)) {
      const [a, b] = [turnedLike(first, second), turnedLike(second, first)];
      const reason = obstacleTo(a, b);
      if (reason) unmatched.push({ name, reason });
      else pairs.push([{ ...(a as ModelWeight), name }, b as ModelWeight]);
    }

    const elements = pairs.reduce((sum, [a]) => sum + countOf(a.tensor.shape), 0);
    const tensors = await withProgress('Comparing', elements, (progress) =>
      unlessAborted(measure(pairs, pool, progress, signal), signal),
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
