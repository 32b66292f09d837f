// A sound call of every public function, for the rules that hold for all of them.
import * as bits from 'tensorbits';

const floats = () => ({ data: Float32Array.of(1, 0, 3, 0, 5, 6), dtype: 'float32', shape: [2, 3] });
const nibbles = () => ({ data: Uint8Array.of(0x21, 0x43, 0x65), dtype: 'uint4', shape: [2, 3] });
const indices = (...values) => Int32Array.from(values);
const compressed = () => ({ shape: [2, 2], values: Int16Array.of(7, 8), fill: 1 });

const FUNCTIONS = {
  ...bits,
  readValue: (...args) => new bits.VariableStore().readValue(...args),
  assign: (id, value) => {
    const store = new bits.VariableStore();
    store.assign(id, value);
    return store.readValue(id);
  },
};

const ARGUMENTS = {
  tensor: () => [floats(), { shape: [3, 2] }],
  pack: () => [floats(), 'uint3', { bitOrder: 'msb', overflow: 'clamp', rowAlignment: 4 }],
  unpack: () => [nibbles(), {}],
  densify: () => [
    {
      values: { data: Int16Array.of(7, 8), dtype: 'int16', shape: [2] },
      levels: [
        { format: 'dense', size: 2 },
        { format: 'csr', size: 3, segments: indices(0, 1, 2), indices: indices(2, 0) },
      ],
      traversalOrder: [1, 0],
      blockMap: [],
      shape: [3, 2],
      fill: 0,
    },
    {},
  ],
  sparsify: () => [
    floats(),
    { formats: ['csr', 'csr', 'dense'], blockShape: [2, 1], traversalOrder: [1, 0, 2], fill: 0 },
  ],
  fromCsr: () => [{ ...compressed(), rowPointers: indices(0, 1, 2), columnIndices: indices(1, 0), blockShape: [1, 1] }],
  fromCsc: () => [{ ...compressed(), columnPointers: indices(0, 1, 2), rowIndices: indices(1, 0) }],
  fromCoo: () => [{ ...compressed(), indices: { data: indices(1, 1, 0, 1), dtype: 'int32', shape: [2, 2] } }],
  reshape: () => [floats(), [-1, 2], { copy: false, zero: 'copy' }],
  flatten: () => [nibbles(), { copy: true }],
  transpose: () => [nibbles(), [1, 0], {}],
  gatherElements: () => [floats(), { data: indices(2, -1), dtype: 'int32', shape: [2, 1] }, { axis: 1 }],
  mvn: () => [floats(), { axes: [1], normalizeVariance: true, eps: 0.1, epsMode: 'outside_sqrt' }],
  ctcGreedyDecode: () => [
    floats(),
    { sequenceLengths: indices(2), blankIndex: 0, mergeRepeated: false, classesDtype: 'int64', lengthsDtype: 'int32' },
  ],
  cast: () => [floats(), 'int5', { bitOrder: 'lsb', saturate: true }],
  dequantize: () => [
    nibbles(),
    { scale: Float32Array.of(1, 2), zeroPoint: Uint8Array.of(3, 4), offset: 1, axis: 0, dtype: 'float16' },
  ],
  quantize: () => [floats(), 'uint4', { blockSize: 2, axis: 1, symmetric: false, bitOrder: 'msb' }],
  dequantizeGgml: () => [new Uint8Array(18).fill(0x3c), 'Q4_0', { shape: [1, 32] }],
  readValue: () => ['h', { init: floats(), dtype: 'float32', shape: [null, 3] }],
  assign: () => ['h', { ...nibbles(), scale: Float32Array.of(1, 2), axis: 0 }],
};

/** `args()` makes fresh arguments. The options, or the one description, come last. */
export const CALLS = Object.entries(ARGUMENTS).map(([name, args]) => ({ name, args, run: FUNCTIONS[name] }));

/** Rebuilds nested arguments or results. Where `change` returns something for a value, that replaces it. */
export function mapDeep(value, change) {
  const changed = change(value);
  if (changed !== undefined) return changed;
  if (Array.isArray(value)) return value.map((entry) => mapDeep(entry, change));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, mapDeep(entry, change)]));
}

export const mapArrays = (value, change) =>
  mapDeep(value, (entry) => (ArrayBuffer.isView(entry) ? change(entry) : undefined));

export function arraysIn(value) {
  const arrays = [];
  mapArrays(value, (array) => arrays.push(array));
  return arrays;
}

/** Every object or array within `value`, paired with each of its keys. */
export function placesIn(value) {
  if (!Array.isArray(value) && value?.constructor !== Object) return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...placesIn(value[key])]);
}

/** A result in a form that compares equal whichever realm or buffer holds its arrays. */
export const comparable = (result) => mapArrays(result, (array) => [array[Symbol.toStringTag], ...array]);
