// The header is parsed an entry at a time, which shows a name that is given twice and bounds the memory.
import { isRecord } from '../../../core/options.js';
import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { type Member, splitMembers } from '../../io/json.js';
import { checkLimit } from '../../io/limits.js';
import { checkRange } from '../../io/region.js';
import { type Entry, readEntry } from '../../schemes/entries.js';
import { mostTensors } from '../../tensors/limits.js';

const LENGTH_BYTES = 8;
/** The format's own limit. */
const MAX_JSON_BYTES = 100_000_000;
const MAX_MEMBER_WEIGHT = 2 ** 19;

/** One safetensors file. */
export interface Shard {
  /** In the order of their data. */
  readonly entries: Entry[];
  readonly metadata: Record<string, unknown>;
}

const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

function refuseJson(cause?: unknown): never {
  return refuseFile('the safetensors header is not valid JSON in UTF-8', cause);
}

/** A member is parsed alone, which shows a name that is given twice and never holds the whole tree. */
function parseMember({ bytes, weight }: Member): [name: string, value: unknown] | undefined {
  checkLimit(weight, MAX_MEMBER_WEIGHT, 'the number of values in one entry of the safetensors header');
  try {
    return Object.entries(JSON.parse(`{${utf8.decode(bytes)}}`))[0];
  } catch (error) {
    return refuseJson(error);
  }
}

function checkDisjoint(entries: readonly Entry[]): void {
  let previous: Entry | undefined;
  for (const entry of entries.filter(({ values }) => values.size > 0)) {
    if (previous && entry.start < previous.start + previous.values.size)
      refuseFile(`the data of ${quote(previous.name)} and ${quote(entry.name)} overlap`);
    previous = entry;
  }
}

/** The format pads with spaces, but some published files have NUL. */
const isPadding = (byte: number): boolean => [0, 9, 10, 13, 32].includes(byte);

export async function readShard(header: Header): Promise<Shard> {
  const { file } = header;
  const length = Number((await header.view(0, LENGTH_BYTES, 'the length of the header')).getBigUint64(0, true));
  checkRange(file.size, LENGTH_BYTES, length, 'the safetensors header');
  checkLimit(length, MAX_JSON_BYTES, 'the length of the safetensors header');
  const json = await header.exactly(LENGTH_BYTES, length);
  if (json.find((byte) => byte === 0 || !isPadding(byte)) !== '{'.charCodeAt(0)) refuseJson();

  const names = new Set<string>();
  const entries: Entry[] = [];
  let metadata: unknown;
  let members = 0;
  const end = splitMembers(json, (member) => {
    const [name, value] = parseMember(member) ?? [];
    // Only an empty object has a member without a name, and it has no other.
    if (members++ > names.size || (name === undefined && members > 1)) refuseJson();
    if (name === undefined) return;
    if (names.has(name)) refuseFile(`the safetensors header has ${quote(name)} twice`);
    names.add(name);
    if (name === '__metadata__') metadata = value;
    else
      checkLimit(
        entries.push(readEntry(name, value, file, LENGTH_BYTES + length)),
        mostTensors(file.size),
        'the number of tensors',
      );
  });
  if (end === undefined || !json.subarray(end).every(isPadding)) refuseJson();
  metadata ??= {};
  if (!isRecord(metadata)) refuseFile('__metadata__ is not an object');
  checkDisjoint(entries.sort((a, b) => a.start - b.start));
  return { entries, metadata };
}
