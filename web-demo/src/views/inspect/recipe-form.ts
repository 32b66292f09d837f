import type { Address } from '../../ui/address.js';
import { enter, fieldRow, keepInAddress, selectField, sliderField } from '../../ui/fields.js';
import { FLOAT_DTYPES, GGML_BLOCKS, isCast, isGgml, type NumberType, type Recipe, USUAL_BLOCK_SIZE } from './recipe.js';

const BLOCK_SIZES = ['16', '32', '64', '128', '256'];
const DEFAULT_BLOCK_SIZE = String(USUAL_BLOCK_SIZE);

/** The controls of a compression. Those that do not apply to the others' choices are disabled. */
export class RecipeForm {
  readonly element: HTMLElement;
  readonly #type = selectField('Number type', [
    ['int', 'int, symmetric'],
    ['uint', 'uint, zero point'],
    ...FLOAT_DTYPES,
    ...Object.keys(GGML_BLOCKS).map((type) => [type, `GGML ${type}`] as const),
  ]);
  readonly #bits = sliderField('Bits', { min: 1, max: 16, value: 4 });
  readonly #scaling = selectField(
    'One scale per',
    [['tensor', 'Tensor'], ['row', 'Row'], ...BLOCK_SIZES.map((size) => [size, `${size} values`] as const)],
    DEFAULT_BLOCK_SIZE,
  );
  readonly #pruning = sliderField('Prune', { min: 0, max: 95, value: 0, unit: '%' });
  readonly #block = selectField('Sparse block', ['1 × 1', '1 × 4', '1 × 16', '4 × 1', '2 × 2', '4 × 4']);
  readonly #storage = selectField('Storage', ['Dense', 'Sparse']);
  /** By their keys in the address. */
  readonly fields = {
    type: this.#type,
    bits: this.#bits,
    scale: this.#scaling,
    storage: this.#storage,
    prune: this.#pruning,
    block: this.#block,
  };

  constructor() {
    this.element = fieldRow(...Object.values(this.fields));
    this.element.classList.add('thirds');
  }

  /** Calls `onChange` now, after each edit, and when the address sets the controls. */
  follow(address: Address, onChange: () => void): void {
    const changed = (): void => {
      this.#disableUnused();
      onChange();
    };
    this.element.addEventListener('input', changed);
    keepInAddress(address, this.fields, changed);
  }

  /** Sets the controls to a type's plain recipe. */
  choose(dtype: NumberType): void {
    const [, type = dtype, bits = this.#bits.value] = /^(u?int)(\d+)$/.exec(dtype) ?? [];
    enter([
      [this.#type, type],
      [this.#bits, bits],
      [this.#scaling, DEFAULT_BLOCK_SIZE],
      [this.#storage, 'Dense'],
      [this.#pruning, '0'],
    ]);
  }

  get recipe(): Recipe {
    const scaling = this.#scaling.value;
    return {
      dtype: `${this.#type.value}${this.#bits.input.disabled ? '' : this.#bits.value}` as Recipe['dtype'],
      scaling: scaling === 'tensor' ? {} : scaling === 'row' ? { axis: 0 } : { blockSize: Number(scaling) },
      pruning: Number(this.#pruning.value),
      blockShape: this.#block.value.split(' × ').map(Number) as [number, number],
      isSparse: this.#storage.value === 'Sparse' && !isGgml(this.#type.value),
    };
  }

  #disableUnused(): void {
    const { isSparse, pruning } = this.recipe;
    this.#bits.input.disabled = !this.#type.value.endsWith('int');
    this.#scaling.input.disabled = isCast(this.#type.value) || isGgml(this.#type.value);
    this.#storage.input.disabled = isGgml(this.#type.value);
    if (this.#storage.input.disabled) enter([[this.#storage, 'Dense']]);
    this.#block.input.disabled = !isSparse && pruning === 0;
    // A sparse tensor's values are one vector, which has no rows to scale.
    this.#scaling.input.querySelector('[value=row]')?.toggleAttribute('disabled', isSparse);
    if (isSparse && this.#scaling.value === 'row') enter([[this.#scaling, DEFAULT_BLOCK_SIZE]]);
  }
}
