import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { root, run } from './shell.mjs';

/**
 * Installs a folder's npm packages unless they are newer than its lock file.
 * @param {string} [folder]
 */
export function installPackages(folder = root) {
  const installed = join(folder, 'node_modules/.package-lock.json');
  const isFresh =
    existsSync(installed) && statSync(installed).mtimeMs >= statSync(join(folder, 'package-lock.json')).mtimeMs - 5000;
  if (isFresh) return;
  console.error('Installing npm packages...');
  run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'], {
    cwd: folder,
    quiet: true,
    // There npm is a batch file.
    shell: process.platform === 'win32',
  });
}

/**
 * Runs a program of an npm package with this Node.
 * @param {string} script Its path under node_modules.
 * @param {string[]} args
 */
export function runPackage(script, args) {
  run(process.execPath, [join(root, 'node_modules', script), ...args]);
}
