import type { TensorEntry } from '../../model/types.js';
import { formatBytes, formatCount, formatShape, formatShare } from '../../text/format.js';
import { parseInRange } from '../../text/parse.js';
import { button, h } from '../../ui/dom.js';
import { attempt, Field } from '../../ui/fields.js';
import { facts, note } from '../../ui/layout.js';
import { HeatMap } from './heat-map/heat-map.js';
import { histogram } from './histogram.js';
import { cellName, exactText, type Slice } from './slice.js';
import { pagingOf } from './slicing.js';

type ShowRows = (slice: Slice, firstRow: number) => void;

function summary({ entry, picture }: Slice): HTMLElement {
  const { min, max, zeros, nonFinite } = picture.statistics;
  return facts({
    Shape: formatShape(entry.shape),
    Encoding: entry.encoding,
    Stored: formatBytes(entry.bytes),
    Zeros: formatShare(zeros, picture.data.length),
    Range: min <= max ? `${exactText(picture, min)} to ${exactText(picture, max)}` : 'none',
    ...(nonFinite > 0 && { 'Not finite': formatCount(nonFinite) }),
  });
}

/** The chosen tensor: its figures, heat map and histogram. */
export class TensorCard {
  readonly element: HTMLElement;
  readonly #summary = h('div');
  readonly #map = new HeatMap('Heat map of the values');
  readonly #histogram = h('div');
  readonly #firstRow: Field;
  readonly #rowsNote = note();
  readonly #pager: HTMLElement;
  readonly #showRows: ShowRows;
  #slice: Slice | undefined;

  constructor(showRows: ShowRows) {
    this.#showRows = showRows;
    const turns = [button('Previous', () => this.#turn(-1)), button('Next', () => this.#turn(1))];
    this.#firstRow = new Field('First row', h('input', { inputmode: 'numeric' }), ...turns);
    this.#firstRow.input.addEventListener('change', () =>
      attempt([this.#firstRow], this.#firstRow, () => this.#goToTypedRow()),
    );
    this.#pager = h('div', { class: 'pager' }, this.#firstRow.element, this.#rowsNote);
    this.element = h(
      'section',
      { class: 'card', 'aria-label': 'Values' },
      this.#summary,
      this.#pager,
      h('div', { class: 'pictures' }, this.#map.element, this.#histogram),
    );
  }

  show(slice: Slice): void {
    const { entry, address, picture } = slice;
    this.#slice = slice;
    this.#summary.replaceChildren(summary(slice));
    this.#map.show(picture, (index) => cellName(slice, index));
    this.#histogram.replaceChildren(histogram(picture.statistics));
    this.#pager.hidden = !address.cut.shownRows;
    const [begin, end] = address.cut.shownRows ?? [0, 0];
    this.#firstRow.value = String(begin);
    this.#firstRow.showError('');
    const { axis = 0, rowCount = 0 } = pagingOf(entry.shape) ?? {};
    const meaning = axis > 0 ? `, counted through the first ${axis + 1} axes` : '';
    this.#rowsNote.textContent = `Zeros, range, pictures and compression are of rows ${begin} to ${end - 1} of ${rowCount}${meaning}. The download has all rows.`;
  }

  /** Its controls must not lead back to a tensor that is no longer chosen. */
  forgetUnless(entry: TensorEntry): void {
    if (this.#slice?.entry !== entry) this.#slice = undefined;
  }

  #goToTypedRow(): void {
    if (!this.#slice) return;
    const rowCount = pagingOf(this.#slice.entry.shape)?.rowCount ?? 0;
    this.#showRows(this.#slice, parseInRange(this.#firstRow.value, 0, rowCount - 1));
  }

  #turn(direction: number): void {
    if (!this.#slice) return;
    const [begin, end] = this.#slice.address.cut.shownRows ?? [0, 0];
    const { rowCount = 0, rowsPerSlice = 0 } = pagingOf(this.#slice.entry.shape) ?? {};
    const row = direction > 0 ? end : Math.max(0, begin - rowsPerSlice);
    if (row < rowCount) this.#showRows(this.#slice, row);
  }
}
