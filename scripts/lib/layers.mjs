import { posix } from 'node:path';

const within = (/** @type {string} */ folder, /** @type {string} */ names) =>
  names.split(' ').map((name) => `${folder}/${name}/`);

/** A file may use its own folder and those before it. Files in no folder here, such as the entries, are not ranked. */
const LAYERS = [
  ...within('src', 'tensorbits core elements packing convert quantize ggml sparse forms shape operators compute'),
  ...within('js', 'generated core bits ops'),
  'js/api.',
  ...within('js/models', 'io tensors schemes formats convert'),
  'js/models/api.',
  ...within('js', 'node cli'),
];

const rankOf = (/** @type {string} */ path) => LAYERS.findIndex((layer) => path.startsWith(layer));

/**
 * @param {string} path
 * @param {string} text
 */
function usedBy(path, text) {
  if (path.startsWith('src/')) return [...text.matchAll(/^#include "(.+)"/gm)].map(([, header]) => `src/${header}`);
  return [...text.matchAll(/(?:from |import\(|import )'(\..+?)'/g)].map(([, module = '']) =>
    posix.join(posix.dirname(path), module),
  );
}

/**
 * What is out of order in a file of src/ or js/.
 * @param {string} path From the project's root.
 * @param {string} text
 */
export function layerFaults(path, text) {
  const rank = rankOf(path);
  if (rank < 0) return /^js\/(models\/)?[^/]+$/.test(path) ? [] : [`${path} is in no folder of scripts/lib/layers.mjs`];
  return usedBy(path, text)
    .filter((used) => rankOf(used) > rank)
    .map((used) => `${path} uses ${used}, whose folder comes after its own`);
}
