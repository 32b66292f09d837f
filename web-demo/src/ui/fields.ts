import { messageOf } from '../text/format.js';
import { h, uniqueId } from './dom.js';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** A labelled control with a place for its error. */
export class Field<Input extends Control = Control> {
  readonly element: HTMLElement;
  readonly input: Input;
  readonly #error = h('p', { class: 'error', id: uniqueId(), 'aria-live': 'polite' });

  constructor(label: string, input: Input, ...beside: HTMLElement[]) {
    this.input = input;
    input.id = uniqueId();
    input.setAttribute('aria-describedby', this.#error.id);
    const control = h('div', { class: 'control' }, input, beside);
    this.element = h('div', { class: 'field' }, h('label', { for: input.id }, label), control, this.#error);
  }

  get value(): string {
    return this.input.value;
  }

  set value(value: string) {
    this.input.value = value;
  }

  /** Parses the text; a failure is blamed on this field, whichever was edited last. */
  read<Parsed>(parse: (text: string) => Parsed): Parsed {
    try {
      return parse(this.value);
    } catch (error) {
      throw new FieldError(this, messageOf(error));
    }
  }

  showError(message: string): void {
    this.#error.textContent = message;
    this.input.ariaInvalid = message ? 'true' : null;
  }
}

class FieldError extends Error {
  readonly field: Field;

  constructor(field: Field, message: string) {
    super(message);
    this.field = field;
  }
}

export function textField(label: string, value: string, rows = 1): Field<HTMLTextAreaElement> {
  // Even one line is a textarea: some browsers drop the line breaks of text pasted into an input, joining numbers.
  const attributes = { rows, spellcheck: 'false', autocapitalize: 'off', autocomplete: 'off' };
  return new Field(label, h('textarea', attributes, value));
}

/** `choices` are values, or pairs of value and label. The first is the default. */
export function selectField(
  label: string,
  choices: readonly (string | readonly [string, string])[],
  selected?: string,
): Field<HTMLSelectElement> {
  const options = choices
    .map((choice) => (typeof choice === 'string' ? [choice, choice] : choice))
    .map(([value, text]) => h('option', { value, selected: value === selected }, text));
  return new Field(label, h('select', {}, options));
}

export function sliderField(
  label: string,
  { unit = '', ...range }: { min: number; max: number; value: number; unit?: string },
): Field<HTMLInputElement> {
  const input = h('input', { type: 'range', ...range });
  const shown = h('span', { class: 'slider-value', 'aria-hidden': 'true' }, `${range.value}${unit}`);
  input.addEventListener('input', () => shown.replaceChildren(`${input.value}${unit}`));
  return new Field(label, input, shown);
}

export function fieldRow(...fields: Field[]): HTMLElement {
  return h('div', { class: 'fields' }, ...fields.map((field) => field.element));
}

/** Runs `update`. If it throws, the message goes beside the field at fault, else beside `edited`. */
export function attempt(fields: readonly Field[], edited: Field, update: () => void): void {
  for (const field of fields) field.showError('');
  try {
    update();
  } catch (error) {
    (error instanceof FieldError ? error.field : edited).showError(messageOf(error));
  }
}

/** Runs `update` now and after each edit. It draws last, so that a failure leaves the last good picture. */
export function keepUpdated(fields: readonly [Field, ...Field[]], update: (edited?: Field) => void): void {
  for (const field of fields) field.input.addEventListener('input', () => attempt(fields, field, () => update(field)));
  attempt(fields, fields[0], update);
}
