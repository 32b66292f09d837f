// Mistral's own checkpoints have `params.json` in place of `config.json`.

import { fieldsOf } from './config.js';
import { BYTE_CODES, describeScaled } from './scaled.js';
import type { Scheme } from './scheme.js';

export const mistral: Scheme<'scale'> = {
  name: 'Mistral',
  types: BYTE_CODES,
  ending: 'weight',
  needed: { scale: 'qscale_weight' },

  async describe(weight, context) {
    const parameters = weight.scale.shape.length > 1 ? await context.json('params.json') : undefined;
    const { block_size_out, block_size_in } = fieldsOf(parameters?.quantization);
    return describeScaled(weight, context, [[block_size_out, block_size_in]]);
  },
};
