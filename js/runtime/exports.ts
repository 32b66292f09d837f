import type { Heap } from './heap.js';

/** What the module calls during an operation. Addresses are in its heap. None of these may throw. */
export interface Host {
  read(input: number, offset: number, length: number, to: number): void;
  write(output: number, offset: number, length: number, from: number): void;
  allocate(
    output: number,
    dtype: number,
    bitOrder: number,
    rowBytes: number,
    size: number,
    shape: number,
    rank: number,
  ): number;
  reply(numbers: number, count: number): void;
}

/** The functions of bindings/module.cpp. Operations return 0 or an error code; NaN or -1 leaves an option out. */
export interface Exports {
  buildId(): number;
  frameAddress(): number;
  messageAddress(): number;
  checkTensor(isQuantized: boolean): number;
  pack(dtype: number, bitOrder: number, overflow: number, rowAlignment: number, threshold: number): number;
  unpack(): number;
  reshape(zero: number, copy: boolean): number;
  transpose(): number;
  checkSparse(): number;
  densify(): number;
  sparsify(): number;
  fromCoo(): number;
  gatherElements(axis: number): number;
  mvn(normalizeVariance: boolean, eps: number, epsMode: number): number;
  ctcGreedyDecode(blankIndex: number, mergeRepeated: boolean, classesDtype: number, lengthsDtype: number): number;
  bindVariable(boundDtype: number, declaredDtype: number, needsValue: boolean): number;
  cast(dtype: number, bitOrder: number, saturate: boolean): number;
  dequantize(dtype: number): number;
  quantize(dtype: number, symmetric: number, bitOrder: number): number;
  dequantizeGgml(type: number): number;
}

/** An instance of the module. */
export interface Engine {
  readonly exports: Exports;
  readonly heap: Heap;
  /** The module calls whatever host is here. */
  readonly link: { host: Host | undefined };
  /** Where the frame starts, in doubles. */
  readonly frameStart: number;
}
