// What a checkpoint's config says of its quantization.

import { isRecord } from '../../core/options.js';
import { quote, refuseFile } from '../io/errors.js';
import type { Checkpoint } from './entries.js';

export type Config = Readonly<Record<string, unknown>>;

const KNOWN_METHODS =
  /^(gptq|awq|bitsandbytes(_[48]bit)?|compressed[-_]tensors|sparseml|modelopt\w*|mxfp[48]|(fbgemm_)?fp8|mlx|bitnet)$/;
/** The keys of known schemes that state no method: MLX, and early bitsandbytes, compressed-tensors and ModelOpt. */
const TELLING_KEYS = ['group_size', 'load_in_4bit', 'load_in_8bit', 'config_groups', 'sparsity_config', 'quant_algo'];
const COMPRESSED_TENSORS_FORMATS =
  /^(dense|mixed-precision|sparse(-24)?-bitmask|(int|float|naive|mxfp8|((nv|mx)fp4-)?pack)-quantized)$/;

const ROTATION = /^(rotation|hadamard|spinquant)(_config)?$/;
/** AutoRound packs as one of two other tools does. */
const AUTO_ROUND_METHODS = new Map([
  ['auto_round:auto_gptq', 'gptq'],
  ['auto_round:auto_awq', 'awq'],
]);

export const fieldsOf = (value: unknown): Config => (isRecord(value) ? value : {});

export const valuesOf = (value: unknown): Config[] => Object.values(fieldsOf(value)).map(fieldsOf);

export const textOf = (value: unknown): string => (typeof value === 'string' ? value.toLowerCase() : '');

export function refuseWithoutConfig(missing: string): never {
  return refuseFile(
    `neither its tensors nor a config tell ${missing}; expected config.json, or the config option, to say`,
  );
}

function withoutAutoRound(config: Config): Config {
  const method = textOf(config.quant_method) === 'auto-round' && AUTO_ROUND_METHODS.get(textOf(config.packing_format));
  return method ? { ...config, quant_method: method, dynamic: config.extra_config } : config;
}

export async function readConfig(checkpoint: Checkpoint): Promise<Config | undefined> {
  const root = fieldsOf(await checkpoint.json('config.json'));
  return [root, fieldsOf(root.text_config), fieldsOf(root.llm_config), fieldsOf(root.language_config)]
    .flatMap(({ quantization, quantization_config, compression_config }) => [
      // MLX has a key of its own, which other models use for other things.
      fieldsOf(quantization).group_size && quantization,
      quantization_config,
      compression_config,
    ])
    .map(fieldsOf)
    .map(withoutAutoRound)
    .find((config) => Object.keys(config).length > 0);
}

export function expectMethod(config: Config | undefined, method: string): void {
  const stated = textOf(config?.quant_method);
  if (stated && stated !== method) refuseFile(`the config's quant_method is ${quote(stated)}; expected "${method}"`);
}

/** How each group of layers has its weights quantized, in compressed-tensors and ModelOpt. */
export const weightGroupsOf = (config: Config | undefined): Config[] =>
  valuesOf(config?.config_groups).map(({ weights }) => fieldsOf(weights));

/** A weight reads without these, so only its groups' config can show that one is missing. */
export function expectStatedCompanions(groups: Config[], zeroPoint: unknown, index?: unknown): void {
  const allHave = (has: (group: Config) => boolean): boolean => groups.length > 0 && groups.every(has);
  if (!zeroPoint && allHave(isAsymmetric))
    refuseFile('the config states that it is asymmetric, but it has no weight_zero_point');
  if (!index && allHave(isReordered)) refuseFile('the config states actorder, but it has no weight_g_idx');
}

export const isAsymmetric = ({ symmetric }: Config): boolean => symmetric === false;

export const isReordered = ({ actorder }: Config): boolean =>
  actorder === true || /^(group|dynamic)$/.test(textOf(actorder));

export const mayBeIn = (unseen: string, companion: string): string =>
  `a ${companion} of its own may be in ${unseen}; expected its config, its folder or a list of its files`;

/** For an optional companion that was not found, and that no config rules out. */
export function expectAllSeen({ unseen }: Checkpoint, companion: string): void {
  if (unseen) refuseFile(mayBeIn(unseen, companion));
}

/** Rotated weights give right results only with rotated activations. */
export function rotationIn(config: Config | undefined): string | undefined {
  const isSet = (value: unknown): boolean => (isRecord(value) ? Object.keys(value).length > 0 : Boolean(value));
  const [key] =
    Object.entries({ ...fieldsOf(config?.meta), ...config }).find(
      ([key, value]) => ROTATION.test(key) && isSet(value),
    ) ?? [];
  return key && `the config has a ${key} that rotates weights`;
}

/** What shows that the config is that of a scheme that is not decoded. */
export function foreignSignOf(config: Config): string | undefined {
  const method = textOf(config.quant_method);
  if (method ? !KNOWN_METHODS.test(method) : !TELLING_KEYS.some((key) => key in config))
    return `the quantization_config is of an unknown kind${method && `, ${quote(method)}`}`;
  const rotation = rotationIn(config);
  if (rotation || !config.config_groups) return rotation;
  const format = [config, ...valuesOf(config.config_groups)]
    .map((group) => textOf(group.format))
    .find((name) => name && !COMPRESSED_TENSORS_FORMATS.test(name));
  if (format) return `the quantization_config has the format ${quote(format)}`;
  // A rotation of weights alone cancels among them. One of activations leaves the stored weights rotated.
  const rotatesActivations = valuesOf(fieldsOf(config.transform_config).config_groups)
    .flatMap(({ apply }) => apply)
    .some((step) => /^(in|out)put$/.test(textOf(fieldsOf(step).location)));
  return rotatesActivations ? 'the quantization_config has a transform_config that rotates weights' : undefined;
}
