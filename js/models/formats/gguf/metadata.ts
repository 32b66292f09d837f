import { quote, refuseFile } from '../../io/errors.js';
import { checkLimit, MAX_NESTING } from '../../io/limits.js';
import { rememberTypes, type StoredTypes, type ValueType } from '../../tensors/metadata-types.js';
import type { Cursor } from './cursor.js';

const STRING = 8;
const ARRAY = 9;
/** A key's length, a type and a byte. */
const SMALLEST_PAIR = 13;
/** What an entry of a JavaScript array costs. */
const ENTRY_BYTES = 8;
const ARRAY_BYTES = 128;
const PAIR_BYTES = 192;

export const narrowed = (value: bigint): number | bigint =>
  Number.isSafeInteger(Number(value)) ? Number(value) : value;

type Scalar = readonly [bytes: number, get: (view: DataView, at: number) => unknown];

const SCALARS: Record<number, Scalar> = {
  0: [1, (view, at) => view.getUint8(at)],
  1: [1, (view, at) => view.getInt8(at)],
  2: [2, (view, at) => view.getUint16(at, true)],
  3: [2, (view, at) => view.getInt16(at, true)],
  4: [4, (view, at) => view.getUint32(at, true)],
  5: [4, (view, at) => view.getInt32(at, true)],
  6: [4, (view, at) => view.getFloat32(at, true)],
  7: [1, (view, at) => view.getUint8(at) !== 0],
  10: [8, (view, at) => narrowed(view.getBigUint64(at, true))],
  11: [8, (view, at) => narrowed(view.getBigInt64(at, true))],
  12: [8, (view, at) => view.getFloat64(at, true)],
};

function scalarOf(type: number, what: string): Scalar {
  return SCALARS[type] ?? refuseFile(`${what} has the unknown type ${type}`);
}

async function readArray(cursor: Cursor, what: string, depth: number): Promise<[unknown[], ValueType]> {
  checkLimit(depth, MAX_NESTING, `the nesting of ${what}`);
  const type = await cursor.uint32(what);
  const scalar = type === STRING || type === ARRAY ? undefined : scalarOf(type, what);
  const length = await cursor.count(scalar?.[0] ?? 8, `the length of ${what}`);
  cursor.header.spend(ARRAY_BYTES + length * ENTRY_BYTES);
  if (scalar) {
    const [bytes, get] = scalar;
    const view = await cursor.take(length * bytes, what);
    return [Array.from({ length }, (_, i) => get(view, i * bytes)), { entry: type }];
  }
  if (type === STRING) return [await cursor.texts(length, what), { entry: type }];
  const entries: unknown[] = [];
  const nested: ValueType[] = [];
  for (let i = 0; i < length; i++) [entries[i], nested[i]] = await readArray(cursor, what, depth + 1);
  return [entries, { entry: type, nested }];
}

async function readValue(cursor: Cursor, type: number, what: string): Promise<[unknown, ValueType]> {
  if (type === STRING) return [await cursor.text(what), type];
  if (type === ARRAY) return readArray(cursor, what, 1);
  const [bytes, get] = scalarOf(type, what);
  return [get(await cursor.take(bytes, what), 0), type];
}

export async function readMetadata(cursor: Cursor): Promise<{ metadata: Record<string, unknown>; types: StoredTypes }> {
  const count = await cursor.count(SMALLEST_PAIR, 'the number of metadata keys');
  cursor.header.spend(count * PAIR_BYTES);
  const pairs: [string, unknown][] = [];
  const types = new Map<string, ValueType>();
  while (types.size < count) {
    const key = await cursor.text('a metadata key');
    const what = `the metadata ${quote(key)}`;
    if (types.has(key)) refuseFile(`${what} is given twice`);
    const [value, type] = await readValue(cursor, await cursor.uint32(what), what);
    pairs.push([key, value]);
    types.set(key, type);
  }
  const metadata = Object.fromEntries(pairs);
  rememberTypes(metadata, types);
  return { metadata, types };
}
