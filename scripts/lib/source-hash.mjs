import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.mjs';
import { EMSCRIPTEN_VERSION } from './toolchain.mjs';

const MODULE_INPUTS = ['CMakeLists.txt', 'CMakePresets.json', 'cmake', 'src', 'bindings'];

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesUnder(path) {
  if (!statSync(join(root, path)).isDirectory()) return [path];
  const names = readdirSync(join(root, path)).filter((name) => !name.startsWith('.'));
  return names.sort().flatMap((name) => filesUnder(`${path}/${name}`));
}

/** A hash of the sources and flags that js/generated is made from. */
export function sourceHash() {
  const hash = createHash('sha256').update(EMSCRIPTEN_VERSION);
  for (const path of MODULE_INPUTS.flatMap(filesUnder)) hash.update(`${path}\0`).update(readFileSync(join(root, path)));
  return hash.digest('hex');
}

/** @param {string} hash */
export function buildIdOf(hash) {
  return Number.parseInt(hash.slice(0, 7), 16);
}
