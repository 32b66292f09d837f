import { type Field, fieldRow, selectField, sliderField } from '../../ui/fields.js';
import { isCast, type Recipe } from './recipe.js';

const BLOCK_SIZES = ['16', '32', '64', '128', '256'];
const DEFAULT_BLOCK_SIZE = '32';

/** The controls of a compression. Those that do not apply to the others' choices are disabled. */
export class RecipeForm {
  readonly element: HTMLElement;
  readonly #type = selectField('Number type', [
    ['int', 'int, symmetric'],
    ['uint', 'uint, zero point'],
    ...['nf4', 'float4e2m1', 'float8e4m3fn', 'float8e5m2', 'float16', 'bfloat16', 'float32'],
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
  readonly #fields: Field[] = [this.#type, this.#bits, this.#scaling, this.#storage, this.#pruning, this.#block];
  #lastEdited: Field = this.#type;

  constructor(onChange: () => void) {
    this.element = fieldRow(...this.#fields);
    this.element.classList.add('thirds');
    for (const field of this.#fields) {
      field.input.addEventListener('input', () => {
        this.#lastEdited = field;
        this.#disableUnused();
        onChange();
      });
    }
    this.#disableUnused();
  }

  get recipe(): Recipe {
    const scaling = this.#scaling.value;
    return {
      dtype: `${this.#type.value}${this.#bits.input.disabled ? '' : this.#bits.value}` as Recipe['dtype'],
      scaling: scaling === 'tensor' ? {} : scaling === 'row' ? { axis: 0 } : { blockSize: Number(scaling) },
      pruning: Number(this.#pruning.value) / 100,
      blockShape: this.#block.value.split(' × ').map(Number) as [number, number],
      isSparse: this.#storage.value === 'Sparse',
    };
  }

  showError(message: string): void {
    for (const field of this.#fields) field.showError(field === this.#lastEdited ? message : '');
  }

  #disableUnused(): void {
    const { isSparse, pruning } = this.recipe;
    this.#bits.input.disabled = !this.#type.value.endsWith('int');
    this.#scaling.input.disabled = isCast(this.#type.value);
    this.#block.input.disabled = !isSparse && pruning === 0;
    // A sparse tensor's values are one vector, which has no rows to scale.
    this.#scaling.input.querySelector('[value=row]')?.toggleAttribute('disabled', isSparse);
    if (isSparse && this.#scaling.value === 'row') this.#scaling.value = DEFAULT_BLOCK_SIZE;
  }
}
