// Sees a model's tensors as a model that was never quantized would have them.
import { refuse } from '../../core/refuse.js';
import { leavesFolder } from '../formats/numpy/writer.js';
import { appliedAmong, type Listing } from '../tensors/listing.js';
import { listingOf } from '../tensors/model-tensor.js';
import type { Model, ModelTensor } from '../tensors/types.js';
import type { Weight } from './copier.js';

/** Its name is its plain one, made unique. */
export interface ModelWeight extends Weight {
  readonly tensor: ModelTensor;
}

/** Gives a name that is not yet among `taken`, and adds it. */
function uniqueName(wanted: string, taken: Map<string, number>): string {
  let name = wanted;
  while (taken.has(name)) {
    const count = (taken.get(wanted) as number) + 1;
    taken.set(wanted, count);
    name = `${wanted}#${count}`;
  }
  taken.set(name, 1);
  return name;
}

/** The tensors without the companions that went into others. */
export function weightsOf({ tensors }: Pick<Model, 'tensors'>): ModelWeight[] {
  const listings = tensors.map((tensor) => listingOf(tensor) as Listing);
  const applied = appliedAmong(listings);
  const taken = new Map<string, number>();
  return listings.flatMap((listing, i) => {
    if (applied.has(listing.values)) return [];
    const name = uniqueName((listing.form === 'refused' ? undefined : listing.plainName) ?? listing.name, taken);
    return { name, listing, tensor: tensors[i] as ModelTensor };
  });
}

/** Either name may match. Unlike `test`, `search` keeps no state in a global pattern. */
export const matchesAny = ({ name, listing }: Weight, patterns: readonly RegExp[]): boolean =>
  patterns.some((pattern) => name.search(pattern) >= 0 || listing.name.search(pattern) >= 0);

/** Without patterns, all of them. */
export function matching<Each extends Weight>(weights: readonly Each[], patterns: readonly RegExp[]): Each[] {
  return weights.filter((weight) => patterns.length === 0 || matchesAny(weight, patterns));
}

export function insistOnMatch<Each>(matched: Each[], patterns: readonly RegExp[]): Each[] {
  if (patterns.length > 0 && matched.length === 0)
    refuse('ARGUMENT', `no tensor's name matches ${patterns.join(' or ')}`);
  return matched;
}

/** ONNX names often start with a slash, which a member of an archive must not. */
export function withinArchive(weights: readonly ModelWeight[]): ModelWeight[] {
  const taken = new Map(weights.map(({ name }) => [name, 1]));
  return weights.map((weight) =>
    leavesFolder(weight.name) ? { ...weight, name: uniqueName(weight.name.replace(/[/\\:\0]/g, '_'), taken) } : weight,
  );
}
