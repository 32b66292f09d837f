import { formatBytes, formatCount, formatNumber, formatShape } from '../../text/format.js';
import { parseNumbers } from '../../text/parse.js';
import { button, h } from '../../ui/dom.js';
import { attempt, Field } from '../../ui/fields.js';
import { facts, note } from '../../ui/layout.js';
import { HeatMap } from './heat-map/heat-map.js';
import { histogram } from './histogram.js';
import { cellName, type Slice } from './slice.js';
import { rowsPerSlice } from './slicing.js';
import { displayName } from './tensor-list.js';

interface Actions {
  download: (slice: Slice) => void;
  showRows: (slice: Slice, firstRow: number) => void;
}

function summary({ entry, picture: { data, statistics } }: Slice): HTMLElement {
  const { min, max, zeros, nonFinite } = statistics;
  return facts({
    Shape: formatShape(entry.shape),
    Encoding: entry.encoding,
    Stored: formatBytes(entry.byteLength),
    Zeros: `${formatNumber((100 * zeros) / data.length)}%`,
    Range: min <= max ? `${formatNumber(min)} to ${formatNumber(max)}` : 'none',
    ...(nonFinite > 0 && { 'Not finite': formatCount(nonFinite) }),
  });
}

/** The chosen tensor: its figures, heat map and histogram. */
export class TensorCard {
  readonly element: HTMLElement;
  readonly #title = h('h2', { class: 'name' });
  readonly #summary = h('div');
  readonly #map = new HeatMap('Heat map of the values');
  readonly #histogram = h('div');
  readonly #firstRow: Field;
  readonly #rowsNote = note();
  readonly #pager: HTMLElement;
  readonly #actions: Actions;
  #slice: Slice | undefined;

  constructor(actions: Actions) {
    this.#actions = actions;
    const download = button('Download .npy (float32)', () => this.#slice && actions.download(this.#slice));
    const turns = [button('Previous', () => this.#turn(-1)), button('Next', () => this.#turn(1))];
    this.#firstRow = new Field('First row', h('input', { inputmode: 'numeric' }), ...turns);
    this.#firstRow.input.addEventListener('change', () =>
      attempt([this.#firstRow], this.#firstRow, () => this.#goToTypedRow()),
    );
    this.#pager = h('div', { class: 'pager' }, this.#firstRow.element, this.#rowsNote);
    this.element = h(
      'section',
      { class: 'card', 'aria-label': 'Chosen tensor' },
      h('div', { class: 'title-row' }, this.#title, download),
      this.#summary,
      this.#pager,
      h('div', { class: 'pictures' }, this.#map.element, this.#histogram),
    );
  }

  show(slice: Slice): void {
    const { entry, address, picture } = slice;
    this.#slice = slice;
    this.#title.textContent = displayName(entry);
    this.#summary.replaceChildren(summary(slice));
    this.#map.show(picture, (index) => cellName(slice, index));
    this.#histogram.replaceChildren(histogram(picture.statistics));
    this.#pager.hidden = !address.rows;
    const [begin, end] = address.rows ?? [0, 0];
    this.#firstRow.value = String(begin);
    this.#firstRow.showError('');
    this.#rowsNote.textContent = `Zeros, range, pictures and compression are of rows ${begin} to ${end - 1}. The download has all rows.`;
  }

  #goToTypedRow(): void {
    if (!this.#slice) return;
    const rowCount = this.#slice.entry.shape[0] ?? 0;
    const [row = -1, extra] = parseNumbers(this.#firstRow.value);
    if (extra !== undefined || !Number.isInteger(row) || row < 0 || row >= rowCount) {
      throw new Error(`Type one whole number from 0 to ${rowCount - 1}, without separators.`);
    }
    this.#actions.showRows(this.#slice, row);
  }

  #turn(direction: number): void {
    if (!this.#slice) return;
    const { entry, address } = this.#slice;
    const row = Math.max(0, (address.rows?.[0] ?? 0) + direction * (rowsPerSlice(entry.shape) ?? 0));
    if (row < (entry.shape[0] ?? 0)) this.#actions.showRows(this.#slice, row);
  }
}
