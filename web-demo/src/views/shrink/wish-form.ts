import type { ModelFormat } from 'tensorbits/models';
import type { Address } from '../../ui/address.js';
import { h } from '../../ui/dom.js';
import { attempt, Field, fieldRow, keepInAddress, selectField } from '../../ui/fields.js';
import { note } from '../../ui/layout.js';
import { FORMATS, formatsFor, type OutputFormat, takesBlockSize, type Wish } from './targets.js';

function parsePattern(text: string): RegExp | undefined {
  try {
    return text.trim() === '' ? undefined : new RegExp(text.trim());
  } catch {
    throw new Error('That is not a regular expression. Type part of a name, or several as embed|output.');
  }
}

function typeGroup(format: OutputFormat): HTMLElement {
  const { name, types } = FORMATS[format];
  const options = types.map((type) => h('option', { value: `${type}.${format}` }, `${type}, as ${name}`));
  return h('optgroup', { label: name }, options);
}

/** What a model is to become. The types on offer depend on its format. */
export class WishForm {
  readonly element: HTMLElement;
  /** Undefined while a field is refused. */
  wish: Wish | undefined;
  readonly #type = selectField('Type', []);
  readonly #block = selectField(
    'One scale per',
    ['16', '32', '64', '128', '256'].map((size) => [size, `${size} values`] as const),
    '32',
  );
  readonly #keep = new Field(
    'Keep tensors whose names match',
    h('input', { spellcheck: 'false', autocapitalize: 'off', placeholder: 'embed|output' }),
  );
  readonly #outcome = note();
  readonly #address: Address;
  readonly #onChange: () => void;

  constructor(address: Address, onChange: () => void, onSubmit: () => void) {
    this.#address = address;
    this.#onChange = onChange;
    const action = h('div', { class: 'title-row' }, this.#outcome, h('button', { class: 'primary' }, 'Shrink'));
    this.element = h('form', { class: 'stack' }, fieldRow(this.#type, this.#block, this.#keep), action);
    this.element.addEventListener('submit', (event) => {
      event.preventDefault();
      onSubmit();
    });
    this.#type.input.addEventListener('input', () => address.save({ to: this.#type.value }));
    this.element.addEventListener('input', () => this.#read());
    keepInAddress(address, { block: this.#block, keep: this.#keep }, () => this.#read());
  }

  offerTypesFor(format: ModelFormat): void {
    this.#type.input.replaceChildren(...formatsFor(format).map(typeGroup));
    this.#read();
  }

  #read(): void {
    const select = this.#type.input;
    if (select.length === 0) return;
    select.value = this.#address.get('to') ?? '';
    select.selectedIndex = Math.max(0, select.selectedIndex);
    const [to, format] = select.value.split('.') as [string, OutputFormat];
    this.#outcome.textContent = FORMATS[format].outcome;
    this.#block.element.hidden = !takesBlockSize(format, to);
    const blockSize = this.#block.element.hidden ? undefined : Number(this.#block.value);
    this.wish = undefined;
    attempt([this.#keep], this.#keep, () => {
      this.wish = { format, to, blockSize, keep: parsePattern(this.#keep.value) };
    });
    this.#onChange();
  }
}
