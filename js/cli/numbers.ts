import { setImmediate as nextTurn } from 'node:timers/promises';
import { cast } from '../api.js';
import type { Listing } from '../models/tensors/listing.js';
import { Pieces } from '../models/tensors/pieces.js';
import type { Rows } from '../models/tensors/rows.js';
import { hasWideValues } from './models.js';

const LONG_RUN = 2 ** 18;

/** Reads runs of a tensor's numbers. Each result lasts until the next read. */
export class NumberReader {
  readonly pieces: Pieces;
  /** Whether float32 would round its values. */
  readonly isWide: boolean;
  #floats = new Float32Array();

  constructor(listing: Listing) {
    this.pieces = new Pieces(listing);
    this.isWide = hasWideValues(listing);
  }

  async floats(run: Rows, signal?: AbortSignal): Promise<Float32Array> {
    const length = run[1] - run[0];
    // What is in memory is read without a pause, in which Ctrl-C would go unheard.
    if (length >= LONG_RUN) await nextTurn();
    if (this.#floats.length < length) this.#floats = new Float32Array(length);
    const out = this.#floats.subarray(0, length);
    return this.pieces.floats(run, signal, out);
  }

  async numbers(run: Rows, signal?: AbortSignal): Promise<Float32Array | Float64Array> {
    if (!this.isWide) return this.floats(run, signal);
    return cast(await this.pieces.elements(run, signal), 'float64').data;
  }
}
