// A program that follows a release's docs keeps working, so their examples run against today's package.
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { testExamples } from '../js/support/examples.mjs';

const RELEASE = '4b367a1';
const git = (...args) => spawnSync('git', args, { cwd: root, encoding: 'utf8' }).stdout;

const pages = git('ls-tree', '-r', '--name-only', RELEASE, 'README.md', 'docs')?.match(/.+\.md$/gm);
if (!pages) test(`the examples of ${RELEASE} run`, { skip: 'this copy does not have that commit' });
for (const page of pages ?? []) testExamples(`${RELEASE}:${page}`, git('show', `${RELEASE}:${page}`));
