import { clamp } from '../../../numeric.js';

const FEWEST_CELLS = 4;

/** The visible part of one axis, in cells. */
export class Span {
  readonly size: number;
  start = 0;
  length: number;

  constructor(size: number) {
    this.size = size;
    this.length = size;
  }

  /** The cell at a fraction of the way across the picture. */
  cellAt(fraction: number): number {
    return clamp(Math.floor(this.start + fraction * this.length), 0, this.size - 1);
  }

  fractionOf(cell: number): number {
    return (cell - this.start) / this.length;
  }

  pan(cells: number): void {
    this.start = clamp(this.start + cells, 0, this.size - this.length);
  }

  /** Keeps the centre of `cell` where it is. */
  zoom(factor: number, cell: number): void {
    const anchor = clamp(this.fractionOf(cell + 0.5), 0, 1);
    const previous = this.length;
    this.length = clamp(previous / factor, Math.min(FEWEST_CELLS, this.size), this.size);
    this.pan(anchor * (previous - this.length));
  }

  reveal(cell: number): void {
    this.pan(Math.min(0, cell - this.start) + Math.max(0, cell + 1 - this.start - this.length));
  }

  /** The cells that are at least partly visible. */
  *visibleCells(): Generator<number> {
    for (let cell = this.cellAt(0); cell <= this.cellAt(1); cell++) yield cell;
  }
}
