// What llama.cpp asks of a converted model. The rules are those of its quantizer (src/llama-quant.cpp, build 9222).
import type { EncodableGgmlType } from '../../api.js';
import { utf8 } from '../formats/byte-builder.js';
import type { Item } from '../formats/item.js';

/** Each with the type that most of its tensors take. */
export const MIXES = { Q4_K_S: 'Q4_K', Q4_K_M: 'Q4_K', Q5_K_S: 'Q5_K', Q5_K_M: 'Q5_K' } as const;
export type Mix = keyof typeof MIXES;

/** The values of `general.file_type`. A K type alone has none, and takes its smaller mix's. */
export const FILE_TYPES: Readonly<Record<string, number>> = {
  float32: 0,
  float16: 1,
  Q4_0: 2,
  Q4_1: 3,
  Q8_0: 7,
  Q5_0: 8,
  Q5_1: 9,
  Q4_K: 14,
  Q4_K_S: 14,
  Q4_K_M: 15,
  Q5_K: 16,
  Q5_K_S: 16,
  Q5_K_M: 17,
  Q6_K: 18,
  bfloat16: 32,
  MXFP4: 38,
};
export const QUANTIZATION_VERSION = 2;

/** For rows that are not whole blocks of 256. */
export const FALLBACKS: Partial<Record<EncodableGgmlType, EncodableGgmlType>> = {
  Q4_K: 'Q5_0',
  Q5_K: 'Q5_1',
  Q6_K: 'Q8_0',
};

/** Norms, expert routers, positions, token types, convolutions, and the small matrices of a few architectures. */
const KEPT_WEIGHTS =
  /(_norm|ffn_gate_inp|shortconv\.conv|attn_rel_b|time_mix_(first|[wva][012]|g[12]|decay_w[12]|lerp_fused))\.weight|^(position_embd|token_types)\.weight$|altup|laurel|per_layer_model_proj|ssm_conv1d|sam\.(pos_embd|neck\.|net_)|\.(position_embd|rel_pos|patch_embd|patch_merger)/;

interface Named {
  readonly name: string;
  readonly shape: readonly number[];
}

export function isKeptByLlama({ name, shape }: Named): boolean {
  const isVector = shape.slice(0, -1).every((size) => size === 1);
  return isVector || !name.endsWith('weight') || KEPT_WEIGHTS.test(name);
}

const layerOf = (name: string): number => Number(/^blk\.(\d+)/.exec(name)?.[1] ?? -1);
const isValues = (name: string): boolean => /attn_(qkv|kv_b|v)\.weight/.test(name);

/** The first and the last eighth of the layers, and every third one between them. */
function isSensitive(index: number, count: number): boolean {
  const eighth = Math.floor(count / 8);
  return index < eighth || index >= Math.floor((7 * count) / 8) || (index - eighth) % 3 === 2;
}

function networkOf(metadata: Record<string, unknown>, tensors: readonly Named[]) {
  const architecture = metadata['general.architecture'];
  // A count may be given for each layer.
  const count = (key: string): number | undefined =>
    Number([metadata[`${architecture}.${key}`]].flat()[0]) || undefined;
  const layers = count('block_count') ?? 1 + tensors.reduce((last, { name }) => Math.max(last, layerOf(name)), 0);
  const heads = count('attention.head_count');
  const experts = count('expert_count') ?? 0;
  const sharesHeads = heads !== (count('attention.head_count_kv') ?? heads);
  const isLlama70B = /^llama(-embed)?$/.test(`${architecture}`) && sharesHeads;
  const is70B =
    architecture === 'jais2'
      ? layers === 68
      : layers === 80 && (isLlama70B || /^(qwen2|deci|olmo)$/.test(`${architecture}`));
  return { layers, experts, is70B, isFalcon: architecture === 'falcon' };
}

/** The type of each weight that is not kept, before any fallback. It depends on all of the model's tensors. */
export function typesOfMix(
  mix: Mix,
  tensors: readonly Named[],
  metadata: Record<string, unknown>,
): Map<string, EncodableGgmlType> {
  const { layers, experts, is70B, isFalcon } = networkOf(metadata, tensors);
  const [usual, isMedium] = [MIXES[mix], mix.endsWith('M')];
  const isTied = !tensors.some(({ name }) => name === 'output.weight');
  const valuesCount = tensors.filter(({ name }) => isValues(name)).length;
  let [valuesSeen, downsSeen] = [0, 0];

  function typeOfValues(index: number): EncodableGgmlType {
    if (experts === 8) return 'Q8_0';
    if (isMedium && isSensitive(index, valuesCount)) return 'Q6_K';
    return is70B || (mix === 'Q4_K_S' && index < 4) ? 'Q5_K' : usual;
  }

  function typeOfDown(layer: number): EncodableGgmlType {
    if (isFalcon && mix === 'Q4_K_M') {
      if (layer < Math.floor(layers / 16)) return 'Q6_K';
      return isSensitive(layer, layers) ? 'Q5_K' : usual;
    }
    if (isMedium) return isSensitive(layer, layers) ? 'Q6_K' : usual;
    return !isFalcon && layer < Math.floor(layers / 8) ? 'Q5_K' : usual;
  }

  function typeOf({ name, shape }: Named): EncodableGgmlType {
    if (name === 'output.weight' || (isTied && /^(per_layer_)?token_embd\.weight$/.test(name)))
      return isFalcon || (shape.at(-1) as number) % 256 !== 0 ? 'Q8_0' : 'Q6_K';
    if (isValues(name)) return typeOfValues(valuesSeen++);
    if (name.includes('ffn_down')) return typeOfDown(experts > 1 ? layerOf(name) : downsSeen++);
    if (experts === 8 && name.includes('attn_k.weight')) return 'Q8_0';
    return experts === 8 && !isFalcon && name.includes('attn_output.weight') ? 'Q5_K' : usual;
  }

  const inOrder = tensors
    .filter((tensor) => !isKeptByLlama(tensor))
    .sort((a, b) => layerOf(a.name) - layerOf(b.name) || (a.name < b.name ? -1 : 1));
  return new Map(inOrder.map((tensor) => [tensor.name, typeOf(tensor)]));
}

const MOST_AXES = 4;
const LONGEST_NAME = 63;

/** What in a GGUF file would keep llama.cpp from opening it. */
export function obstaclesIn(items: readonly Item[]): string[] {
  const obstacles: [string, (item: Item) => boolean][] = [
    [`tensors of over ${MOST_AXES} axes`, ({ values }) => values.shape.length > MOST_AXES],
    ['tensors without rows', ({ values }) => values.shape.slice(0, -1).includes(0)],
    [`names of over ${LONGEST_NAME} bytes`, ({ name }) => utf8(name).length > LONGEST_NAME],
  ];
  return obstacles.flatMap(([obstacle, has]) => {
    const names = items.filter(has).map(({ name }) => name);
    return names.length > 0 ? `llama.cpp will not open it, for ${obstacle}: ${names.join(', ')}` : [];
  });
}
