// ComfyUI describes a layer in JSON, and under the usual names may keep rotated weights or swizzled scales.

import { quote } from '../io/errors.js';
import { parseObject, readObject } from './companions.js';
import { type Config, fieldsOf, textOf } from './config.js';
import type { Checkpoint, Entry } from './entries.js';

const METADATA_KEY = '_quantization_metadata';
const PLAIN_FORMATS = /^(float8_e4m3fn|float8_e5m2|int8(_tensorwise|_rowwise)?|)$/;

function signIn(description: Config, where: string): string | undefined {
  const rotation = Object.entries({ ...fieldsOf(description.params), ...description }).find(
    ([key, value]) => value && /rot|hadamard/.test(key) && !key.endsWith('size'),
  );
  const format = textOf(description.format);
  const foreign = rotation?.[0] ?? (PLAIN_FORMATS.test(format) ? undefined : format);
  return foreign && `${quote(where)} says ${quote(foreign)}`;
}

/** Finds, for a tensor, what its layer's description says beyond plain float8 or int8. */
export function comfySigns({ entries, metadata, job }: Checkpoint): (entry: Entry) => Promise<string | undefined> {
  let layers: Config | undefined;
  return async ({ name }) => {
    const layer = name.slice(0, name.lastIndexOf('.') + 1);
    const marker = entries.get(`${layer}comfy_quant`);
    if (marker?.name === name) return undefined;
    const sign = marker && signIn(await readObject(marker, job), marker.name);
    if (sign || metadata[METADATA_KEY] === undefined) return sign;
    layers ??= fieldsOf(parseObject(metadata[METADATA_KEY], METADATA_KEY).layers);
    // Its names may lack the prefix that the tensors have.
    const described = layers[layer.slice(0, -1)] ?? layers[layer.slice(0, -1).replace(/^(model\.)?(\w+_model\.)?/, '')];
    return signIn(typeof described === 'string' ? { format: described } : fieldsOf(described), METADATA_KEY);
  };
}
