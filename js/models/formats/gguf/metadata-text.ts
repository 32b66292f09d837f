// A safetensors file has only text for metadata. One more key says which of it were GGUF's typed values.
import { isRecord } from '../../../core/options.js';
import { rememberTypes, type StoredTypes, type ValueType } from '../../tensors/metadata-types.js';
import { narrowed } from './metadata.js';
import { fits, isValueType, STRING, WIDE_TYPES } from './metadata-writer.js';

const TYPES_KEY = 'tensorbits.gguf_types';

/** JSON, with strings for the numbers that it lacks. `JSON.stringify` would drop the sign of -0. */
function jsonOf(value: unknown): string {
  if (typeof value === 'object') return `[${Array.from(value as unknown[], jsonOf)}]`;
  if (Object.is(value, -0)) return '-0';
  return JSON.stringify(typeof value === 'boolean' || Number.isFinite(value) ? value : `${value}`);
}

const textOf = (value: unknown, type: ValueType): string =>
  type === STRING || typeof type === 'object' ? jsonOf(value) : jsonOf(value).replaceAll('"', '');

function revive(parsed: unknown, type: ValueType): unknown {
  if (typeof type === 'object')
    return (parsed as unknown[]).map((entry, i) => revive(entry, type.nested?.[i] ?? type.entry));
  if (typeof parsed !== 'string' || type === STRING) return parsed;
  if (WIDE_TYPES.includes(type)) return narrowed(BigInt(parsed));
  return parsed === 'true' || parsed === 'false' ? parsed === 'true' : Number(parsed);
}

/** Spells out each value that has its stored type. A string needs that only for its stray bytes. */
export function spelledMetadata(metadata: Record<string, unknown>, types: StoredTypes): Record<string, unknown> {
  const spelled: [string, ValueType][] = [];
  const pairs = Object.entries(metadata).map(([key, value]) => {
    const type = types.get(key);
    if (type === undefined || !fits(value, type) || (type === STRING && !/\p{Cs}/u.test(value as string)))
      return [key, value];
    spelled.push([key, type]);
    return [key, textOf(value, type)];
  });
  if (spelled.length > 0) pairs.push([TYPES_KEY, JSON.stringify(Object.fromEntries(spelled))]);
  return Object.fromEntries(pairs);
}

function unlessUnreadable<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Undoes `spelledMetadata`. Text that is no longer a value of its type stays text. */
export function typedMetadata(given: Record<string, unknown>): Record<string, unknown> {
  const { [TYPES_KEY]: list, ...texts } = given;
  const stated: unknown = typeof list === 'string' ? unlessUnreadable(() => JSON.parse(list)) : undefined;
  if (!isRecord(stated)) return given;
  const types = new Map(Object.entries(stated).filter((pair): pair is [string, ValueType] => isValueType(pair[1])));
  const pairs = Object.entries(texts).map(([key, text]) => {
    const type = types.get(key);
    if (type === undefined || typeof text !== 'string') return [key, text];
    const isJson = type === STRING || typeof type === 'object';
    const value = unlessUnreadable(() => revive(isJson ? JSON.parse(text) : text, type));
    // Number() makes NaN of any other text, and 0 of none.
    const isRead = isJson || (text.trim() !== '' && (text === 'NaN' || !Number.isNaN(value)));
    return [key, isRead && fits(value, type) ? value : text];
  });
  const metadata = Object.fromEntries(pairs);
  rememberTypes(metadata, types);
  return metadata;
}
