import { type Bytes, bytesOf, isRaw } from '../core/bytes.js';
import { Call } from '../core/call.js';
import { bitsOf, type DTypeInfo, readDType, UINT8 } from '../core/dtypes.js';
import { readChoice, readInteger, readOptions } from '../core/options.js';
import { explaining, publicCall, refuse, refuseValue } from '../core/refuse.js';
import { readTensor } from '../core/tensors.js';
import { BIT_ORDERS, OVERFLOWS, PIXEL_GROUPS } from '../generated/tables.js';
import type { BitOrder, DataOf, PackedDType, RawBytes, TensorLike, TypedArray, UnpackedDType } from '../types.js';

// These merge with the DOM's or Node's, and let the declarations compile without either.
declare global {
  // biome-ignore lint: the parameter must be the one that it merges with
  interface ReadableStream<R = any> {}
  // biome-ignore lint: as above
  interface WritableStream<W = any> {}
}

const UNPACK_KEYS = ['bitOrder', 'bitOffset', 'count'] as const;
const PACK_KEYS = ['bitOrder', 'overflow'] as const;
const LSB = BIT_ORDERS.indexOf('lsb');
const MSB = BIT_ORDERS.indexOf('msb');

export interface UnpackStreamOptions {
  /** `'lsb'` by default. */
  bitOrder?: BitOrder | undefined;
  /** The bits before the first value. */
  bitOffset?: number | undefined;
  /** How many values there are. Bytes after them are ignored. */
  count?: number | undefined;
}

export interface PackStreamOptions {
  /** `'lsb'` by default. */
  bitOrder?: BitOrder | undefined;
  /** What becomes of a whole number that the dtype cannot hold: `'throw'` by default; `'wrap'` keeps its low bits. */
  overflow?: (typeof OVERFLOWS)[number] | undefined;
}

/** Turns chunks into arrays, which may be empty. */
interface Coder {
  take(chunk: unknown): TypedArray | undefined;
  end(): TypedArray | undefined;
}

interface Packed {
  bytes: Uint8Array;
  /** The count of values. */
  length: number;
}

/** Unpacks bytes that arrive in chunks cut anywhere, into TypedArrays. It fits `pipeThrough`. */
export class UnpackStream<D extends PackedDType = PackedDType> {
  readonly readable: ReadableStream<DataOf<UnpackedDType<D>>>;
  readonly writable: WritableStream<RawBytes>;

  constructor(dtype: D, options?: UnpackStreamOptions) {
    const stream = streamOf('UnpackStream', () => unpacker(readDType(dtype, 'dtype'), options));
    this.readable = stream.readable;
    this.writable = stream.writable;
  }
}

/** Packs chunks of whole numbers, of any length, into one bit stream. It fits `pipeThrough`. */
export class PackStream {
  readonly readable: ReadableStream<DataOf<'uint8'>>;
  readonly writable: WritableStream<TensorLike>;

  constructor(dtype: PackedDType, options?: PackStreamOptions) {
    const stream = streamOf('PackStream', () => packer(readDType(dtype, 'dtype'), options));
    this.readable = stream.readable;
    this.writable = stream.writable;
  }
}

function streamOf(name: string, makeCoder: () => Coder): TransformStream {
  const coder = publicCall(name, makeCoder);
  const send = (controller: TransformStreamDefaultController, step: () => TypedArray | undefined): void => {
    const array = publicCall(name, step);
    if (array?.length) controller.enqueue(array);
  };
  return new TransformStream({
    transform: (chunk, controller) => send(controller, () => coder.take(chunk)),
    flush: (controller) => send(controller, coder.end),
  });
}

/** How many values are stored only together, and the bits that they take. */
function unitOf(dtype: DTypeInfo, bitOrder: number): { values: number; bits: number } {
  const group = PIXEL_GROUPS.find(([order, bits]) => order === bitOrder && bits === bitsOf(dtype));
  return group ? { values: group[2], bits: 8 * group[3] } : { values: 1, bits: bitsOf(dtype) };
}

function unpacker(dtype: DTypeInfo, options: unknown): Coder {
  const given = readOptions(options, UNPACK_KEYS);
  const bitOrder = readChoice(given.bitOrder, 'bitOrder', BIT_ORDERS) ?? LSB;
  const count = readAmount(given.count, 'count');
  const unit = unitOf(dtype, bitOrder);
  if (unit.bits === 0) refuse('DTYPE', 'dtype is uint0, which has no bytes to stream; expected unpack() with a shape');
  /** The bytes that the next value starts in. `offset` counts from them, and may lie in a chunk yet to come. */
  let rest: Uint8Array = new Uint8Array(0);
  let offset = readAmount(given.bitOffset, 'bitOffset') ?? 0;
  let done = 0;
  // The module refuses a dtype that cannot be packed, and groups that start inside a byte.
  unpackAt(new Uint8Array(1), dtype, bitOrder, offset % 8, 0);
  return {
    take(chunk) {
      const bytes = joined(rest, readChunk(chunk));
      const whole = Math.floor((8 * bytes.length - offset) / unit.bits) * unit.values;
      const length = Math.max(0, Math.min(whole, (count ?? Number.POSITIVE_INFINITY) - done));
      const values = length > 0 ? unpackAt(bytes, dtype, bitOrder, offset, length) : undefined;
      done += length;
      offset += Math.ceil(length / unit.values) * unit.bits;
      const used = done === count ? bytes.length : Math.min(bytes.length, Math.floor(offset / 8));
      offset -= 8 * used;
      rest = bytes.slice(used);
      return values;
    },
    end() {
      const spare = 8 * rest.length - offset;
      if (spare < 0) refuse('SHAPE', `the input ends ${-spare} bits before bitOffset; expected more bytes`);
      if (count !== undefined && done < count)
        refuse('SHAPE', `the input ends after ${done} ${dtype.name} values; expected ${count}`);
      if (count === undefined && spare >= 8)
        refuse(
          'SHAPE',
          `the input ends ${spare} bits into ${dtype.name} value ${done}; expected whole values, or a count`,
        );
      return undefined;
    },
  };
}

function packer(dtype: DTypeInfo, options: unknown): Coder {
  const given = readOptions(options, PACK_KEYS);
  const bitOrder = readChoice(given.bitOrder, 'bitOrder', BIT_ORDERS) ?? LSB;
  const overflow = readChoice(given.overflow, 'overflow', OVERFLOWS) ?? 0;
  const packChunk = (chunk: unknown): Packed => {
    const { data, shape } = new Call()
      .tensor(readTensor(chunk, 'the chunk', 'exact'))
      .run((wasm) => wasm.pack(dtype.code, bitOrder, overflow, Number.NaN, Number.NaN)).result;
    return { bytes: data as Uint8Array, length: shape.reduce((product, size) => product * size, 1) };
  };
  const unit = unitOf(dtype, bitOrder);
  /** The byte or the group that the values so far end in, and how many of its bits they fill. */
  let partial: Uint8Array = new Uint8Array(0);
  let filled = 0;
  let done = 0;
  const bitsPerValue = unit.bits / unit.values;
  const partialBits = unit.values === 1 ? 8 : unit.bits;
  const behindPartial = ({ bytes, length }: Packed): Uint8Array => {
    if (unit.values === 1) return behind(partial[0] as number, filled, bytes, length * unit.bits, bitOrder === MSB);
    const held = filled / bitsPerValue;
    const pixels = new Uint16Array(held + length);
    pixels.set(unpackAt(partial, dtype, bitOrder, 0, held) as Uint16Array);
    pixels.set(unpackAt(bytes, dtype, bitOrder, 0, length) as Uint16Array, held);
    return packChunk(pixels).bytes;
  };
  // The module refuses a dtype that cannot be packed.
  packChunk([]);
  return {
    take(chunk) {
      const packed = explaining(`the chunk starts at value ${done}`, () => packChunk(chunk));
      const bytes = filled === 0 ? packed.bytes : behindPartial(packed);
      const total = filled + packed.length * bitsPerValue;
      filled = total % partialBits;
      const whole = (total - filled) / 8;
      partial = bytes.slice(whole);
      done += packed.length;
      return bytes.subarray(0, whole);
    },
    end: () => partial,
  };
}

/** `filled` bits of `partial`, then `bits` of `stream`. They are read as bytes at a bit offset. */
function behind(partial: number, filled: number, stream: Uint8Array, bits: number, isMsb: boolean): Uint8Array {
  const gap = 8 - filled;
  const bytes = new Uint8Array(stream.length + 2);
  bytes[0] = isMsb ? partial >> gap : partial << gap;
  bytes.set(stream, 1);
  return unpackAt(bytes, UINT8, isMsb ? MSB : LSB, gap, Math.ceil((filled + bits) / 8)) as Uint8Array;
}

function unpackAt(data: Uint8Array, dtype: DTypeInfo, bitOrder: number, bitOffset: number, length: number): TypedArray {
  const bytes = bytesOf(data, 'the chunk') as Bytes;
  return new Call()
    .tensor({ bytes, dtype, shape: [length], bitOrder, bitOffset, rowBytes: undefined, parameters: undefined })
    .run((wasm) => wasm.unpack()).result.data;
}

function readAmount(value: unknown, name: string): number | undefined {
  const amount = readInteger(value, name, 'SHAPE');
  if (amount === undefined || (amount >= 0 && Number.isSafeInteger(amount))) return amount;
  return refuseValue('SHAPE', name, value, 'a whole number from 0 to 2^53 - 1');
}

function readChunk(chunk: unknown): Uint8Array {
  const bytes = bytesOf(chunk, 'the chunk');
  if (!bytes || !isRaw(bytes))
    refuseValue(bytes ? 'DTYPE' : 'ARGUMENT', 'the chunk', chunk, 'a Uint8Array, a DataView or an ArrayBuffer');
  return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function joined(first: Uint8Array, second: Uint8Array): Uint8Array {
  if (first.length === 0) return second;
  const bytes = new Uint8Array(first.length + second.length);
  bytes.set(first);
  bytes.set(second, first.length);
  return bytes;
}
