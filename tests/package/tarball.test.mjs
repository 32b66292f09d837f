import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { publint } from 'publint';
import { relativeLinksIn } from '../js/support/markdown.mjs';
import { assertCommandRuns, packTarball, projectWith, tool } from './support/project.mjs';

const tarball = packTarball();
const project = projectWith(tarball);

test('it installs alone, with its licence and notices and without sources', () => {
  const listing = (folder) => readdirSync(join(project, folder)).filter((name) => !name.startsWith('.'));
  assert.deepEqual(listing('node_modules'), ['tensorbits']);
  assert.deepEqual(listing('node_modules/tensorbits').sort(), [
    'CHANGELOG.md',
    'LICENSE',
    'NOTICE.md',
    'README.md',
    'dist',
    'docs',
    'package.json',
  ]);
});

test('its command runs through npx', () => assertCommandRuns(project));

test('its README links only to files that it has', () => {
  const installed = join(project, 'node_modules/tensorbits');
  const links = relativeLinksIn(readFileSync(join(installed, 'README.md'), 'utf8'));
  assert.notEqual(links.length, 0);
  assert.deepEqual(
    links.filter((link) => !existsSync(join(installed, link.split('#')[0]))),
    [],
  );
});

test('publint finds nothing', async () => {
  const { messages } = await publint({
    pack: { tarball: Uint8Array.from(readFileSync(tarball)).buffer },
    level: 'warning',
  });
  assert.deepEqual(messages, []);
});

test('attw finds nothing', () => {
  const args = [tarball, '--no-definitely-typed', '--exclude-entrypoints', 'tensorbits.wasm', '--format', 'ascii'];
  assert.match(tool('@arethetypeswrong/cli/dist/index.js', args, project), /No problems found/);
});
