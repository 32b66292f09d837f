// The 4-bit floats of compressed-tensors.

import { refuseEntry } from './companions.js';
import { isMicroscaled, MXFP4, microscaledWeight, nvfp4ScaleReader, nvfp4Weight } from './microscaled.js';
import type { Scheme } from './scheme.js';

export const compressedFp4: Scheme<'scales', 'second'> = {
  name: 'compressed-tensors FP4',
  types: /^uint8/,
  ending: 'weight_packed',
  plainEnding: 'weight',
  needed: { scales: 'weight_scale' },
  optional: { second: 'weight_global_scale' },

  describe({ codes, scales, second }) {
    if (second) return nvfp4Weight(codes, scales, nvfp4ScaleReader(scales, second, 'divides'));
    if (!isMicroscaled(codes, scales, MXFP4)) refuseEntry(scales, "MXFP4's scales, or a weight_global_scale beside it");
    return microscaledWeight(codes, scales, MXFP4);
  },
};
