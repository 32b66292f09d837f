// JSON.parse makes up to 30 bytes of heap from each byte, and cannot be stopped. So the text is measured first.
import { reasonOf } from '../../core/refuse.js';
import { quote, refuseFile } from './errors.js';
import { checkLimit } from './limits.js';
import { LOOKALIKES, latin1, meaningOf, SNIFFED_BYTES } from './lookalikes.js';
import { type Job, type Region, readAll } from './region.js';

const MAX_FILE_BYTES = 2 ** 26;
/** In values, where an object or an array counts as several. */
const MAX_WEIGHT = 2 ** 19;
const CONTAINER_WEIGHT = 2;

const [QUOTE, BACKSLASH, COMMA, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = new TextEncoder().encode(
  '"\\,{}[]',
);

export interface Member {
  /** From the start of its key to the end of its value. */
  readonly bytes: Uint8Array;
  readonly weight: number;
}

/** Cuts the outermost object or array at its commas, checks nothing within, and returns the offset after its end, if it has one. */
export function splitMembers(json: Uint8Array, visit: (member: Member) => void): number | undefined {
  let start = json.findIndex((byte) => byte === OPEN_BRACE || byte === OPEN_BRACKET) + 1;
  const closing = json[start - 1] === OPEN_BRACKET ? CLOSE_BRACKET : CLOSE_BRACE;
  let depth = 1;
  let weight = 1;
  for (let at = start; at < json.length; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < json.length && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
      depth++;
      weight += CONTAINER_WEIGHT;
    } else if (byte === COMMA && depth > 1) weight++;
    else if (byte === COMMA || ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --depth === 0)) {
      visit({ bytes: json.subarray(start, at), weight });
      if (depth === 0) return byte === closing ? at + 1 : undefined;
      [start, weight] = [at + 1, 1];
    }
  }
  return undefined;
}

/** Python writes these for floats that JSON lacks, and configurations have them. Strings are matched to pass them over. */
const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"?|Infinity|NaN/g;
const FINITE_SPELLINGS: Record<string, string> = { Infinity: '1e999', NaN: 'null' };

const EMPTY_MEMBER = new TextEncoder().encode('"":0');
const SPACE = 0x20;
const LONGEST_KEY = 256;

type JsonObject = Record<string, unknown>;

/** Reads a file that holds one JSON object. */
export async function readJsonFile(file: Region, name: string, job: Job): Promise<JsonObject> {
  const json = await readJson(file, name, job);
  return Array.isArray(json) ? refuseFile(`${quote(name)} is not a JSON object in UTF-8: it starts with "["`) : json;
}

/** The same for an object or an array. The members that `skipped` matches are not parsed, and leave the key `''`. */
export async function readJson(
  file: Region,
  name: string,
  job: Job,
  skipped?: RegExp,
): Promise<JsonObject | JsonObject[]> {
  checkLimit(file.size, MAX_FILE_BYTES, `the size of ${quote(name)}`);
  const bytes = await readAll(file, job);
  let weight = 0;
  const end = splitMembers(bytes, (member) => {
    if (skipped?.test(latin1(member.bytes.subarray(0, LONGEST_KEY)))) member.bytes.fill(SPACE).set(EMPTY_MEMBER);
    else weight += member.weight;
  });
  checkLimit(weight, MAX_WEIGHT, `the number of values in ${quote(name)}`);
  const refuseText = (reason: string, cause?: unknown): never =>
    refuseFile(`${quote(name)} is not a JSON object in UTF-8: ${reason}`, cause);
  const text = new TextDecoder().decode(bytes);
  const lookalike = meaningOf(latin1(bytes.subarray(0, SNIFFED_BYTES)), LOOKALIKES);
  if (lookalike && !text.startsWith('{')) refuseText(`it is ${lookalike}`);
  if (!/^\s*[{[]/.test(text)) refuseText(text.trim() ? `it starts with ${quote(text.slice(0, 20))}` : 'it is empty');
  if (end === undefined) refuseText('it is cut short');
  try {
    const mended = /Infinity|NaN/.test(text)
      ? text.replace(STRING_OR_NON_FINITE, (token) => FINITE_SPELLINGS[token] ?? token)
      : text;
    return JSON.parse(mended);
  } catch (error) {
    return refuseText(quote(reasonOf(error)), error);
  }
}
