import type { CompleteSparseTensor } from 'tensorbits';
import { h } from '../../ui/dom.js';
import { note } from '../../ui/layout.js';
import { moveFocusWithArrows } from '../../ui/pointing.js';
import { type Path, pathsByDepth } from './paths.js';

function dimensionName(dimension: number, { blockMap }: CompleteSparseTensor): string {
  const axes = ['rows', 'columns'];
  if (dimension >= axes.length) return `${axes[blockMap[dimension - axes.length] ?? 0]} inside a block`;
  return blockMap.includes(dimension) ? `block ${axes[dimension]}` : `${axes[dimension]}`;
}

/** Draws the levels and the values, and tells which cells each entry stands for. */
export function storedArrays(sparse: CompleteSparseTensor): { parts: HTMLElement[]; paths: Map<HTMLElement, Path> } {
  const depths = pathsByDepth(sparse);
  const paths = new Map<HTMLElement, Path>();

  function array(name: string, numbers: Iterable<number | bigint>, depth: number): HTMLElement {
    const entries = Array.from(numbers, (number, position) => {
      const entry = h('li', { class: 'chip' }, String(number));
      const path = depths[depth]?.[position];
      if (path) paths.set(entry, path);
      return entry;
    });
    moveFocusWithArrows(entries);
    const list = entries.length > 0 ? h('ol', { class: 'chips', 'aria-label': name }, entries) : note('empty');
    return h('div', { class: 'stored-array' }, h('span', { class: 'note' }, name), list);
  }

  const levels = sparse.levels.map((level, depth) =>
    h(
      'div',
      { class: 'level' },
      h('h3', {}, `Level ${depth}: ${dimensionName(sparse.traversalOrder[depth] ?? 0, sparse)}`),
      level.format === 'dense'
        ? note(`Dense: only its size, ${level.size}, is stored.`)
        : [array('segments', level.segments, depth), array('indices', level.indices, depth + 1)],
    ),
  );
  const values = array('values', sparse.values.data, sparse.levels.length);
  return { parts: [...levels, h('div', { class: 'level' }, h('h3', {}, 'Elements'), values)], paths };
}
