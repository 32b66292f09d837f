// ComfyUI describes a layer in JSON, and under the usual names may keep rotated weights or swizzled scales.

import { quote } from '../io/errors.js';
import { parseObject, readObject } from './companions.js';
import { type Config, fieldsOf, textOf } from './config.js';
import type { Checkpoint, Entry } from './entries.js';

const METADATA_KEY = '_quantization_metadata';
/** In steps of a name. */
const LONGEST_PREFIX = 32;
const PLAIN_FORMATS = /^(float8_e4m3fn|float8_e5m2|int8(_tensorwise|_rowwise)?|)$/;

function signIn(description: Config, where: string): string | undefined {
  const rotation = Object.entries({ ...fieldsOf(description.params), ...description }).find(
    ([key, value]) => value && /rot|hadamard/.test(key) && !key.endsWith('size'),
  );
  const format = textOf(description.format);
  const foreign = rotation?.[0] ?? (PLAIN_FORMATS.test(format) ? undefined : format);
  return foreign && `${quote(where)} says ${quote(foreign)}`;
}

/** A name, and what is left of it as each of its first steps is taken off. */
function endingsOf(name: string): string[] {
  const steps = name.split('.');
  return steps.slice(0, LONGEST_PREFIX).map((_, i) => steps.slice(i).join('.'));
}

/** The names in the metadata may lack a prefix that the tensors have, or have one that they lack. */
function layerFinder(layers: Config): (layer: string) => unknown[] {
  const byEnding = new Map<string, unknown[]>();
  for (const [name, described] of Object.entries(layers)) {
    for (const ending of endingsOf(name)) byEnding.get(ending)?.push(described) ?? byEnding.set(ending, [described]);
  }
  return (layer) => {
    const name = endingsOf(layer).find((ending) => Object.hasOwn(layers, ending));
    return name === undefined ? (byEnding.get(layer) ?? []) : [layers[name]];
  };
}

/** Finds, for a tensor, what its layer's description says beyond plain float8 or int8. */
export function comfySigns({ entries, metadata, job }: Checkpoint): (entry: Entry) => Promise<string | undefined> {
  let describedAs: ReturnType<typeof layerFinder> | undefined;
  return async ({ name }) => {
    const layer = name.slice(0, name.lastIndexOf('.') + 1);
    const marker = entries.get(`${layer}comfy_quant`);
    if (marker?.name === name) return undefined;
    const sign = marker && signIn(await readObject(marker, job), marker.name);
    if (sign || metadata[METADATA_KEY] === undefined) return sign;
    describedAs ??= layerFinder(fieldsOf(parseObject(metadata[METADATA_KEY], METADATA_KEY).layers));
    return describedAs(layer.slice(0, -1))
      .map((each) => signIn(typeof each === 'string' ? { format: each } : fieldsOf(each), METADATA_KEY))
      .find(Boolean);
  };
}
