// gpt-oss keeps stacked experts in MXFP4, with an axis of its own for the 16 bytes of a block.

import { refuseEntry, widthOf, withWidth } from './companions.js';
import { isMicroscaled, MXFP4, microscaledWeight } from './microscaled.js';
import type { Scheme } from './scheme.js';

function namedWith(separator: string): Scheme<'scales'> {
  return {
    name: 'MXFP4 blocks',
    types: /^uint8/,
    ending: `${separator}blocks`,
    plainEnding: '',
    needed: { scales: `${separator}scales` },

    describe({ codes, scales }) {
      const grid = codes.shape.slice(0, -1);
      const rows = { ...codes, shape: withWidth(grid, (grid.at(-1) ?? 0) * widthOf(codes)) };
      if (widthOf(codes) !== MXFP4.blockBytes || !isMicroscaled(rows, scales, MXFP4))
        refuseEntry(codes, 'a block of 16 bytes for each byte of its scales');
      return microscaledWeight(codes, scales, MXFP4);
    },
  };
}

export const gptOss = namedWith('_');
/** As OpenAI's own checkpoints name them. */
export const gptOssOriginal = namedWith('.');
