// A tensor that no scheme decodes.

import { refuseFile } from '../io/errors.js';
import { denseForm, type Listing, orRefusal } from '../tensors/listing.js';
import type { Scaling } from '../tensors/scaling.js';
import { arrayOf, isWideFloat } from './companions.js';
import type { Entry } from './entries.js';
import { MXFP4 } from './microscaled.js';
import { scalingOf } from './scaled.js';

/** Codes named `…ending`, beside a tensor named `…sibling` if one is given, are of no use as they are stored. */
const NAMED_SCHEMES: readonly [ending: string, sibling: string | undefined, scheme: string][] = [
  ['qweight', undefined, 'GPTQ or AWQ'],
  ['qzeros', undefined, 'GPTQ or AWQ'],
  ['weight_packed', undefined, 'packed compressed-tensors'],
  ['weight_zero_point', 'weight_packed', 'packed compressed-tensors'],
  ['weight', 'weight_g_idx', 'reordered compressed-tensors'],
  ['weight', 'weight_scale_2', 'NVFP4'],
  ['weight', 'weight_global_scale', 'NVFP4'],
  ['weight', 'SCB', 'bitsandbytes int8'],
  ['weight', 'weight_format', 'bitsandbytes int8'],
  ['absmax', 'nested_absmax', 'bitsandbytes'],
  ['weight', 'scales', 'MLX'],
  ['blocks', 'scales', 'MXFP4 blocks'],
  ['_data', '_scale', 'Quanto'],
  ['_data._data', '_scale', 'Quanto'],
  ['_weight_qdata', undefined, 'torchao'],
  ['W_q', undefined, 'HQQ'],
  ['q_weight', 'q_scale', 'EXL2'],
  ['trellis', undefined, 'EXL3'],
  ['codes', 'codebooks', 'AQLM'],
  ['.B', '.s', 'Marlin'],
  ['weight', 'scale_weight', 'ComfyUI'],
  ['weight', 'scale', 'DeepSeek'],
];

const BITSANDBYTES_SIBLINGS = [
  '.absmax',
  '.quant_map',
  '.quant_state.bitsandbytes__nf4',
  '.quant_state.bitsandbytes__fp4',
];

function schemeNameOf(entry: Entry, entries: ReadonlyMap<string, Entry>): string | undefined {
  const { name, type, shape } = entry;
  // It may keep its codes in a tensor of any dtype.
  if (BITSANDBYTES_SIBLINGS.some((sibling) => entries.has(name + sibling))) return 'bitsandbytes 4-bit';
  if (name.endsWith('.compressed')) return 'sparse compressed-tensors';
  if (isWideFloat(entry)) return undefined;
  if (/[._]blocks$/.test(name) && type.name === 'uint8' && shape.length > 2 && shape.at(-1) === MXFP4.blockBytes)
    return 'MXFP4 blocks';
  return NAMED_SCHEMES.find(
    ([ending, sibling]) =>
      name.endsWith(ending) && (sibling === undefined || entries.has(name.slice(0, -ending.length) + sibling)),
  )?.[2];
}

function storedScalingOf(codes: Entry, entries: ReadonlyMap<string, Entry>): Scaling | undefined {
  if (isWideFloat(codes)) return undefined;
  const [scale, secondScale] = ['_scale', '_scale_inv'].flatMap((ending) => entries.get(codes.name + ending) ?? []);
  return scale && scalingOf({ codes, scale, secondScale, zeroPoint: entries.get(`${codes.name}_zero_point`) });
}

/** Lists the stored values, with the scale that their name points to. */
export async function listAsStored(entry: Entry, entries: ReadonlyMap<string, Entry>): Promise<Listing> {
  const { name, shape, type, values } = entry;
  const scheme = schemeNameOf(entry, entries);
  const form = await orRefusal(() => {
    if (scheme)
      refuseFile(
        `it holds codes of the ${scheme} scheme, in a form that is not supported or without a tensor that they need`,
      );
    return denseForm(arrayOf(entry), storedScalingOf(entry, entries));
  });
  const encoding = scheme ? `${type.name}, ${scheme}` : type.name;
  return { name, shape, encoding, stored: { dtype: type.name, shape }, values, ...form };
}
