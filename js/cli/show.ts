import { type Summary, summarize } from '../api.js';
import { numbersOf } from '../models/convert/numbers.js';
import { insistOnMatch, weightsOf } from '../models/convert/weights.js';
import { quote } from '../models/io/errors.js';
import type { Listing } from '../models/tensors/listing.js';
import { listingOf } from '../models/tensors/model-tensor.js';
import { countOf } from '../models/tensors/stored-array.js';
import type { Model, ModelTensor } from '../models/tensors/types.js';
import { type Command, isChosen, type Outcome } from './command.js';
import { open } from './models.js';
import { withProgress } from './progress.js';
import { formatBytes, formatNumber, formatShape, formatTable, printable } from './text.js';

const BINS = 10;
const BAR_LENGTH = 40;
const FIRST_VALUES = 8;

async function describe(tensor: ModelTensor, signal: AbortSignal) {
  const { name, shape, encoding, byteLength } = tensor;
  const first: (number | bigint)[] = [];
  const count = countOf(shape);
  return withProgress('Reading', 2 * count, async (progress) => {
    async function summarizeAll(options?: { bins: number; range: [number, number] }): Promise<Summary> {
      let onto = summarize([], options);
      for await (const numbers of numbersOf(listingOf(tensor) as Listing, signal)) {
        first.push(...numbers.subarray(0, Math.min(FIRST_VALUES, count) - first.length));
        onto = summarize(numbers, { ...options, onto });
        progress.advance(numbers.length);
      }
      return onto;
    }
    const { min, max, mean, zeros, nans, infinities } = await summarizeAll();
    const finite = count - nans - infinities;
    const counts = min < max ? (await summarizeAll({ bins: BINS, range: [min, max] })).histogram : undefined;
    const edge = (bin: number): number => (counts ? min * (1 - bin / BINS) + max * (bin / BINS) : min);
    return {
      name,
      shape,
      encoding,
      byteLength,
      count,
      ...(finite > 0 ? { min, max, mean } : { min: null, max: null, mean: null }),
      zeros,
      nans,
      infinities,
      histogram: Array.from(counts ?? (finite > 0 ? [finite] : []), (count, i) => ({
        from: edge(i),
        to: edge(i + 1),
        count,
      })),
      first,
    };
  });
}

function linesOf(summary: Awaited<ReturnType<typeof describe>>): string[] {
  const { name, shape, encoding, byteLength, count, min, max, mean, zeros, nans, infinities, histogram, first } =
    summary;
  const share = (part: number): string => `${part.toLocaleString('en')} of ${count.toLocaleString('en')}`;
  const facts = [
    ...(mean === null
      ? []
      : [
          ['range', `${formatNumber(min)} to ${formatNumber(max)}`],
          ['mean', formatNumber(mean)],
        ]),
    ['zeros', share(zeros)],
    ['NaNs', share(nans)],
    ...(infinities > 0 ? [['infinities', share(infinities)]] : []),
    ['first', first.map((value) => formatNumber(value)).join(', ') + (count > first.length ? ', ...' : '')],
  ];
  const tallest = Math.max(...histogram.map((bin) => bin.count));
  const bins = formatTable(
    histogram.map((bin) => [formatNumber(bin.from, 4), 'to', formatNumber(bin.to, 4), bin.count.toLocaleString('en')]),
    0,
  );
  return [
    printable(`${name}: ${formatShape(shape)}, ${encoding}, ${formatBytes(byteLength)}`),
    ...formatTable(facts, 2),
    '',
    ...histogram.map((bin, i) => `${bins[i]}  ${'#'.repeat(Math.ceil((BAR_LENGTH * bin.count) / tallest))}`.trimEnd()),
  ];
}

function choose(model: Model, name: string | undefined, match: readonly RegExp[]): ModelTensor[] {
  if (name === undefined) {
    if (match.length === 0 && model.tensors.length !== 1)
      throw new Error("TENSOR is missing; 'tensorbits list MODEL' gives the names");
    return insistOnMatch(
      model.tensors.filter((tensor) => isChosen(tensor.name, match)),
      match,
    );
  }
  const tensor = model.get(name) ?? weightsOf(model).find((weight) => weight.name === name)?.tensor;
  if (!tensor) throw new Error(`no tensor is named ${quote(name)}; 'tensorbits list MODEL' gives the names`);
  return insistOnMatch(isChosen(name, match) ? [tensor] : [], match);
}

export const show: Command = {
  operands: ['MODEL', '[TENSOR]'],
  summary: "Shows a tensor's range, mean, zeros, NaNs, histogram and first values.",
  details: 'With --match in place of TENSOR it shows each tensor that matches, and --json gives a list.',
  async run({ operands: [location = '', name], lists, options, match, signal }) {
    const isList = name === undefined && match.length > 0;
    const shown: Outcome[] = [];
    for (const tensor of choose(await open(location, { lists, options, signal }), name, match)) {
      const listing = listingOf(tensor) as Listing;
      const reason = isList && listing.form === 'refused' && listing.reason;
      if (reason) shown.push({ json: { name: tensor.name, reason }, lines: [printable(`${tensor.name}: ${reason}`)] });
      else shown.push(await describe(tensor, signal).then((json) => ({ json, lines: linesOf(json) })));
    }
    return {
      json: isList ? shown.map(({ json }) => json) : shown[0]?.json,
      lines: shown.flatMap(({ lines }, i) => [...(i > 0 ? [''] : []), ...lines]),
    };
  },
};
