// The one decision of how a model's tensor is written when no rounding was asked for: exactly, or not at all.
import { cast, type DType, TensorError } from '../../api.js';
import { refuse } from '../../core/refuse.js';
import { bytesIn, type Item, type Writer } from '../formats/item.js';
import { blamingFile, quote, within } from '../io/errors.js';
import type { Region } from '../io/region.js';
import { SAFETENSORS_TYPES } from '../schemes/entries.js';
import { appliedAmong, denseForm, isUnscaled, type Listing, needsOf } from '../tensors/listing.js';
import { checkPieces } from '../tensors/pieces.js';
import { bitsOf, bytesFor, countOf, storedArray } from '../tensors/stored-array.js';
import { storedItem } from './from-model.js';
import { exactDTypeOf, integersOf, numbersOf } from './numbers.js';

/** A model's tensor, and the name that it is written under. */
export interface Weight {
  readonly name: string;
  readonly listing: Listing;
}

/** The plain dtypes that hold a tensor's numbers, best first. For uint64, the last does so only if they are small. */
function plainDTypesOf(listing: Listing): DType[] {
  const [exact, integers] = [exactDTypeOf(listing), integersOf(listing)];
  if (exact === 'float32' || !integers) return [exact];
  const bits = integers.bits > 32 ? 64 : 32;
  return [integers.isSigned ? `int${bits}` : `uint${bits}`, 'int64'];
}

/** A companion of a decoded weight, such as GPTQ's packed zero points, has no numbers but the ones that are stored. */
function asStoredNumbers(listing: Listing): Listing {
  const { name, values, stored } = listing;
  const type = [...SAFETENSORS_TYPES.values()].find((each) => each.name === stored?.dtype);
  if (listing.form !== 'refused' || !stored || !type?.dtype) return listing;
  const form = denseForm(storedArray(values, type, stored.shape));
  return { name, shape: stored.shape, encoding: type.name, values, ...form };
}

export class Copier {
  /** The companions that went into the numbers of others. */
  readonly #applied: Set<Region>;
  readonly #written: Set<Region>;
  readonly #underOwnName: Set<Region>;

  /** `weights` are all that the file takes from models. `advise` adds to a refusal how to do without the tensor. */
  constructor(
    private readonly format: string,
    private readonly writer: Writer,
    weights: readonly Weight[],
    private readonly isAlone: boolean,
    private readonly advise = (_name: string): string => '',
  ) {
    this.#applied = appliedAmong(weights.map(({ listing }) => listing));
    this.#written = new Set(weights.map(({ listing }) => listing.values));
    this.#underOwnName = new Set(weights.flatMap(({ name, listing }) => (name === listing.name ? listing.values : [])));
  }

  /** As stored if the format holds that, and otherwise as plain numbers. */
  async copy(name: string, given: Listing): Promise<{ item: Item; isAsStored: boolean }> {
    // Only safetensors can say that a tensor has no numbers.
    const listing = this.format !== 'safetensors' && this.#applied.has(given.values) ? asStoredNumbers(given) : given;
    const about = `tensor ${quote(listing.name)}`;
    const found = await within(about, () => blamingFile(() => storedItem(listing)));
    const stored = found && { ...found, name, ...(this.#staysRefused(listing) && { undecoded: undefined }) };
    if (stored && this.writer.canHold(stored, this.isAlone)) return { item: stored, isAsStored: true };

    const refuseCopy = (cause: string, code: TensorError['code'] = 'DTYPE'): never =>
      refuse(code, `${about}: ${this.format} cannot hold it as it is stored, and ${cause}${this.advise(name)}`);
    if (listing.form === 'refused') return refuseCopy(`it has no numbers: ${listing.reason}`);
    try {
      // It refuses a sparse tensor that is too thin to be made dense.
      checkPieces(listing);
    } catch (error) {
      if (error instanceof TensorError) refuseCopy(error.message, error.code);
      throw error;
    }
    const items = plainDTypesOf(listing).map((dtype) => this.#plainItem(name, listing, dtype, refuseCopy));
    return { item: items.find((item) => this.writer.canHold(item, this.isAlone)) as Item, isAsStored: false };
  }

  /** GGUF has no mark for codes without numbers. Its readers tell them by the names of their companions. */
  #staysRefused(listing: Listing): boolean {
    if (this.format !== 'gguf' || listing.form !== 'refused' || !listing.metadataTypes) return false;
    const needs = needsOf(listing);
    return needs.length > 0 && [listing.values, ...needs].every((values) => this.#underOwnName.has(values));
  }

  #plainItem(name: string, listing: Listing, dtype: DType, refuseCopy: (cause: string) => never): Item {
    const { shape } = listing;
    async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
      for await (const numbers of numbersOf(listing, signal)) {
        try {
          yield bytesIn(cast(numbers, dtype));
        } catch (error) {
          if (error instanceof TensorError && error.code === 'VALUE') refuseCopy(`it has values beyond ${dtype}`);
          throw error;
        }
      }
    }
    const values = { dtype, shape, byteLength: bytesFor(countOf(shape), bitsOf(dtype)), chunks };
    const hasCompanions = needsOf(listing).some((companion) => this.#written.has(companion));
    return { name, values, isDecoded: !isUnscaled(listing) && hasCompanions };
  }
}
