// Finds or fetches the C++ tools: what is installed first, then conda-forge.
import { cpSync, existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { findProgram, hasVersion, root, run, stop } from './shell.mjs';

export const EMSCRIPTEN_VERSION = '4.0.9';
export const cache = resolve(process.env.TENSORBITS_CACHE ?? join(root, '.cache'));
export const conda = findProgram('micromamba', 'mamba', 'conda');

/**
 * A cache folder that `make` fills once. One left half made is made again.
 * @param {string} name
 * @param {(folder: string) => void} make
 */
export function cached(name, make) {
  const folder = join(cache, name);
  const marker = join(folder, '.complete');
  if (!existsSync(marker)) {
    console.error(`Setting up ${name}...`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(cache, { recursive: true });
    make(folder);
    writeFileSync(marker, '');
  }
  return folder;
}

/**
 * @param {string} name
 * @param {string[]} packages
 */
export function condaPrefix(name, packages) {
  const installer = conda ?? stop(`Install ${packages.join(' and ')}, or put micromamba, mamba or conda on PATH.`);
  return cached(name, (folder) => {
    run(installer, ['create', '-y', '-q', '-p', folder, '-c', 'conda-forge', '--override-channels', ...packages], {
      quiet: true,
    });
  });
}

/** Whether CMake 3.25 or newer is installed, and something for it to build with. */
export function hasCMake() {
  return hasVersion('cmake', /version (3\.(2[5-9]|[3-9]\d)|[4-9])/) && findProgram('ninja', 'make') !== undefined;
}

/**
 * The environment with CMake on PATH, set to use Ninja, or Make where there is only that.
 * @returns {NodeJS.ProcessEnv}
 */
export function buildEnvironment() {
  const env = { ...process.env, CMAKE_GENERATOR: 'Ninja' };
  if (!hasCMake())
    return { ...env, PATH: join(condaPrefix('cmake', ['cmake', 'ninja']), 'bin') + delimiter + process.env.PATH };
  return findProgram('ninja') ? env : { ...env, CMAKE_GENERATOR: 'Unix Makefiles' };
}

/** CMake arguments that locate Highway. Without any, CMake looks for it where it is installed. */
export function highwayArguments() {
  if (!conda) return [];
  // The prefix's other headers are for the host, and would hide Emscripten's.
  const headers = cached('highway-headers-1.4.0', (folder) => {
    cpSync(join(condaPrefix('highway-1.4.0', ['libhwy=1.4.0']), 'include/hwy'), join(folder, 'hwy'), {
      recursive: true,
    });
  });
  return [`-DHIGHWAY_INCLUDE_DIR=${headers}`];
}

export function findEmscripten() {
  const emcc = findProgram('emcc');
  return emcc && hasVersion(emcc, new RegExp(` ${EMSCRIPTEN_VERSION}\\b`)) ? emcc : undefined;
}

/** The folder of Emscripten's programs, and the environment to run them in. */
export function emscripten() {
  const env = buildEnvironment();
  const installed = findEmscripten();
  if (installed) return { bin: dirname(installed), env };
  const bin = join(condaPrefix(`emscripten-${EMSCRIPTEN_VERSION}`, [`emscripten=${EMSCRIPTEN_VERSION}`]), 'bin');
  // The Binaryen that comes with that package is too old for it.
  const binaryen = condaPrefix('binaryen-121', ['binaryen=121']);
  return {
    bin,
    env: { ...env, EM_BINARYEN_ROOT: binaryen, EMSDK_PYTHON: join(bin, 'python3'), PATH: env.PATH + delimiter + bin },
  };
}

/**
 * The path of clang-format or clang-tidy 21. Other versions format differently, and older ones cannot read Embind.
 * @param {string} name
 */
export function clangTool(name) {
  const installed = findProgram(`${name}-21`, name);
  if (installed && hasVersion(installed, /version 21\./)) return installed;
  return join(condaPrefix('clang-tools-21', ['clang-tools=21', 'clang-format=21']), 'bin', name);
}
