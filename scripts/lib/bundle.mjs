import { copyFileSync, cpSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { installPackages, runPackage } from './packages.mjs';
import { root } from './shell.mjs';

const dist = join(root, 'dist');
const ENTRIES = ['index', 'core', 'models', 'node'];

/**
 * Keeps one entry out of another's bundle.
 * @type {import('esbuild').Plugin}
 */
const separateEntries = {
  name: 'separate-entries',
  setup(build) {
    build.onResolve({ filter: /^\..*\.js$/ }, ({ kind, path, resolveDir }) => {
      const entry = ENTRIES.find((name) => resolve(resolveDir, path) === join(root, 'js', `${name}.js`));
      return entry && kind !== 'entry-point' ? { path: `./${entry}.js`, external: true } : undefined;
    });
  },
};

/** Builds dist/, the published package, from js/. It needs no C++ toolchain. */
export async function buildPackage() {
  installPackages();
  const { build } = await import('esbuild');
  rmSync(dist, { recursive: true, force: true });
  runPackage('typescript/bin/tsc', ['--project', 'js/tsconfig.json']);
  cpSync(dist, join(root, 'build/types'), { recursive: true });
  cpSync(join(root, 'build/types'), join(dist, 'cjs'), { recursive: true });
  rmSync(join(root, 'build/types'), { recursive: true });
  writeFileSync(join(dist, 'cjs/package.json'), '{ "type": "commonjs" }\n');
  copyFileSync(join(root, 'js/generated/tensorbits.wasm'), join(dist, 'tensorbits.wasm'));
  for (const format of /** @type {const} */ (['esm', 'cjs'])) {
    await build({
      absWorkingDir: root,
      entryPoints: ENTRIES.map((name) => join(root, 'js', `${name}.ts`)),
      outdir: format === 'esm' ? dist : join(dist, 'cjs'),
      format,
      bundle: true,
      platform: format === 'esm' ? 'neutral' : 'node',
      target: 'es2022',
      // Names stay, for stack traces.
      minifyWhitespace: true,
      minifySyntax: true,
      external: ['node:*'],
      loader: { '.wasm': 'base64' },
      // The glue registers itself with an AMD loader if it sees one, which bundlers would act on.
      define: { define: 'undefined' },
      plugins: [separateEntries],
      logLevel: 'warning',
    });
  }
}

/**
 * Bundles a TypeScript program for Node into build/, and returns its path. It imports the package from dist/.
 * @param {string} source
 */
export async function bundleProgram(source) {
  const { build } = await import('esbuild');
  const outfile = join(root, 'build/programs', source.replace(/\.ts$/, '.mjs'));
  await build({
    absWorkingDir: root,
    entryPoints: [source],
    outfile,
    format: 'esm',
    bundle: true,
    platform: 'node',
    packages: 'external',
    tsconfigRaw: {},
    define: { 'import.meta.dirname': JSON.stringify(dirname(join(root, source))) },
  });
  return outfile;
}
