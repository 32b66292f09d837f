import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { readJsonFile } from '../../io/json.js';
import { checkLimit } from '../../io/limits.js';
import type { Place } from '../../io/place.js';
import type { Job } from '../../io/region.js';
import type { Entry } from '../../schemes/entries.js';
import { listEntries } from '../../schemes/list.js';
import { MAX_TENSORS } from '../../tensors/limits.js';
import { type Contents, type Listing, orFault, undecoded } from '../../tensors/listing.js';
import { readParts } from '../parts.js';
import { applyDescription } from './description.js';
import { readShard, type Shard } from './header.js';
import {
  findWeightMap,
  isKeptValues,
  keysOf,
  keysServedBy,
  mayHoldCodes,
  readWeightMap,
  shardsByName,
  type WeightMap,
} from './shards.js';

/** The names of tensors that a weight cannot be decoded without. */
const PARAMETER = /(scale|zero|absmax|quant|g_idx|scb|biases|offset|bitmask|shape)[^.]*(\.bitsandbytes\w*)?$/i;
/** The dtypes that codes come in. */
const CODES = /^(u?int8|uint32|float[48])/;

const isListed = ({ described }: Entry): boolean => described !== 'part';

/** Bare bytes may be any one shard of a checkpoint. */
const unseenFrom = ({ folder }: Place, map?: WeightMap): string | undefined =>
  folder || map ? undefined : 'another shard';

/** PyTorch's checkpoints have the same shards, indexes and schemes. */
type ReadShard = (header: Header) => Promise<Shard>;

export async function readDescribedShard(header: Header): Promise<Shard> {
  const { entries, metadata } = await readShard(header);
  return applyDescription(entries, metadata, header.job);
}

/** Gives a listing for each of `own` that is listed. Schemes see only what no description covers. */
async function list(
  own: readonly Entry[],
  all: Iterable<Entry>,
  metadata: Shard['metadata'],
  place: Place,
  job: Job,
  unseen?: string,
): Promise<Listing[]> {
  const entries = new Map<string, Entry>();
  for (const entry of all) if (!entry.described) entries.set(entry.name, entry);
  const checkpoint = { entries, unseen, metadata, json: place.json, job };
  const guessed = (
    await listEntries(
      own.filter(({ described }) => !described),
      checkpoint,
    )
  ).values();
  return own.filter(isListed).map(({ described }) => (described ?? guessed.next().value) as Listing);
}

async function readWhole(
  files: readonly string[],
  map: WeightMap | undefined,
  place: Place,
  job: Job,
  read: ReadShard,
): Promise<Contents> {
  let count = 0;
  const shards = (await readParts(files, place, job, async (header) => {
    const shard = await read(header);
    count += shard.entries.length;
    checkLimit(count, MAX_TENSORS, 'the number of tensors');
    return shard;
  })) as Shard[];
  const found = new Map<string, string>();
  files.forEach((file, i) => {
    for (const { name } of (shards[i] as Shard).entries) {
      const other = found.get(name);
      if (other !== undefined) refuseFile(`${quote(name)} is in both ${quote(other)} and ${quote(file)}`);
      found.set(name, file);
    }
  });
  for (const [name, file] of map ?? []) {
    if (!found.has(name)) refuseFile(`the index puts ${quote(name)} in ${quote(file)}, but no shard has it`);
  }
  const entries = shards.flatMap((shard) => shard.entries);
  const metadata = Object.fromEntries(shards.flatMap((shard) => Object.entries(shard.metadata)));
  return { listings: await list(entries, entries, metadata, place, job), metadata };
}

const filesOf = (map: WeightMap): string[] =>
  [...new Set(map.values())].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));

/** Reads every shard that the index in `header` names. */
export async function readIndexedShards({ file, job }: Header, place: Place, read: ReadShard): Promise<Contents> {
  const name = place.name as string;
  const map = readWeightMap(await readJsonFile(file, name, job), name);
  return readWhole(filesOf(map), map, { ...place, allParts: true }, job, read);
}

/** Lists one shard, with the companions that its weights have in others. What lacks one is not passed off as numbers. */
async function readAmongOthers(
  { entries, metadata }: Shard,
  place: Place,
  job: Job,
  read: ReadShard,
): Promise<Contents> {
  const map = await findWeightMap(place);
  const keys = new Set(entries.filter(mayHoldCodes).flatMap(keysOf));
  const related = new Map([...(map ?? [])].filter(([name]) => keysServedBy(name).some((key) => keys.has(key))));
  const files = (map ? filesOf(related) : await shardsByName(place, job)).filter((file) => file !== place.name);
  const others = await readParts(files, place, job, read);
  const all = [...others.flatMap((shard) => shard?.entries ?? []), ...entries];

  const present = new Set(all.map(({ name }) => name));
  const lacking = new Map<string, string>();
  for (const [name, file] of related) {
    if (present.has(name) || !PARAMETER.test(name)) continue;
    for (const key of keysServedBy(name))
      lacking.set(key, `${quote(name)} is in ${quote(file)}, which is missing or damaged`);
  }
  const unread = map ? undefined : files.find((_, i) => !others[i]);
  const unseen = unread ? `${quote(unread)}, which is missing or damaged` : unseenFrom(place, map);
  const hasConfig = unread && (await orFault(() => place.json('config.json'))) !== undefined;
  const listed = entries.filter(isListed);
  const listings = (await list(entries, all, metadata, place, job, unseen)).map((listing, i) => {
    const entry = listed[i] as Entry;
    if (entry.described) return listing;
    const sign = mayHoldCodes(entry) && keysOf(entry).flatMap((key) => lacking.get(key) ?? [])[0];
    if (sign) return undecoded(listing, sign);
    const mayLackScale = isKeptValues(entry)
      ? listing.form === 'refused'
      : listing.form === 'plain' && entry.shape.length > 1 && CODES.test(entry.type.name);
    const mayLackZeroPoint =
      listing.form === 'quantized' && entry.type.name === 'int8' && listing.scaling && !listing.scaling.zeroPoint;
    return unread && (mayLackScale || (mayLackZeroPoint && !hasConfig))
      ? undecoded(listing, `its scale, zero point or mask may be in ${unseen}`)
      : listing;
  });
  return { listings, metadata };
}

export async function readCheckpoint(header: Header, place: Place, read: ReadShard): Promise<Contents> {
  const { job } = header;
  if (place.allParts) {
    const map = await findWeightMap(place);
    if (map) return readWhole(filesOf(map), map, place, job, read);
    const files = await shardsByName(place, job);
    if (files.length > 0) return readWhole(files, undefined, place, job, read);
  }
  const shard = await read(header);
  const { entries, metadata } = shard;
  if (!place.allParts && place.name !== undefined && entries.some((entry) => !entry.described && mayHoldCodes(entry)))
    return readAmongOthers(shard, place, job, read);
  return { listings: await list(entries, entries, metadata, place, job, unseenFrom(place)), metadata };
}
