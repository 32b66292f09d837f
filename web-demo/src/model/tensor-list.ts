import { clamp, countOf } from '../numeric.js';
import { formatBytes, formatCount, formatShape, plural } from '../text/format.js';
import type { Address } from '../ui/address.js';
import { h, styled } from '../ui/dom.js';
import { Field, fieldRow, selectField } from '../ui/fields.js';
import type { TensorEntry } from './types.js';

const ROW_HEIGHT = 50;
const ROWS_DRAWN = 40;
const ROWS_ABOVE = 8;
const KEY_STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: Number.NEGATIVE_INFINITY,
  End: Number.POSITIVE_INFINITY,
};

const { compare } = new Intl.Collator('en', { numeric: true });
const ORDERS: Record<string, (a: TensorEntry, b: TensorEntry) => number> = {
  Bytes: (a, b) => b.bytes - a.bytes,
  Elements: (a, b) => countOf(b.shape) - countOf(a.shape),
  Name: (a, b) => compare(a.name, b.name),
  Encoding: (a, b) => compare(a.encoding, b.encoding),
  'File order': (a, b) => a.index - b.index,
};

export function displayName({ name, index }: TensorEntry): string {
  return name || `(unnamed tensor ${index})`;
}

/** A list to search, sort and choose from, with its choice in the address. Only the rows near the visible ones exist. */
export class TensorList {
  readonly element: HTMLElement;
  readonly #search = new Field('Search', h('input', { type: 'search', placeholder: 'Name, type' }));
  readonly #order = selectField('Sort by', Object.keys(ORDERS));
  readonly #count = h('p', { class: 'note', role: 'status' });
  readonly #box = h('div', { class: 'tensor-list', role: 'listbox', tabindex: 0, 'aria-label': 'Tensors' });
  readonly #address: Address;
  readonly #onChoose: (entry: TensorEntry) => void;
  #all: TensorEntry[] = [];
  #matches: TensorEntry[] = [];
  #usual: TensorEntry | undefined;
  #chosen: TensorEntry | undefined;

  /** `onChoose` is also called when the address changes, whose `row` belongs to the chosen tensor. */
  constructor(address: Address, onChoose: (entry: TensorEntry) => void) {
    this.#address = address;
    this.#onChoose = onChoose;
    const controls = fieldRow(this.#search, this.#order);
    this.element = h('div', { class: 'stack' }, controls, this.#box, this.#count);
    controls.addEventListener('input', () => this.#filter());
    this.#box.addEventListener('scroll', () => this.#draw());
    this.#box.addEventListener('keydown', (event) => {
      const step = KEY_STEPS[event.key];
      if (step === undefined) return;
      event.preventDefault();
      const position = this.#chosen ? this.#matches.indexOf(this.#chosen) : -1;
      this.#choose(clamp(position + step, 0, this.#matches.length - 1));
    });
    address.follow(() => this.#select(this.firstOf(this.#all)));
  }

  /** Lists a model's tensors, and chooses the one in the address, or else `usual` or the first. */
  show(entries: TensorEntry[], usual?: TensorEntry): void {
    this.#usual = usual;
    this.#all = entries;
    this.#search.value = '';
    this.#filter();
    if (!this.#addressed(entries) && this.#address.get('tensor') !== undefined) this.#save(undefined);
    this.#select(this.firstOf(entries));
  }

  /** The tensor that `show` would choose. */
  firstOf(entries: TensorEntry[]): TensorEntry | undefined {
    return this.#addressed(entries) ?? this.#usual ?? entries.toSorted(ORDERS[this.#order.value])[0];
  }

  #addressed(entries: TensorEntry[]): TensorEntry | undefined {
    const namesakes = entries.filter(({ name }) => name === this.#address.get('tensor'));
    return namesakes.find(({ index }) => String(index) === this.#address.get('index')) ?? namesakes[0];
  }

  /** Names may repeat, and the index then tells them apart. */
  #save(entry: TensorEntry | undefined): void {
    const isAmbiguous = entry && this.#all.some((other) => other !== entry && other.name === entry.name);
    this.#address.save({ tensor: entry?.name, index: isAmbiguous ? String(entry.index) : undefined, row: undefined });
  }

  #filter(): void {
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const isMatch = ({ name, encoding }: TensorEntry): boolean =>
      words.every((word) => `${name} ${encoding}`.toLowerCase().includes(word));
    this.#matches = this.#all.filter(isMatch).sort(ORDERS[this.#order.value]);
    const total = plural(this.#all.length, 'tensor');
    const isFiltered = this.#matches.length < this.#all.length;
    this.#count.textContent = isFiltered ? `${formatCount(this.#matches.length)} of ${total} match` : total;
    styled(this.#box, { count: this.#matches.length, 'row-height': ROW_HEIGHT }).scrollTop = 0;
    this.#draw();
  }

  #choose(position: number): void {
    const entry = this.#matches[position];
    if (entry) this.#save(entry);
    this.#select(entry);
  }

  #select(entry: TensorEntry | undefined): void {
    if (!entry) return;
    this.#chosen = entry;
    const top = this.#matches.indexOf(entry) * ROW_HEIGHT;
    this.#box.scrollTop = clamp(this.#box.scrollTop, top + ROW_HEIGHT - this.#box.clientHeight, top);
    this.#draw();
    this.#onChoose(entry);
  }

  #row(entry: TensorEntry, position: number): HTMLElement {
    const row = h(
      'div',
      {
        id: `tensor-${entry.index}`,
        role: 'option',
        title: entry.name,
        'aria-selected': String(entry === this.#chosen),
        'aria-posinset': position + 1,
        'aria-setsize': this.#matches.length,
      },
      h('b', {}, h('bdi', {}, displayName(entry))),
      h('span', {}, formatBytes(entry.bytes)),
      h('small', {}, `${formatShape(entry.shape)} · ${entry.encoding}`),
    );
    row.addEventListener('click', () => this.#choose(position));
    return styled(row, { position });
  }

  #draw(): void {
    const first = Math.max(0, Math.floor(this.#box.scrollTop / ROW_HEIGHT) - ROWS_ABOVE);
    const drawn = this.#matches.slice(first, first + ROWS_DRAWN);
    this.#box.replaceChildren(...drawn.map((entry, offset) => this.#row(entry, first + offset)));
    const active = drawn.find((entry) => entry === this.#chosen);
    if (active) this.#box.setAttribute('aria-activedescendant', `tensor-${active.index}`);
    else this.#box.removeAttribute('aria-activedescendant');
  }
}
