import { ALLOCATIONS, BIT_ORDERS } from '../generated/tables.js';
import type { Tensor, TypedArray } from '../types.js';
import { allocateArray, type Bytes } from './bytes.js';
import { arrayTypeOf, dtypeFromCode, kindOfArray } from './dtypes.js';
import type { Host } from './exports.js';
import type { Heap } from './heap.js';
import { describe, refuse } from './refuse.js';

/** Node 20 has no longer view of bytes, though it has longer buffers. */
const LONGEST_VIEW = 2 ** 32;

const REFUSED = ALLOCATIONS.indexOf('refused');
const FRESH = ALLOCATIONS.indexOf('fresh');
const CALLERS_OWN = ALLOCATIONS.indexOf('callersOwn');

/** Other arrays that may serve as `out` for an array type. */
const STAND_INS: Record<string, string> = { uint8: 'Uint8ClampedArray', float16: 'Float16Array' };

/** Serves the module during one run: copies windows in and out, allocates the outputs, and keeps what comes back. */
export class Transfer implements Host {
  /** These three are by the numbers that the module gives. */
  readonly outputs: Tensor[] = [];
  sharedShapes: number[][] | undefined;
  replies: number[][] | undefined;
  /** What first went wrong on this side, to be thrown once the module has returned. */
  failure: unknown;
  private readonly targets: (Uint8Array | Bytes)[] = [];

  constructor(
    private readonly heap: Heap,
    private readonly inputs: readonly Bytes[],
    private readonly out: Bytes | undefined,
  ) {}

  // `subarray` would run the caller's code and clamp silently on a shrunk buffer, so these make views themselves.
  read(input: number, offset: number, length: number, to: number): void {
    const heap = this.heap.bytes;
    try {
      const { buffer, byteOffset } = this.inputs[input] as Bytes;
      heap.set(new Uint8Array(buffer, byteOffset + offset, length), to);
    } catch (error) {
      this.failure ??= error;
      heap.fill(0, to, to + length);
    }
  }

  write(output: number, offset: number, length: number, from: number): void {
    try {
      this.put(output, offset, this.heap.range(from, length));
    } catch (error) {
      this.failure ??= error;
    }
  }

  transfer(output: number, offset: number, input: number, fromOffset: number, length: number): void {
    try {
      const { buffer, byteOffset } = this.inputs[input] as Bytes;
      this.put(output, offset, new Uint8Array(buffer, byteOffset + fromOffset, length));
    } catch (error) {
      this.failure ??= error;
    }
  }

  private put(output: number, offset: number, bytes: Uint8Array): void {
    const target = this.targets[output] as Uint8Array | Bytes;
    if (target instanceof Uint8Array) target.set(bytes, offset);
    else new Uint8Array(target.buffer, target.byteOffset + offset, bytes.length).set(bytes);
  }

  allocate(
    output: number,
    code: number,
    bitOrder: number,
    rowBytes: number,
    size: number,
    shape: number,
    rank: number,
  ): number {
    try {
      const dtype = dtypeFromCode(code);
      const type = arrayTypeOf(dtype, bitOrder >= 0);
      const kind = kindOfArray(dtype, bitOrder >= 0);
      const length = size / type.BYTES_PER_ELEMENT;
      const out = output === 0 ? this.out : undefined;
      if (out && (out.byteLength !== size || (out.kind !== kind && out.kind !== STAND_INS[dtype.name]))) {
        refuse(
          'ARGUMENT',
          `out is ${describe(out.source)} of ${out.byteLength} bytes; expected ${type.name}(${length}), of ${size}`,
        );
      }
      const data = (out?.source as TypedArray | undefined) ?? allocateArray(type, length);
      this.targets[output] =
        !out && data instanceof Uint8Array
          ? data
          : viewOf(out ?? { source: data, kind, buffer: data.buffer, byteOffset: 0, byteLength: size });
      const result: Tensor = { data, dtype: dtype.name, shape: this.numbersAt(shape, rank) };
      const order = bitOrder >= 0 ? BIT_ORDERS[bitOrder] : undefined;
      if (order) result.bitOrder = order;
      if (rowBytes >= 0) result.rowBytes = rowBytes;
      this.outputs[output] = result;
      return out ? CALLERS_OWN : FRESH;
    } catch (error) {
      this.failure ??= error;
      return REFUSED;
    }
  }

  inputAddress(input: number): number {
    return this.addressOf(this.inputs[input] as Bytes);
  }

  outAddress(): number {
    return this.addressOf(this.out as Bytes);
  }

  private addressOf({ buffer, byteOffset }: Bytes): number {
    return buffer === this.heap.buffer ? byteOffset : 0;
  }

  reply(name: number, numbers: number, count: number): void {
    this.replies ??= [];
    this.replies[name] = this.numbersAt(numbers, count);
  }

  share(output: number, shape: number, rank: number): void {
    this.sharedShapes ??= [];
    this.sharedShapes[output] = this.numbersAt(shape, rank);
  }

  private numbersAt(address: number, count: number): number[] {
    const heap = this.heap.doubles;
    const numbers = new Array<number>(count);
    for (let i = 0; i < count; i++) numbers[i] = heap[(address >>> 3) + i] as number;
    return numbers;
  }
}

function viewOf(bytes: Bytes): Uint8Array | Bytes {
  return bytes.byteLength > LONGEST_VIEW ? bytes : new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
