import { spawnSync } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
/** Known answers from other implementations. They are no part of the project, and may be missing. */
export const answers = resolve(process.env.TENSORBITS_ANSWERS ?? join(root, '../shared'));

/**
 * Ends the script with a message and no stack.
 * @param {string} message
 * @returns {never}
 */
export function stop(message) {
  console.error(message);
  process.exit(1);
}

/**
 * Runs a program in the project's root, and ends the script if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions & { quiet?: boolean }} [options] `quiet` shows output only on failure.
 */
export function run(program, args, { quiet = false, ...options } = {}) {
  const result = spawnSync(program, args, {
    cwd: root,
    stdio: quiet ? 'pipe' : 'inherit',
    maxBuffer: 1 << 28,
    ...options,
  });
  if (result.status === 0) return String(result.stdout ?? '');
  if (quiet) console.error(`${result.stdout ?? ''}${result.stderr ?? ''}`);
  return stop(`${program} failed: ${result.error?.message ?? result.signal ?? `exit code ${result.status}`}`);
}

/** @param {string} path */
function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/**
 * The path of the first of these programs on PATH.
 * @param {string[]} names
 */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

/**
 * Whether the program runs and its `--version` matches.
 * @param {string} program
 * @param {RegExp} pattern
 */
export function hasVersion(program, pattern) {
  return pattern.test(String(spawnSync(program, ['--version']).stdout ?? ''));
}
