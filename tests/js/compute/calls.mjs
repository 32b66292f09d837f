import { floats, nibbles } from '../support/samples.mjs';

const query = () => Float32Array.of(1, -2, 3);
const scaled = () => ({ ...nibbles(), scale: Float32Array.of(1, 2), axis: 0 });

export const ARGUMENTS = {
  linear: () => [floats(), scaled(), { bias: Float32Array.of(1, 2) }],
  nearest: () => [
    query(),
    scaled(),
    { k: 1, metric: 'cosine', among: { data: Uint8Array.of(1, 0), dtype: 'bool', shape: [2] } },
  ],
  topK: () => [floats(), 2, { axis: 1, largest: false }],
  summarize: () => [floats(), { bins: 2, range: [0, 6] }],
};
