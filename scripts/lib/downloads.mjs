// Published models for the tests and the benchmark. They go into the cache, and never into the repository.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { run } from './shell.mjs';
import { cache, cached } from './toolchain.mjs';

export const NO_HUB = 'its model could not be downloaded from the Hugging Face Hub';

/**
 * The path of a file of a repository's main branch, or undefined if it cannot be had.
 * @param {string} repository
 * @param {string} name
 */
export async function hubFile(repository, name) {
  const path = join(cache, 'hub', repository, name);
  if (existsSync(path)) return path;
  const url = `${process.env.HF_ENDPOINT || 'https://huggingface.co'}/${repository}/resolve/main/${name}`;
  const response = await fetch(url).catch(() => undefined);
  if (!response?.ok || !response.body) return undefined;
  const partial = `${path}.${process.pid}`;
  await mkdir(dirname(path), { recursive: true });
  await writeFile(partial, /** @type {AsyncIterable<Uint8Array>} */ (/** @type {unknown} */ (response.body)));
  await rename(partial, path);
  return path;
}

/**
 * The folder of a package's own files, without its dependencies.
 * @param {string} nameAndVersion
 */
export function npmPackage(nameAndVersion) {
  return cached(nameAndVersion.replace(/^@/, '').replace(/[@/]/g, '-'), (folder) => {
    const tarball = join(cache, run('npm', ['pack', '--silent', nameAndVersion], { cwd: cache, quiet: true }).trim());
    mkdirSync(folder);
    run('tar', ['--extract', '--strip-components=1', '--file', tarball], { cwd: folder });
    rmSync(tarball);
  });
}
