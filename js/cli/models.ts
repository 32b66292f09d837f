// Opens the models that are named on the command line, and sees their tensors as a plain model would have them.
import { fileURLToPath } from 'node:url';
import { leavesFolder } from '../models/formats/numpy/writer.js';
import { openLocated, openModel, readSettings } from '../models/formats/open.js';
import { isFileRefusal, quote, refuseFile, within } from '../models/io/errors.js';
import { appliedAmong, isUnscaled, type Listing } from '../models/tensors/listing.js';
import { listingOf } from '../models/tensors/model-tensor.js';
import type { Model, ModelTensor } from '../models/tensors/types.js';
import { locateOnDisk } from '../node/disk-folder.js';

/** All that a worker needs to open the same model. */
export interface Address {
  readonly location: string;
  readonly headers: [string, string][];
}

const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

/** `onOpen` is told the path of each of the model's files. */
export function open(
  { location, headers }: Address,
  signal?: AbortSignal,
  onOpen?: (path: string) => void,
): Promise<Model> {
  if (isUrl(location)) {
    return openModel(location, { allParts: true, headers, signal }).catch((error) => {
      if (!isFileRefusal(error)) throw error;
      // With two models, it must say which. The query may hold a token.
      const { origin, pathname } = new URL(location);
      return refuseFile(`${quote(origin + pathname)}: ${error.message}`);
    });
  }
  const settings = readSettings({ allParts: true, signal });
  const path = location.startsWith('file://') ? fileURLToPath(location) : location;
  return within(quote(path), () => openLocated((job) => locateOnDisk(path, settings, job, onOpen), settings));
}

export interface Weight {
  /** Its plain name, made unique. */
  readonly name: string;
  /** Its place among the model's tensors. */
  readonly index: number;
  readonly tensor: ModelTensor;
  readonly listing: Listing;
}

/** Whether float32 may round its values. */
export function hasWideValues(listing: Listing): boolean {
  return isUnscaled(listing) && /^(float64|u?int(2[5-9]|[3-6]\d))$/.test(listing.stored?.dtype ?? listing.encoding);
}

/** Integers and booleans that stand for themselves. */
export function isWholeNumbers({ tensor, listing }: Weight): boolean {
  return isUnscaled(listing) && /^(u?int\d|bool|[ui]\d)/.test(tensor.stored.dtype);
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

/** The tensors without the scales and zero points that went into others. `match` may fit either name. */
export function weightsOf({ tensors }: Model, match?: RegExp): Weight[] {
  const listings = tensors.map((tensor) => listingOf(tensor) as Listing);
  const parts = appliedAmong(listings);
  const taken = new Map<string, number>();
  return listings.flatMap((listing, index) => {
    if (parts.has(listing.values)) return [];
    const name = uniqueName((listing.form === 'refused' ? undefined : listing.plainName) ?? listing.name, taken);
    const isChosen = !match || match.test(name) || match.test(listing.name);
    return isChosen ? [{ name, index, listing, tensor: tensors[index] as ModelTensor }] : [];
  });
}

/** ONNX names often start with a slash, which a member of an archive must not. */
export function withinArchive(weights: readonly Weight[]): Weight[] {
  const taken = new Map(weights.map(({ name }) => [name, 1]));
  return weights.map((weight) =>
    leavesFolder(weight.name) ? { ...weight, name: uniqueName(weight.name.replace(/[/\\:\0]/g, '_'), taken) } : weight,
  );
}

export function insistOnMatch<Entry>(entries: Entry[], match: RegExp | undefined): Entry[] {
  if (match && entries.length === 0) throw new Error(`no tensor's name matches ${match}`);
  return entries;
}
