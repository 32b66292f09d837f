import { openingLines } from '../../model/snippet.js';
import type { OpenedModel, TensorEntry } from '../../model/types.js';
import { matrixShapeOf } from '../../numeric.js';
import { formatBytes, formatCount, formatMarked, formatNumber } from '../../text/format.js';
import { importLine, literal, logLine, roundedLogLine } from '../../text/snippet.js';
import { button, h, styled } from '../../ui/dom.js';
import { facts } from '../../ui/layout.js';
import type { Found, Search } from './service.js';

export function searchFacts({ shape, encoding, bytes }: TensorEntry, { milliseconds, isExpanded }: Found): HTMLElement {
  const [rows, columns] = matrixShapeOf(shape);
  return facts({
    'Search time': `${formatNumber(milliseconds, 2)} ms`,
    Rows: formatCount(rows),
    'Row length': formatCount(columns),
    'Searched as': isExpanded ? 'float32, since its scales fit no matrix' : encoding,
    Stored: formatBytes(bytes),
  });
}

/** Quotes and escapes show a token's spaces and line breaks. */
const tokenText = (token: string): string => JSON.stringify(token);

export function neighbourTable(
  { row: asked, metric }: Search,
  { neighbours, token }: Found,
  goTo: (row: number) => void,
): HTMLElement {
  const peak = Math.max(...neighbours.map(({ score }) => (Number.isFinite(score) ? Math.abs(score) : 0)));
  const rows = neighbours.map(({ row, score, token: text }) => {
    const link = button(String(row), () => goTo(row), { class: 'small', 'aria-label': `Search from row ${row}` });
    const bar = styled(h('i', { class: score < 0 && 'negative' }), {
      share: Number.isFinite(score) ? Math.abs(score) / peak || 0 : 0,
    });
    return h(
      'tr',
      { class: row === asked && 'asked' },
      h('td', {}, link),
      text !== undefined && h('td', { class: 'token' }, h('bdi', {}, tokenText(text))),
      h('td', {}, h('div', { class: 'score' }, h('span', {}, formatMarked(score, 4)), h('span', {}, bar))),
    );
  });
  const scoreName = { cosine: 'Cosine', dot: 'Dot product' }[metric as string] ?? 'Distance';
  const headings = ['Row', ...(token === undefined ? [] : ['Token']), scoreName].map((text) =>
    h('th', { scope: 'col' }, text),
  );
  return h('table', { 'aria-label': 'Nearest rows' }, h('thead', {}, h('tr', {}, headings)), h('tbody', {}, rows));
}

export function searchSnippet(
  model: OpenedModel,
  { shape }: TensorEntry,
  { index, row, metric, k }: Search,
  found: Found,
): string[] {
  const isMatrix = shape.length === 2 && !found.isExpanded;
  const read = `await model.tensors[${index}].${found.isExpanded ? 'readFloat32' : 'readStored'}()`;
  return [
    importLine('nearest', 'take', 'toArray', ...(isMatrix ? [] : ['reshape'])),
    ...openingLines(model),
    `const table = ${isMatrix ? read : `reshape(${read}, ${literal(matrixShapeOf(shape))})`};`,
    `const [query] = toArray(take(table, [${row}]));`,
    `const { indices, scores } = nearest(query, table, ${literal({ k, metric })});`,
    logLine(
      'indices.data',
      found.neighbours.map((each) => each.row),
    ),
    roundedLogLine(
      'scores.data',
      found.neighbours.map(({ score }) => score),
    ),
    ...(found.token === undefined
      ? []
      : ["const tokens = Array.from(indices.data, (row) => model.metadata['tokenizer.ggml.tokens'][row]);"]),
  ];
}
