// TypeScript bindings for emscripten-generated code.  Automatically generated at compile time.
interface WasmModule {
}

interface EmbindModule {
  becomeArena(size: number): number;
  linear(): number;
  nearest(k: number, metric: number): number;
  topK(k: number, axis: number, largest: boolean): number;
  summarize(bins: number, lowest: number, highest: number): number;
  cast(dtype: number, bitOrder: number, saturate: boolean): number;
  quantizeGgml(type: number): number;
  buildId(): number;
  reserveFrame(length: number): number;
  messageAddress(): number;
  gatherElements(axis: number): number;
  mvn(normalizeVariance: boolean, eps: number, epsMode: number): number;
  ctcGreedyDecode(blankIndex: number, mergeRepeated: boolean, classesDtype: number, lengthsDtype: number): number;
  readVariable(boundDtype: number, declaredDtype: number): number;
  assignVariable(boundDtype: number): number;
  pack(dtype: number, bitOrder: number, overflow: number, rowAlignment: number, threshold: number): number;
  unpack(): number;
  dequantize(dtype: number): number;
  quantize(dtype: number, symmetric: number, bitOrder: number, scaleDType: number): number;
  shapeOf(): number;
  wrap(): number;
  reshape(zero: number, copy: boolean): number;
  transpose(): number;
  slice(count: number): number;
  take(axis: number): number;
  concat(count: number, axis: number): number;
  pad(count: number): number;
  realValues(): number;
  densify(): number;
  sparsify(): number;
  fromCoo(_0: boolean): number;
  fromCompressed(_0: boolean, _1: boolean): number;
  fromBitmask(): number;
  toCompressed(_0: boolean): number;
  toCoo(): number;
}

export type MainModule = WasmModule & EmbindModule;
export default function MainModuleFactory (options?: unknown): MainModule;
