// Each ```js block of the README and the docs is a module that must run. A ```js no-run block must only parse.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { testExamples, tryExample } from './support/examples.mjs';
import { anchorsIn, relativeLinksIn } from './support/markdown.mjs';

const pages = ['.', 'docs', 'docs/api'].flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

test('a false claim in an example is noticed', () => {
  assert.match(tryExample({ code: '1 + 1; // => 3', runs: true }).stderr, /AssertionError/);
});

for (const page of pages) {
  const path = join(root, page);
  const text = readFileSync(path, 'utf8');

  testExamples(page, text);

  test(`the links of ${page} resolve`, () => {
    const broken = relativeLinksIn(text).filter((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(path), decodeURI(file)) : path;
      if (!existsSync(target)) return true;
      return anchor && target.endsWith('.md') && !anchorsIn(readFileSync(target, 'utf8')).includes(anchor);
    });
    assert.deepEqual(broken, []);
  });
}
