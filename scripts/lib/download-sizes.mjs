import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { root } from './shell.mjs';

/**
 * Everything that importing an entry, or some of its `names`, brings into a page, as a bundler minifies it.
 * @param {string} entry
 */
export async function bundleOf(entry, names = '*') {
  const stdin = { contents: `export ${names} from '${entry}'`, resolveDir: root };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    minify: true,
    format: 'esm',
    write: false,
    tsconfigRaw: {},
  });
  return outputFiles[0]?.text ?? '';
}

/** Each download in gzipped kB, with the budget that a test holds it to. */
export async function downloadSizes() {
  const sizeOf = async (/** @type {string} */ entry) => gzipSync(await bundleOf(entry)).length / 1000;
  const main = await sizeOf('tensorbits');
  return [
    { name: 'tensorbits/bits', size: await sizeOf('tensorbits/bits'), budget: 36 },
    { name: 'tensorbits', size: main, budget: 175 },
    {
      name: 'tensorbits/models beyond that',
      size: (await sizeOf('tensorbits/models')) - main,
      budget: 90,
    },
  ];
}
