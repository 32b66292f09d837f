import type { Progress } from '../workers/protocol.js';
import { button, h } from './dom.js';

/** Progress with a cancel button, and afterwards the outcome. */
export class Activity {
  readonly element: HTMLElement;
  readonly #label = h('span', { role: 'status' });
  readonly #detail = h('small', { class: 'note' });
  readonly #bar = h('progress', { 'aria-label': 'Progress' });

  constructor(onCancel: () => void) {
    const cancel = button('Cancel', onCancel, { class: 'small', 'aria-keyshortcuts': 'Escape' });
    addEventListener('keydown', ({ key }) => {
      const isOnScreen = cancel.getClientRects().length > 0;
      if (key === 'Escape' && isOnScreen) onCancel();
    });
    this.element = h('div', { class: 'activity' }, this.#label, this.#detail, this.#bar, cancel);
  }

  /** Without `fraction` the bar only shows that work goes on. */
  show(label: string, { fraction, detail = '' }: Progress = {}): void {
    this.element.classList.add('busy');
    // A screen reader would say it again.
    if (this.#label.textContent !== label) this.#label.textContent = label;
    this.#detail.textContent = detail;
    if (fraction === undefined) this.#bar.removeAttribute('value');
    else this.#bar.value = fraction;
  }

  finish(outcome = ''): void {
    this.element.classList.remove('busy');
    this.#label.textContent = outcome;
  }
}
