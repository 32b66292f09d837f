import { clamp } from '../../../numeric.js';
import { formatNumber } from '../../../text/format.js';
import { button, h, styled } from '../../../ui/dom.js';
import { ARROW_STEPS } from '../../../ui/pointing.js';
import { exactText } from '../slice.js';
import type { Picture } from '../types.js';
import { paint } from './paint.js';
import { Span } from './span.js';

const ZOOM_KEYS: Record<string, number> = { '+': 2, '=': 2, '-': 0.5, 0: 0 };
const FINGER_PIXELS = 40;
const KEY_HELP = 'Arrow keys move, with Shift by ten. Plus and minus zoom, and 0 fits.';

/** A matrix as colours, with zoom, pan and a readout of the cell under the pointer or the keyboard's cursor. */
export class HeatMap {
  readonly element: HTMLElement;
  readonly #canvas = h('canvas');
  readonly #marker = h('div', { class: 'marker' });
  readonly #readout = h('span', { class: 'readout', 'aria-live': 'polite' });
  readonly #legend = h('span', { class: 'legend' });
  #picture: Picture | undefined;
  #nameCell: (index: number) => string = String;
  #rows = new Span(1);
  #columns = new Span(1);
  #cursor = { row: 0, column: 0 };
  #frame = 0;

  constructor(label: string) {
    const attributes = { class: 'surface', tabindex: 0, role: 'application', 'aria-label': `${label}. ${KEY_HELP}` };
    const surface = h('div', attributes, this.#canvas, this.#marker);
    const zoomButtons = h(
      'span',
      { class: 'buttons small' },
      button('−', () => this.#zoom(0.5), { 'aria-label': 'Zoom out' }),
      button('+', () => this.#zoom(2), { 'aria-label': 'Zoom in' }),
      button('Fit', () => this.#zoom(0)),
    );
    const footer = h(
      'div',
      { class: 'heat-map-bar' },
      h('span', { class: 'readout-place' }, this.#readout),
      this.#legend,
      zoomButtons,
    );
    this.element = h('div', { class: 'heat-map' }, surface, footer);
    this.#listenToPointer(surface);
    surface.addEventListener('keydown', (event) => this.#onKey(event));
    new ResizeObserver(() => this.#repaint()).observe(this.#canvas);
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => this.#repaint());
  }

  /** The zoom is kept while the shape stays the same, so that pictures can be compared. */
  show(picture: Picture, nameCell: (index: number) => string): void {
    const [rows, columns] = picture.matrixShape;
    if (rows !== this.#rows.size || columns !== this.#columns.size) {
      this.#rows = new Span(rows);
      this.#columns = new Span(columns);
      this.#cursor = { row: 0, column: 0 };
    }
    this.#picture = picture;
    this.element.classList.remove('touched');
    this.#nameCell = nameCell;
    const limit = picture.statistics.colourLimit;
    this.#legend.replaceChildren(formatNumber(-limit, 2), h('i'), formatNumber(limit, 2));
    this.#repaint();
  }

  #listenToPointer(surface: HTMLElement): void {
    let last = { x: 0, y: 0 };
    const pointAt = ({ clientX, clientY, pointerType }: PointerEvent): void => {
      const { left, top, width, height } = this.#canvas.getBoundingClientRect();
      last = { x: clientX, y: clientY };
      this.#cursor.row = this.#rows.cellAt((clientY - top) / height);
      this.#cursor.column = this.#columns.cellAt((clientX - left) / width);
      this.#showCursor();
      // The bar below the map may be off a small screen, so a finger gets the value beside it.
      this.element.classList.toggle('touched', pointerType === 'touch');
      const rise = clientY < 2 * FINGER_PIXELS ? -FINGER_PIXELS : FINGER_PIXELS;
      styled(this.#readout, { x: clamp((clientX - left) / width, 0, 1), y: clamp(clientY - top, 0, height) - rise });
    };
    surface.addEventListener('pointerdown', (event) => {
      surface.setPointerCapture(event.pointerId);
      pointAt(event);
    });
    surface.addEventListener('pointermove', (event) => {
      if (surface.hasPointerCapture(event.pointerId)) {
        this.#rows.pan(((last.y - event.clientY) / surface.clientHeight) * this.#rows.length);
        this.#columns.pan(((last.x - event.clientX) / surface.clientWidth) * this.#columns.length);
        this.#repaint();
      }
      pointAt(event);
    });
    surface.addEventListener('dblclick', () => this.#zoom(2));
    const onWheel = (event: WheelEvent): void => {
      // A plain wheel scrolls the page until the map has been clicked. A pinch on a touchpad sets ctrlKey.
      if (!event.ctrlKey && document.activeElement !== surface) return;
      event.preventDefault();
      this.#zoom(2 ** clamp(-event.deltaY / 200, -1, 1));
    };
    surface.addEventListener('wheel', onWheel, { passive: false });
  }

  #onKey(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = ZOOM_KEYS[event.key];
    const step = ARROW_STEPS[event.key];
    if (factor !== undefined) this.#zoom(factor);
    if (!step) return;
    event.preventDefault();
    const stride = event.shiftKey ? 10 : 1;
    this.#cursor.row = clamp(this.#cursor.row + step[0] * stride, 0, this.#rows.size - 1);
    this.#cursor.column = clamp(this.#cursor.column + step[1] * stride, 0, this.#columns.size - 1);
    this.#rows.reveal(this.#cursor.row);
    this.#columns.reveal(this.#cursor.column);
    this.#repaint();
  }

  /** A factor of 0 shows everything. */
  #zoom(factor: number): void {
    this.#rows.zoom(factor, this.#cursor.row);
    this.#columns.zoom(factor, this.#cursor.column);
    this.#repaint();
  }

  #showCursor(): void {
    const { row, column } = this.#cursor;
    const index = row * this.#columns.size + column;
    const picture = this.#picture;
    if (picture)
      this.#readout.textContent = `${this.#nameCell(index)} = ${exactText(picture, picture.data[index] ?? 0)}`;
    styled(this.#marker, {
      left: this.#columns.fractionOf(column),
      top: this.#rows.fractionOf(row),
      columns: this.#columns.length,
      rows: this.#rows.length,
    });
  }

  #repaint(): void {
    this.#showCursor();
    this.element.classList.toggle(
      'zoomed',
      [this.#rows, this.#columns].some(({ length, size }) => length < size),
    );
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => {
      if (this.#picture) paint(this.#canvas, this.#picture, this.#rows, this.#columns);
    });
  }
}
