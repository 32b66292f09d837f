import { asSentence, messageOf } from '../text/messages.js';
import type { Address } from './address.js';
import { h, uniqueId } from './dom.js';

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** Fired when the page, and not the visitor, gives a control its value. */
const VALUE_SET = 'value-set';

/** A labelled control with a place for its error. */
export class Field<Input extends Control = Control> {
  readonly element: HTMLElement;
  readonly input: Input;
  readonly #error = h('p', { class: 'error', id: uniqueId(), 'aria-live': 'polite' });

  constructor(label: string, input: Input, ...beside: HTMLElement[]) {
    this.input = input;
    input.id = uniqueId();
    // Going back, a browser would refill controls by their position, which depends on the order of the visits.
    input.setAttribute('autocomplete', 'off');
    input.setAttribute('aria-describedby', this.#error.id);
    const control = h('div', { class: 'control' }, input, beside);
    this.element = h('div', { class: 'field' }, h('label', { for: input.id }, label), control, this.#error);
  }

  get value(): string {
    return this.input.value;
  }

  set value(value: string) {
    this.input.value = value;
    this.input.dispatchEvent(new Event(VALUE_SET));
  }

  /** Parses or uses the text; a failure is blamed on this field, whichever was edited last. */
  read<Parsed>(parse: (text: string) => Parsed): Parsed {
    try {
      return parse(this.value);
    } catch (error) {
      throw new FieldError(this, messageOf(error));
    }
  }

  showError(message: string): void {
    this.#error.textContent = asSentence(message);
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
  const attributes = { rows, spellcheck: 'false', autocapitalize: 'off' };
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
  for (const type of ['input', VALUE_SET])
    input.addEventListener(type, () => shown.replaceChildren(`${input.value}${unit}`));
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

/** Keeps each edit in the address under the field's key. Calls `onRestore` now, and when the address sets the fields. */
export function keepInAddress(address: Address, fields: Record<string, Field>, onRestore: () => void): void {
  for (const [key, field] of Object.entries(fields)) {
    const initial = field.value;
    field.input.addEventListener('input', () =>
      address.save({ [key]: field.value === initial ? undefined : field.value }),
    );
    address.follow(() => {
      field.value = address.get(key) ?? initial;
      if (field.input instanceof HTMLSelectElement && field.input.selectedIndex < 0) field.value = initial;
    });
  }
  address.follow(onRestore);
}

/** Gives fields new values as if the visitor had, so that whatever follows them is told. */
export function enter(values: readonly (readonly [Field, string])[]): void {
  const changed = values.filter(([field, value]) => field.value !== value);
  for (const [field, value] of changed) field.value = value;
  for (const [field] of changed) field.input.dispatchEvent(new Event('input', { bubbles: true }));
}

/**
 * Runs `update` now, after each edit, and when the address sets the fields. It draws last, so that a failure leaves
 * the last good picture.
 */
export function keepUpdated(address: Address, fields: Record<string, Field>, update: () => void): void {
  const all = Object.values(fields);
  for (const field of all) field.input.addEventListener('input', () => attempt(all, field, update));
  keepInAddress(address, fields, () => attempt(all, all[0] as Field, update));
}
