import { button, type Child, h } from './dom.js';

const TOKEN =
  /(\/\/.*|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|(?<![.\w])(?:import|from|function|return|let|const|await|new|if|for|of)\b)/;

function highlight(code: string): Child[] {
  // Splitting at a capturing group puts the tokens at the odd positions.
  return code.split(TOKEN).map((piece, position) => {
    if (position % 2 === 0) return piece;
    const kind = piece.startsWith('//') ? 'comment' : /^['"]/.test(piece) ? 'string' : 'keyword';
    return h('span', { class: kind }, piece);
  });
}

/** The code for what is on screen, with a button that copies it. */
export class CodePanel {
  readonly element: HTMLElement;
  readonly #code = h('code');
  readonly #outcome = h('span', { role: 'status' });

  constructor(caption = 'Code') {
    const copy = button('Copy', () => this.#copy(), { class: 'small' });
    const bar = h('div', { class: 'code-bar' }, h('span', {}, caption), this.#outcome, copy);
    this.element = h('div', { class: 'code' }, bar, h('pre', { tabindex: 0 }, this.#code));
  }

  show(lines: readonly string[]): void {
    this.#code.replaceChildren(h('span', {}, highlight(lines.join('\n'))));
    this.#outcome.textContent = '';
  }

  async #copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.#code.textContent);
      this.#outcome.textContent = 'Copied';
    } catch {
      // The clipboard needs HTTPS and the user's permission.
      getSelection()?.selectAllChildren(this.#code);
      this.#outcome.textContent = 'Selected: copy it with the keyboard';
    }
  }
}
