import { h } from '../ui/dom.js';
import { attempt, Field } from '../ui/fields.js';
import { note } from '../ui/layout.js';

function parseUrl(typed: string): string {
  const text = typed.trim();
  if (/^(https?|hf):\/\//i.test(text) && URL.canParse(text)) return text;
  throw new Error('Type a whole URL, which starts with https://, http:// or hf://.');
}

/** Asks for a model's URL. Nothing is requested until the visitor submits it. */
export class UrlForm {
  readonly element: HTMLElement;
  readonly #field = new Field(
    'Model URL',
    h('input', {
      inputmode: 'url',
      spellcheck: 'false',
      autocapitalize: 'off',
      placeholder: 'https://…/model.gguf or hf://owner/name',
    }),
    h('button', {}, 'Open URL'),
  );

  constructor(onUrl: (url: string) => void) {
    const warning = note(
      'This makes requests to that host, which must allow CORS. The page’s address then links to the model, query included.',
    );
    this.element = h('form', { class: 'url-form' }, this.#field.element, warning);
    this.element.addEventListener('submit', (event) => {
      event.preventDefault();
      attempt([this.#field], this.#field, () => onUrl(parseUrl(this.#field.value)));
    });
  }

  /** Fills in the URL of a shared link, and gives the words that put it before the visitor. */
  offer(text: string): string {
    let words = '';
    this.#field.value = text;
    attempt([this.#field], this.#field, () => {
      const { protocol, host } = new URL(parseUrl(text));
      const place = protocol === 'hf:' ? 'the Hugging Face Hub' : host;
      words = `This link is to a model on ${place}. Nothing has been requested from there: press Open URL to go ahead.`;
    });
    return words;
  }

  showError(message: string): void {
    this.#field.showError(message);
  }
}
