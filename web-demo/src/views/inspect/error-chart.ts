import { formatCount, formatMarked } from '../../text/format.js';
import { h } from '../../ui/dom.js';
import { note } from '../../ui/layout.js';
import { moveFocusWithArrows, onPointedAt } from '../../ui/pointing.js';
import { plot } from './plot.js';
import { isGgml, type NumberType, USUAL_BLOCK_SIZE } from './recipe.js';
import type { Comparison, Point } from './types.js';

const FAMILIES = { int: 'int, symmetric', uint: 'uint, zero point', float: 'Floats and nf4', ggml: 'GGML blocks' };

function key(): HTMLElement {
  const entries = Object.entries(FAMILIES).map(([family, name]) => h('li', { class: family }, name));
  return h('ul', { class: 'key', 'aria-label': 'Key to the colours' }, entries, h('li', { class: 'ringed' }, 'Chosen'));
}

function familyOf(dtype: string): string {
  return isGgml(dtype) ? 'ggml' : (/^u?int/.exec(dtype)?.[0] ?? 'float');
}

/** Error against size for each number type, as a plot and as a list to choose from. */
export class ErrorChart {
  readonly element = h('div', { class: 'stack error-chart' });
  readonly #onChoose: (dtype: NumberType) => void;
  #chosen: NumberType | undefined;

  constructor(onChoose: (dtype: NumberType) => void) {
    this.#onChoose = onChoose;
  }

  show({ points, count, unfit }: Comparison, total: number): void {
    const sorted = points.toSorted((a, b) => a.bits - b.bits || b.rmsError - a.rmsError);
    const choices = sorted.map((point) => this.#choice(point));
    moveFocusWithArrows(choices);
    const remarks = [
      `Lower and further left is better. Types that need a scale have a float32 one for ${USUAL_BLOCK_SIZE} values; GGML's have their own.`,
      count < total ? `Measured on ${formatCount(count)} of ${formatCount(total)} values.` : '',
      unfit.length > 0 ? `These cannot hold this tensor: ${unfit.join(', ')}.` : '',
    ];
    const list = h('div', { class: 'types', role: 'group', 'aria-label': 'Types by size' }, choices);
    this.element.replaceChildren(
      note(remarks.join(' ')),
      key(),
      plot(sorted, (dot, { dtype }) => this.#link(dot, dtype)),
      list,
    );
    this.mark(this.#chosen);
  }

  /** Marks the type that the form is set to. */
  mark(dtype: NumberType | undefined): void {
    this.#chosen = dtype;
    this.#toggle('chosen', dtype);
    for (const choice of this.element.querySelectorAll('button'))
      choice.ariaPressed = String(choice.dataset.type === dtype);
  }

  #toggle(name: string, dtype: NumberType | undefined): void {
    for (const part of this.element.querySelectorAll<HTMLElement>('[data-type]')) {
      part.classList.toggle(name, part.dataset.type === dtype);
    }
  }

  #link(element: HTMLElement, dtype: NumberType): HTMLElement {
    element.dataset.type = dtype;
    element.classList.add(familyOf(dtype));
    element.addEventListener('click', () => this.#onChoose(dtype));
    onPointedAt(element, (isPointedAt) => this.#toggle('lit', isPointedAt ? dtype : undefined));
    return element;
  }

  #choice({ dtype, bits, rmsError }: Point): HTMLElement {
    const figures = [`${formatMarked(bits)} bits`, formatMarked(rmsError)].map((text) => h('small', {}, text));
    return this.#link(h('button', { type: 'button' }, h('b', {}, dtype), figures), dtype);
  }
}
