import type { Jobs } from '../../model/jobs.js';
import { Pane } from '../../model/pane.js';
import { formatBytes, formatCount, formatMarked, formatShape, formatShare, plural } from '../../text/format.js';
import type { Address } from '../../ui/address.js';
import { CodePanel } from '../../ui/code-panel.js';
import { button, h } from '../../ui/dom.js';
import { card, facts, note } from '../../ui/layout.js';
import { ErrorChart } from './error-chart.js';
import { HeatMap } from './heat-map/heat-map.js';
import { fileFormatOf, ggmlShapeOf, isGgml, isPlain, type Recipe } from './recipe.js';
import { RecipeForm } from './recipe-form.js';
import { cellName, type Slice } from './slice.js';
import { compressionSnippet } from './snippet.js';
import type { CompressionResult } from './types.js';

function summary({ bytes, difference, rmsError, signalToNoise, pruned }: CompressionResult): HTMLElement {
  const { min, max, nonFinite } = difference.statistics;
  return facts({
    Size: formatBytes(bytes),
    'Bits per weight': formatMarked((8 * bytes) / difference.data.length),
    'Of float32': formatShare(bytes, difference.data.byteLength),
    'RMS error': nonFinite > 0 ? 'not finite' : formatMarked(rmsError),
    'Largest error': nonFinite > 0 ? 'not finite' : formatMarked(Math.max(0, -Number(min), Number(max))),
    'Signal to noise': rmsError === 0 ? 'lossless' : nonFinite > 0 ? 'none' : `${formatMarked(signalToNoise)} dB`,
    ...(pruned && {
      Pruned: `${formatCount(pruned.count)} of ${plural(pruned.of, 'non-zero block')}, ${formatShare(pruned.count, pruned.of)}`,
    }),
  });
}

function describeFile({ picture: { matrixShape } }: Slice, recipe: Recipe): string {
  const shape = isGgml(recipe.dtype) ? ggmlShapeOf(matrixShape, recipe.dtype) : matrixShape;
  const reason = shape[1] === matrixShape[1] ? '' : `, since rows of ${matrixShape[1]} are not whole blocks`;
  return `A .${fileFormatOf(recipe)} file of one ${recipe.isSparse ? 'sparse ' : ''}${formatShape(shape)} matrix${reason}.`;
}

/** Compresses the slice on screen whenever it or a control changes, and compares all number types on it. */
export class CompressionCard {
  readonly element: HTMLElement;
  readonly #form = new RecipeForm();
  readonly #summary = h('div');
  readonly #map = new HeatMap('Heat map of the difference');
  readonly #fileNote = note();
  readonly #code = new CodePanel();
  readonly #chart = new ErrorChart((dtype) => this.#form.choose(dtype));
  readonly #outcome: Pane;
  readonly #comparison: Pane;
  #slice: Slice | undefined;

  constructor(jobs: Jobs, address: Address, onSave: (slice: Slice, recipe: Recipe) => void) {
    const save = button('Save compressed', () => this.#slice && onSave(this.#slice, this.#form.recipe));
    this.#outcome = new Pane(
      jobs,
      this.#summary,
      note('Restored minus the original as float32. The size includes scales, zero points and sparse indices.'),
      this.#map.element,
      h('div', { class: 'title-row' }, this.#fileNote, save),
      this.#code.element,
    );
    this.#outcome.element.classList.add('outcome');
    this.#comparison = new Pane(jobs, this.#chart.element);
    this.element = card(
      'Try a compression',
      this.#form.element,
      this.#outcome.element,
      h('h3', {}, 'All types on this tensor'),
      this.#comparison.element,
    );
    this.#form.follow(address, () => this.#compress());
  }

  show(slice: Slice): void {
    this.#slice = slice;
    this.#compress();
    this.#comparison.fill({
      kind: 'compare',
      label: 'Comparing types…',
      aim: 'compare the types',
      run: (worker) => worker.call('compare', slice.address),
      draw: (comparison) => this.#chart.show(comparison, slice.picture.data.length),
    });
  }

  /** Drops the work on a slice that is no longer chosen. */
  forget(): void {
    this.#slice = undefined;
    this.#outcome.abandon();
    this.#comparison.abandon();
  }

  #compress(): void {
    const slice = this.#slice;
    if (!slice) return;
    const { recipe } = this.#form;
    this.#chart.mark(isPlain(recipe) ? recipe.dtype : undefined);
    this.#outcome.fill({
      kind: 'compress',
      label: 'Compressing…',
      aim: 'compress it',
      fields: this.#form.fields,
      run: (worker) => worker.call('compress', { address: slice.address, recipe }),
      draw: (result) => {
        this.#summary.replaceChildren(summary(result));
        this.#map.show(result.difference, (index) => cellName(slice, index));
        this.#fileNote.textContent = describeFile(slice, recipe);
        this.#code.show(compressionSnippet(slice, recipe, result));
      },
    });
  }
}
