import { range } from '../../numeric.js';
import { h, styled } from '../../ui/dom.js';
import { moveFocusWithArrows } from '../../ui/pointing.js';

export const SIDE = 8;

export type Pattern = (row: number, column: number) => boolean;

/** Neighbours differ, so that each value can be followed into the arrays. */
function paintFor(index: number): number {
  return ((index * 2) % 9) + 1;
}

/** A square of digits, painted with the pointer or the keyboard. */
export class PaintGrid {
  readonly cells = range(SIDE * SIDE).map(() => h('button', { type: 'button' }));
  readonly element = styled(h('div', { class: 'paint-grid', role: 'group', 'aria-label': 'Matrix' }, this.cells), {
    side: SIDE,
  });
  readonly #values = this.cells.map(() => 0);
  readonly #onChange: () => void;
  #isErasing = false;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
    moveFocusWithArrows(this.cells, SIDE);
    this.cells.forEach((cell, index) => {
      this.#listen(cell, index);
    });
  }

  get rows(): number[][] {
    return range(SIDE).map((row) => this.#values.slice(row * SIDE, (row + 1) * SIDE));
  }

  fill(pattern: Pattern): void {
    for (const index of this.cells.keys()) {
      this.#set(index, pattern(Math.floor(index / SIDE), index % SIDE) ? paintFor(index) : 0);
    }
    this.#onChange();
  }

  outlineBlocks([height = 1, width = 1]: readonly number[]): void {
    this.cells.forEach((cell, index) => {
      cell.classList.toggle('block-top', height * width > 1 && Math.floor(index / SIDE) % height === 0);
      cell.classList.toggle('block-left', height * width > 1 && index % width === 0);
    });
  }

  #listen(cell: HTMLElement, index: number): void {
    const edit = (value: number): void => {
      this.#set(index, value);
      this.#onChange();
    };
    const paint = (): void => edit(this.#isErasing ? 0 : this.#values[index] || paintFor(index));
    const toggle = (): void => {
      this.#isErasing = this.#values[index] !== 0;
      paint();
    };
    cell.addEventListener('pointerdown', (event) => {
      // A touch is captured by its first cell, which would keep the stroke from reaching the others.
      if (cell.hasPointerCapture(event.pointerId)) cell.releasePointerCapture(event.pointerId);
      if (event.button === 0) toggle();
    });
    cell.addEventListener('pointerenter', (event) => {
      if (event.buttons === 1 && event.relatedTarget && this.element.contains(event.relatedTarget as Node)) paint();
    });
    cell.addEventListener('click', (event) => {
      const isFromKeyboard = event.detail === 0;
      if (isFromKeyboard) toggle();
    });
    cell.addEventListener('keydown', ({ key }) => {
      if (/^\d$/.test(key)) edit(Number(key));
    });
  }

  #set(index: number, value: number): void {
    this.#values[index] = value;
    const cell = this.cells[index] as HTMLElement;
    cell.textContent = value ? String(value) : '';
    cell.ariaPressed = String(value !== 0);
    cell.ariaLabel = `Row ${Math.floor(index / SIDE)}, column ${index % SIDE}: ${value}`;
  }
}
