import { formatNumber, plural } from '../../text/format.js';
import { h, styled } from '../../ui/dom.js';
import { note } from '../../ui/layout.js';
import type { Statistics } from './types.js';

export function histogram({ histogram: counts, min, max }: Statistics): HTMLElement {
  const peak = Math.max(...counts);
  if (peak === 0) return note('There are no finite, non-zero values to count.');
  const edge = (bin: number): number => min + ((max - min) * bin) / counts.length;
  const bars = counts.map((count, bin) => {
    const title = `${formatNumber(edge(bin))} to ${formatNumber(edge(bin + 1))}: ${plural(count, 'value')}`;
    const kind = count === 0 ? 'empty' : edge(bin + 0.5) < 0 ? 'negative' : 'positive';
    return styled(h('span', { class: kind, title }), { share: count / peak });
  });
  const description = `Histogram, with its peak near ${formatNumber(edge(counts.indexOf(peak) + 0.5))}`;
  const captions = [formatNumber(min), 'non-zero values', formatNumber(max)].map((text) => h('span', {}, text));
  return h(
    'figure',
    { class: 'histogram' },
    h('div', { class: 'bins', role: 'img', 'aria-label': description }, bars),
    h('figcaption', {}, captions),
  );
}
