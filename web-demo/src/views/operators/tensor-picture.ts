import { range } from '../../numeric.js';
import { formatNumber } from '../../text/format.js';
import { h, styled } from '../../ui/dom.js';

interface Drawable {
  data: ArrayLike<number | bigint>;
  shape: readonly number[];
}

/** The hue of the element at a flat index, or undefined to leave it plain. */
type Colouring = (index: number) => number | undefined;

/** Runs through the rainbow as `position` goes from 0 to `count`. */
export function hueAlong(position: number, count: number): number {
  return 260 - (position / count) * 300;
}

function cellText(value: number): string {
  // Three digits would show 50000.5 as 50000.
  return formatNumber(value, Math.abs(value) < 10 ? 3 : 7);
}

/** Draws a tensor as a row of matrices, one for each position on its leading axes. */
export function tensorPicture(name: string, { data, shape }: Drawable, hueAt?: Colouring): HTMLElement {
  const columns = shape.at(-1) ?? 1;
  const matrixSize = columns * (shape.at(-2) ?? 1);
  const cell = (index: number): HTMLElement => {
    const hue = hueAt?.(index);
    const element = h('span', { class: hue !== undefined && 'tinted' }, cellText(Number(data[index])));
    return hue === undefined ? element : styled(element, { hue });
  };
  const matrices = range(matrixSize && data.length / matrixSize).map((matrix) => {
    const cells = range(matrixSize).map((offset) => cell(matrix * matrixSize + offset));
    return styled(h('div', { class: 'matrix' }, cells), { columns });
  });
  const caption = h('figcaption', {}, h('b', {}, name), ` [${shape.join(', ')}]`);
  return h('figure', { class: 'tensor' }, caption, h('div', { class: 'matrices', tabindex: 0 }, matrices));
}
