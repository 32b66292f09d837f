import type { MainModule } from '../generated/exports.js';
import type { Heap } from './heap.js';

/** What the module calls during an operation. Addresses are in its heap. None of these may throw. */
export interface Host {
  read(input: number, offset: number, length: number, to: number): void;
  write(output: number, offset: number, length: number, from: number): void;
  transfer(output: number, offset: number, input: number, fromOffset: number, length: number): void;
  allocate(
    output: number,
    dtype: number,
    bitOrder: number,
    rowBytes: number,
    size: number,
    shape: number,
    rank: number,
  ): number;
  /** Where an input or `out` lies in the heap, or 0 if it lies elsewhere. */
  inputAddress(input: number): number;
  outAddress(): number;
  reply(name: number, numbers: number, count: number): void;
  share(output: number, shape: number, rank: number): void;
}

/** The functions of bindings/, as Embind describes them. Operations return 0 or an error code; NaN or -1 leaves an option out. */
export type Exports = MainModule;

/** An instance of the module. */
export interface Engine {
  readonly exports: Exports;
  readonly heap: Heap;
  /** The module calls whatever host is here. */
  readonly link: { host: Host | undefined };
  /** Where the frame starts and how long it may be, in doubles. */
  frameStart: number;
  frameCapacity: number;
}

/** An instance whose memory holds an arena's arrays, from `start` up to `end`. */
export interface ArenaEngine extends Engine {
  readonly start: number;
  readonly end: number;
}
