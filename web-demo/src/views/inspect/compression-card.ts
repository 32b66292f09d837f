import { formatBytes, formatNumber } from '../../text/format.js';
import { CodePanel } from '../../ui/code-panel.js';
import { h } from '../../ui/dom.js';
import { card, facts, note } from '../../ui/layout.js';
import { HeatMap } from './heat-map/heat-map.js';
import type { Jobs } from './jobs.js';
import { RecipeForm } from './recipe-form.js';
import { cellName, type Slice } from './slice.js';
import { compressionSnippet } from './snippet.js';
import type { CompressionResult } from './types.js';

function summary({ bytes, difference, rmsError, signalToNoise }: CompressionResult): HTMLElement {
  const { min, max } = difference.statistics;
  return facts({
    Size: formatBytes(bytes),
    'Bits per element': formatNumber((8 * bytes) / difference.data.length),
    'Of float32': `${formatNumber((100 * bytes) / difference.data.byteLength)}%`,
    'RMS error': formatNumber(rmsError),
    'Largest error': formatNumber(Math.max(0, -min, max)),
    'Signal to noise': rmsError === 0 ? 'lossless' : `${formatNumber(signalToNoise)} dB`,
  });
}

/** Compresses the slice on screen whenever it or a control changes. */
export class CompressionCard {
  readonly element: HTMLElement;
  readonly #form = new RecipeForm(() => this.#update());
  readonly #summary = h('div');
  readonly #map = new HeatMap('Heat map of the difference');
  readonly #code = new CodePanel();
  readonly #outcome = h(
    'div',
    { class: 'stack outcome' },
    this.#summary,
    note('Restored minus original. The size includes scales, zero points and sparse indices.'),
    this.#map.element,
    this.#code.element,
  );
  readonly #jobs: Jobs;
  #slice: Slice | undefined;

  constructor(jobs: Jobs) {
    this.#jobs = jobs;
    this.element = card('Try a compression', this.#form.element, this.#outcome);
  }

  show(slice: Slice): void {
    this.#slice = slice;
    // Another tensor's figures must not stay on show if this one's fail or are cancelled.
    this.#outcome.classList.add('stale');
    this.#update();
  }

  #update(): void {
    const slice = this.#slice;
    if (!slice) return;
    const { recipe } = this.#form;
    this.#jobs.add({
      kind: 'compress',
      label: 'Compressing…',
      showError: (message) => this.#form.showError(message),
      run: async (worker) => {
        const result = await worker.call('compress', { address: slice.address, recipe });
        if (slice !== this.#slice) return;
        this.#summary.replaceChildren(summary(result));
        this.#map.show(result.difference, (index) => cellName(slice, index));
        this.#code.show(compressionSnippet(slice, recipe, result));
        this.#outcome.classList.remove('stale');
      },
    });
  }
}
