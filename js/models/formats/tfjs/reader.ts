import { quote, refuseFile } from '../../io/errors.js';
import { Header } from '../../io/header.js';
import { readJson } from '../../io/json.js';
import { mapConcurrently } from '../../io/lanes.js';
import { checkLimit, MAX_PARTS } from '../../io/limits.js';
import type { Place } from '../../io/place.js';
import { type Job, type Region, subregion } from '../../io/region.js';
import type { Contents, Listing } from '../../tensors/listing.js';
import { bytesFor, countOf } from '../../tensors/stored-array.js';
import { EXPECTED_FORMATS } from '../detect.js';
import { joined, refuseSizes } from './shards.js';
import { listWeight, readWeight, type Weight } from './weights.js';

const SHARDS_AT_ONCE = 12;
const LENGTH_BYTES = 4;
/** The graph is most of the file, and says nothing of the weights. */
const GRAPHS = /^\s*"(modelTopology|modelInitializer)"/;

interface Group {
  readonly paths: string[];
  readonly weights: Weight[];
}

function readGroup(json: unknown): Group {
  const { paths, weights } = Object(json) as Record<string, unknown>;
  if (!Array.isArray(paths) || !paths.every((path) => typeof path === 'string') || !Array.isArray(weights))
    refuseFile('the file is JSON text, but a group of its weights manifest lacks paths or weights');
  return { paths, weights: weights.map(readWeight) };
}

/** Each string follows its length. Past the end of the shards, they count as empty. */
async function endOfStrings(data: Header, start: number, count: number): Promise<number> {
  let [at, left] = [start, count];
  for (; left > 0 && at + LENGTH_BYTES <= data.file.size; left--)
    at += LENGTH_BYTES + (await data.view(at, LENGTH_BYTES, 'a string')).getUint32(0, true);
  return at + LENGTH_BYTES * left;
}

async function listGroup({ paths, weights }: Group, shards: Region[], job: Job): Promise<Listing[]> {
  const data = new Header(joined(shards), job);
  const listings: Listing[] = [];
  let at = 0;
  for (const weight of weights) {
    const [start, count, { bits }] = [at, countOf(weight.shape), weight.type];
    at = bits ? start + bytesFor(count, bits) : await endOfStrings(data, start, count);
    if (at <= data.file.size)
      listings.push(await listWeight(weight, subregion(data.file, start, at - start, quote(weight.name))));
  }
  // A shard of the wrong size shifts every weight after it.
  if (at !== data.file.size) refuseSizes(paths, shards, at);
  return listings;
}

export async function readTfjs({ file, job }: Header, place: Place): Promise<Contents> {
  const json = await readJson(file, place.name ?? 'the file', job, GRAPHS);
  const { weightsManifest, '': _, ...metadata } = Array.isArray(json) ? { weightsManifest: json } : json;
  if (!Array.isArray(weightsManifest) || (Array.isArray(json) && !json[0]?.paths))
    refuseFile(
      `the file is JSON text with no weights manifest, perhaps an index of shards or the answer to a failed download; ${EXPECTED_FORMATS}`,
    );
  const groups = weightsManifest.map(readGroup);
  const paths = groups.flatMap((group) => group.paths);
  checkLimit(paths.length, MAX_PARTS, 'the number of shards');
  const shards = await mapConcurrently(paths, SHARDS_AT_ONCE, (path) => {
    job.signal?.throwIfAborted();
    return place.findFile(path);
  });
  const listings: Listing[][] = [];
  for (const group of groups) listings.push(await listGroup(group, shards.splice(0, group.paths.length), job));
  return { listings: listings.flat(), metadata };
}
