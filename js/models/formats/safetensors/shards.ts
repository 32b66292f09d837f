// Which files make up a checkpoint, and which of them a single shard's weights depend on.
import { isRecord } from '../../../core/options.js';
import { isFileRefusal, quote, refuseFile } from '../../io/errors.js';
import { refuseOutside, stepsOf } from '../../io/folder.js';
import type { Place } from '../../io/place.js';
import type { Job } from '../../io/region.js';
import { isWideFloat } from '../../schemes/companions.js';
import type { Entry } from '../../schemes/entries.js';
import { allPartNames, formatOfIndex, readPartName } from '../parts.js';

/** The file of each tensor. */
export type WeightMap = ReadonlyMap<string, string>;

export function readWeightMap({ weight_map: files }: Record<string, unknown>, index: string): WeightMap {
  if (!isRecord(files)) refuseFile(`${quote(index)} has no weight_map`);
  const paths = new Map<string, string>();
  const map = new Map<string, string>();
  for (const name in files) {
    const file = files[name];
    if (typeof file !== 'string') refuseFile(`${quote(index)} names no file for ${quote(name)}`);
    if (!paths.has(file)) paths.set(file, (stepsOf(file) ?? refuseOutside(file)).join('/'));
    map.set(name, paths.get(file) as string);
  }
  return map;
}

async function indexNamesFor(name: string, { folder }: Place): Promise<string[]> {
  const extension = /\.(bin|pt|pth|ckpt)$/i.exec(name)?.[0] ?? '.safetensors';
  const isPyTorch = extension !== '.safetensors';
  if (folder?.list) {
    const format = isPyTorch ? 'pytorch' : 'safetensors';
    return (await folder.list()).filter((path) => formatOfIndex(path) === format && !path.includes('/'));
  }
  const usual = isPyTorch ? 'pytorch_model' : 'model';
  const stem = readPartName(name)?.stem.replace(/\.safetensors$/, '') ?? usual;
  const variant = stem.replace(/(\.[^.]+)?$/, `${extension}.index$1.json`);
  return [...new Set([`${stem}${extension}.index.json`, variant, `${usual}${extension}.index.json`])];
}

/** The index beside a shard that names it. A damaged one is passed over, unless the whole model is wanted. */
export async function findWeightMap(place: Place): Promise<WeightMap | undefined> {
  const { name, allParts } = place;
  if (name === undefined) return undefined;
  for (const index of await indexNamesFor(name, place)) {
    try {
      const json = await place.json(index);
      const map = json && readWeightMap(json, index);
      if (map && new Set(map.values()).has(name)) return map;
    } catch (error) {
      if (allParts || !isFileRefusal(error)) throw error;
    }
  }
  return undefined;
}

/** A shard and those that its name implies, for want of an index. Some tools count from 0. */
export async function shardsByName({ name, folder }: Place, { signal }: Job): Promise<string[]> {
  const part = readPartName(name);
  if (!part) return [];
  const zeroth = part.nameOf(0);
  const names = [name as string, ...allPartNames(part)];
  if (await folder?.open(zeroth, true, signal)) names.push(zeroth);
  return [...new Set(names)].sort();
}

const parentOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf('.')));
/** The kept values of a sparse weight are floats too, but need the rest of their layer. */
export const isKeptValues = ({ name }: Entry): boolean => name.endsWith('.compressed');
const isDenseFloat = (entry: Entry): boolean => isWideFloat(entry) && !isKeptValues(entry);

/** bitsandbytes may label its codes as a column of any dtype. */
export const mayHoldCodes = (entry: Entry): boolean => !isDenseFloat(entry) || entry.shape[1] === 1;

/** What the companions of an entry start with: its layer's name, as in `x.scales`, or its own, as in `x.weight.absmax`. */
export function keysOf(entry: Entry): string[] {
  return isDenseFloat(entry) ? [`${entry.name}.`] : [`${entry.name}.`, parentOf(entry.name)];
}

/** The keys of the entries that a tensor of this name may be a companion of. */
export function keysServedBy(name: string): string[] {
  const parent = parentOf(name);
  return [parent, `${parent}.`, `${parentOf(parent)}.`];
}
