import { isTypedArray } from '../../../core/bytes.js';
import { refuse, refuseValue } from '../../../core/refuse.js';
import { quote } from '../../io/errors.js';
import { SAFETENSORS_TYPES } from '../../schemes/entries.js';
import { isParameter } from '../../schemes/signs.js';
import { storedTypesOf } from '../../tensors/metadata-types.js';
import { mapArrays } from '../../tensors/structure.js';
import { utf8 } from '../byte-builder.js';
import { spelledMetadata } from '../gguf/metadata-text.js';
import { ggufTypeNamed } from '../gguf/types.js';
import { checkText, chunksOf, type Item, type ItemArray, type Writer } from '../item.js';
import { DESCRIPTION_KEY, type Description, versionFor } from './description.js';

const METADATA = '__metadata__';
/** The format's own reader refuses a longer header. */
const LONGEST_HEADER = 100_000_000;
const ALIGNMENT = 8;

interface Stored {
  readonly name: string;
  readonly dtype: string;
  readonly shape: readonly number[];
  readonly elementBytes: number;
  readonly part: ItemArray;
}

function typeOf({ dtype, bitOrder }: ItemArray): [code: string, bits: number] | undefined {
  const [code, type] = (bitOrder ? undefined : [...SAFETENSORS_TYPES].find(([, { name }]) => name === dtype)) ?? [];
  return code === undefined ? undefined : [code, type?.bits ?? 8];
}

/** Bit streams and blocks go in as a vector of bytes. */
function stored(name: string, part: ItemArray): Stored {
  const type = typeOf(part);
  if (!type) return { name, dtype: 'U8', shape: [part.byteLength], elementBytes: 1, part };
  return { name, dtype: type[0], shape: part.shape, elementBytes: Math.ceil(type[1] / 8), part };
}

/** Whether an ordinary tensor needs a description all the same, to be read as what it is. */
function mayBeMisread({ values, undecoded, isDecoded, wasPlain }: Item, isBesideScales: boolean): boolean {
  // A type that only the format knows could not have one.
  if (/^(complex|float6e)/.test(values.dtype)) return false;
  const looksLikeCodes = isBesideScales && /^(u?int(8|16|32)|float8)/.test(values.dtype);
  return Boolean(undecoded !== undefined || isDecoded || (wasPlain && looksLikeCodes));
}

function layOut(items: readonly Item[]): { arrays: Stored[]; tensors: Description['tensors'] } {
  const taken = new Set(items.map(({ name }) => name));
  const isBesideScales = items.some(({ name }) => isParameter(name));
  const arrays: Stored[] = [];
  const tensors = items.flatMap((item) => {
    const { name, values } = item;
    const isOrdinary = typeOf(values) && !item.scale && !item.sparse;
    if (isOrdinary) arrays.push(stored(name, values));
    if (isOrdinary && !mayBeMisread(item, isBesideScales)) return [];
    const structure = mapArrays(item, (part, role) => {
      const { dtype, shape, bitOrder } = part;
      if (isOrdinary) return { part: name, dtype, shape };
      let free = `${name}:${role}`;
      while (taken.has(free)) free += '_';
      taken.add(free);
      arrays.push(stored(free, part));
      return { part: free, dtype, shape, bitOrder };
    });
    return [{ name, ...structure }];
  });
  return { arrays, tensors };
}

/** The format allows no gaps. So where an array would start inside an element, those of odd lengths go last. */
function aligned(arrays: Stored[]): Stored[] {
  let offset = 0;
  const startsWell = ({ elementBytes, part }: Stored): boolean => {
    offset += part.byteLength;
    return (offset - part.byteLength) % elementBytes === 0;
  };
  const rank = ({ elementBytes, part }: Stored): number =>
    part.byteLength % ALIGNMENT === 0 ? ALIGNMENT : elementBytes;
  return arrays.every(startsWell) ? arrays : arrays.sort((a, b) => rank(b) - rank(a));
}

function headerOf(arrays: readonly Stored[], metadata: [string, string][]): Uint8Array {
  let end = 0;
  const members = arrays.map(({ name, dtype, shape, part }): [string, unknown] => {
    end += part.byteLength;
    return [name, { dtype, shape, data_offsets: [end - part.byteLength, end] }];
  });
  if (metadata.length > 0) members.unshift([METADATA, Object.fromEntries(metadata)]);
  const json = utf8(`{${members.map((member) => member.map((each) => JSON.stringify(each)).join(':'))}}`);
  const length = Math.ceil(json.length / ALIGNMENT) * ALIGNMENT;
  if (length > LONGEST_HEADER)
    refuse('LIMIT', `the header is ${length} bytes; the format's limit is ${LONGEST_HEADER}`);
  const header = new Uint8Array(8 + length).fill(' '.charCodeAt(0));
  new DataView(header.buffer).setBigUint64(0, BigInt(length), true);
  header.set(json, 8);
  return header;
}

/** The format's metadata is all text, so other values become JSON, with strings for the numbers that it lacks. */
function textOf(value: unknown, key: string): string {
  if (typeof value !== 'object') return String(value);
  return JSON.stringify(value, (_, entry) => {
    if (typeof entry === 'bigint' || (typeof entry === 'number' && !Number.isFinite(entry))) return `${entry}`;
    if (isTypedArray(entry)) return Array.from(entry as Uint8Array);
    // JSON would make an empty object of a Map or a Set.
    if (Symbol.toStringTag in Object(entry) || typeof entry === 'function')
      refuseValue(
        'ARGUMENT',
        `a value in the metadata ${quote(key)}`,
        entry,
        'text, a number, an array or a plain object',
      );
    return entry;
  });
}

export const safetensorsWriter: Writer = {
  holds: 'every tensor',
  canHold: ({ values }) =>
    ggufTypeNamed(values.dtype) !== undefined || values.bitOrder !== undefined || typeOf(values) !== undefined,
  prepare(names, given, givenTypes) {
    for (const name of names) checkText(name, 'the name');
    if (names.includes(METADATA))
      refuse('ARGUMENT', `a tensor is named ${METADATA}, which the format keeps for itself`);
    if (Object.hasOwn(given, DESCRIPTION_KEY))
      refuse('ARGUMENT', `metadata has the key '${DESCRIPTION_KEY}', which describes packed tensors`);
    const types = storedTypesOf(given) ?? givenTypes;
    const pairs = Object.entries(types ? spelledMetadata(given, types) : given);
    const metadata = pairs.map(([key, value]): [string, string] => [key, textOf(value, key)]);
    for (const text of metadata.flat()) checkText(text, 'the metadata');
    return async function* (items, signal) {
      const { arrays, tensors } = layOut(items);
      const description: Description = { version: versionFor(tensors), tensors };
      if (tensors.length > 0) metadata.push([DESCRIPTION_KEY, JSON.stringify(description)]);
      const ordered = aligned(arrays);
      yield headerOf(ordered, metadata);
      for (const { part } of ordered) yield* chunksOf(part, signal);
    };
  },
};
