import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { runInNewContext } from 'node:vm';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { packTarball, projectWith, REPORT } from './support/project.mjs';

const project = projectWith(packTarball());

/** The page reads models too, which is more than bundlers like in one file. Each entry has a budget of its own. */
const isAboutSize = (message) => /size limit|performance recommendations|chunks are larger/.test(message);

/** Runs a bundle with a few of a page's globals, and none of Node's. */
async function assertRuns(code) {
  const document = { createElement: () => ({ relList: { supports: () => true } }) };
  const page = { atob, Blob, document, TextDecoder, TextEncoder };
  runInNewContext(code, page);
  assert.equal(await page.finished, REPORT);
}

test('esbuild bundles it for a browser', async () => {
  const options = { absWorkingDir: project, entryPoints: ['page.mjs'], bundle: true, write: false };
  const { warnings, outputFiles } = await esbuild.build(options);
  assert.deepEqual(warnings, []);
  await assertRuns(outputFiles[0].text);
});

test('Vite builds a page with it', async () => {
  const warnings = [];
  const warn = (message) => isAboutSize(message) || warnings.push(message);
  await vite.build({
    root: project,
    customLogger: { ...vite.createLogger('silent'), warn, warnOnce: warn },
    logLevel: 'warn',
  });
  assert.deepEqual(warnings, []);
  const [script, ...others] = readdirSync(join(project, 'dist/assets'));
  assert.deepEqual(others, []);
  await assertRuns(readFileSync(join(project, 'dist/assets', script), 'utf8'));
});

test('webpack bundles it for a browser', async () => {
  const path = join(project, 'webpack');
  const stats = await promisify(webpack)({
    mode: 'production',
    context: project,
    entry: './page.mjs',
    output: { path },
  });
  const { errors, warnings } = stats.toJson();
  assert.deepEqual([...errors, ...warnings.filter(({ message }) => !isAboutSize(message))], []);
  await assertRuns(readFileSync(join(path, 'main.js'), 'utf8'));
});
