// DeepSeek's own checkpoints call `x.weight_scale_inv` just `x.scale`, and V4 keeps the float4 of its experts in int8.

import { fieldsOf, refuseWithoutConfig, textOf } from './config.js';
import { hasBlocksOf, MXFP4, microscaledWeight, SCALE_ENDINGS } from './microscaled.js';
import { describeScaled } from './scaled.js';
import type { Context, Scheme } from './scheme.js';

async function hasFloat4Experts(context: Context): Promise<boolean> {
  const root = fieldsOf(await context.json('config.json'));
  return [root, root.text_config, await context.config()].some((each) => textOf(fieldsOf(each).expert_dtype) === 'fp4');
}

function float4NamedWith([ending, scales]: readonly [string, string]): Scheme<'scales'> {
  return {
    name: 'DeepSeek FP4',
    types: /^(int8|float4)/,
    ending,
    needed: { scales },
    matches: ({ codes, scales }) => hasBlocksOf(codes, scales, MXFP4),

    async describe({ codes, scales }, context) {
      if (codes.type.name !== 'int8' || (await hasFloat4Experts(context)))
        return microscaledWeight(codes, scales, MXFP4);
      // The same shapes are those of int8 in blocks of 16.
      if (scales.type.bits === 8 || textOf((await context.config())?.quant_method) === 'fp8')
        refuseWithoutConfig("whether its bytes are pairs of float4, as with expert_dtype 'fp4'");
      if (ending) refuseWithoutConfig('what its scale is for');
      return describeScaled({ codes, scale: scales }, context);
    },
  };
}

export const deepSeekFp4 = SCALE_ENDINGS.map(float4NamedWith);

export const deepSeekFp8: Scheme<'scale'> = {
  name: 'DeepSeek FP8',
  types: /^float8e[45]/,
  ending: 'weight',
  needed: { scale: 'scale' },
  // A learned factor of a layer may have the name too, but is no grid.
  matches: ({ codes, scale }) => codes.shape.length === 2 && scale.shape.length === 2,
  describe: describeScaled,
};
