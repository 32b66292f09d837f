import type { TypedArray } from '../types.js';
import { reasonOf, refuse } from './refuse.js';

/** Where the bytes of a buffer or view were when it was read. */
export interface Bytes {
  readonly source: object;
  /** The name of its built-in class. */
  readonly kind: string;
  readonly buffer: ArrayBufferLike;
  readonly byteOffset: number;
  readonly byteLength: number;
}

export interface ArrayType {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

// The built-in getters work across realms, and a subclass cannot make them lie.
function getterOf<Value>(prototype: object, key: PropertyKey): (this: unknown) => Value {
  return Object.getOwnPropertyDescriptor(prototype, key)?.get as () => Value;
}
const typedArrayPrototype: object = Object.getPrototypeOf(Uint8Array.prototype);
const kindOf = getterOf<string | undefined>(typedArrayPrototype, Symbol.toStringTag);
const bufferOf = getterOf<ArrayBufferLike>(typedArrayPrototype, 'buffer');
const byteOffsetOf = getterOf<number>(typedArrayPrototype, 'byteOffset');
const byteLengthOf = getterOf<number>(typedArrayPrototype, 'byteLength');

export function isTypedArray(value: unknown): value is TypedArray {
  return kindOf.call(value) !== undefined;
}

const RAW_KINDS = ['Uint8Array', 'Uint8ClampedArray', 'DataView', 'ArrayBuffer', 'SharedArrayBuffer'];

/** Whether the bytes came as bytes, and not as an array of wider or signed elements. */
export function isRaw({ kind }: Bytes): boolean {
  return RAW_KINDS.includes(kind);
}

/** Reads a TypedArray, a DataView or a buffer. Anything else gives undefined. */
export function bytesOf(source: unknown, name: string): Bytes | undefined {
  const kind = kindOf.call(source);
  if (kind === undefined) return rawBytesOf(source, name);
  const byteLength = byteLengthOf.call(source);
  // An array that has lost its memory looks empty, but cannot be iterated.
  if (byteLength === 0) whileAttached(name, () => Uint8Array.prototype.keys.call(source));
  return {
    source: source as object,
    kind,
    buffer: bufferOf.call(source),
    byteOffset: byteOffsetOf.call(source),
    byteLength,
  };
}

function rawBytesOf(source: unknown, name: string): Bytes | undefined {
  if (ArrayBuffer.isView(source)) {
    const read = <Value>(key: string): Value => Reflect.get(DataView.prototype, key, source);
    return whileAttached(name, () => ({
      source,
      kind: 'DataView',
      buffer: read('buffer'),
      byteOffset: read('byteOffset'),
      byteLength: read('byteLength'),
    }));
  }
  if (typeof source !== 'object' || source === null) return undefined;
  const kind = (source as { [Symbol.toStringTag]?: unknown })[Symbol.toStringTag];
  if (kind !== 'ArrayBuffer' && kind !== 'SharedArrayBuffer') return undefined;
  const buffer = source as ArrayBufferLike;
  return {
    source,
    kind,
    buffer,
    byteOffset: 0,
    byteLength: whileAttached(name, () => new DataView(buffer).byteLength),
  };
}

function whileAttached<Value>(name: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    return refuse('ARGUMENT', `${name} is detached, or lies outside its shrunk buffer; expected live memory`, error);
  }
}

/** Whether writing `out` would change `input`. */
export function overlaps(out: Bytes, input: Bytes): boolean {
  const start = Math.max(out.byteOffset, input.byteOffset);
  if (start >= Math.min(out.byteOffset + out.byteLength, input.byteOffset + input.byteLength)) return false;
  if (out.buffer === input.buffer) return true;
  if (out.buffer instanceof ArrayBuffer || input.buffer instanceof ArrayBuffer) return false;
  // One SharedArrayBuffer may have many wrappers, and only a write shows it. The byte is put back.
  return whileAttached('an array', () => {
    const written = new Uint8Array(out.buffer, start, 1);
    const watched = new Uint8Array(input.buffer, start, 1);
    const before = Atomics.load(watched, 0);
    Atomics.xor(written, 0, 1);
    const hasChanged = Atomics.load(watched, 0) !== before;
    Atomics.xor(written, 0, 1);
    return hasChanged;
  });
}

export function allocateArray(type: ArrayType, length: number): TypedArray {
  try {
    return new type(length);
  } catch (error) {
    return refuse('LIMIT', `${type.name}(${length}) cannot be allocated: ${reasonOf(error)}`, error);
  }
}

/** The bytes as an array of `type`: the array they came in, a view of them, or a copy if they are not aligned. */
export function viewAs(type: ArrayType, { source, kind, buffer, byteOffset, byteLength }: Bytes): TypedArray {
  if (kind === type.name) return source as TypedArray;
  const length = Math.floor(byteLength / type.BYTES_PER_ELEMENT);
  if (byteOffset % type.BYTES_PER_ELEMENT === 0 && byteLength % type.BYTES_PER_ELEMENT === 0)
    return new type(buffer, byteOffset, length);
  // Rows with an odd padding may end within an element.
  if (byteLength % type.BYTES_PER_ELEMENT !== 0) return new Uint8Array(buffer, byteOffset, byteLength);
  const copy = allocateArray(type, length);
  new Uint8Array(copy.buffer).set(new Uint8Array(buffer, byteOffset, byteLength));
  return copy;
}
