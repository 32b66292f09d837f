import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';
import { build } from 'vite';
import { launchChromium } from '../../../scripts/lib/browser.mjs';
import { root } from '../../../scripts/lib/shell.mjs';
import { STRICT_POLICY, serveFolders } from './server.mjs';

/** Ample on a busy machine, and short enough that a broken page does not hold up the suite. */
const STEP_PATIENCE = 60_000;
const SUB_PATH = '/some/sub/path/';
const PRINT_AS_JSON =
  'console.log = (value) => process.stdout.write(JSON.stringify(ArrayBuffer.isView(value) ? [...value] : value) + "\\n");';

/** Waits until the view has no work left. */
export async function settled(page) {
  await page.locator('main h1:visible').waitFor();
  await page.locator('.activity.busy').waitFor({ state: 'detached' });
}

export async function goTo(page, name) {
  const link = page.getByRole('navigation').getByRole('link', { name });
  await link.click();
  await link.and(page.locator('[aria-current]')).waitFor();
  await settled(page);
}

/** The message beside a field. */
export async function errorOf(field) {
  return field.evaluate((input) => document.getElementById(input.getAttribute('aria-describedby')).textContent);
}

/** `folder` holds `site`, and is inside the package, so that programs run there can import it by name. */
export async function buildDemo() {
  mkdirSync(join(root, 'build'), { recursive: true });
  const folder = mkdtempSync(join(root, 'build/demo-test-'));
  const site = join(folder, 'site');
  await build({ root: join(root, 'web-demo'), build: { outDir: site, emptyOutDir: true } });
  return { folder, site };
}

/**
 * Builds the demo and serves it from a sub-path under a strict policy, for the tests of the enclosing suite.
 * Each of them fails on a console error or on a request that leaves the site.
 */
export function useDemo({ policy = STRICT_POLICY } = {}) {
  let folder;
  let server;
  let browser;

  before(async () => {
    const built = await buildDemo();
    folder = built.folder;
    server = await serveFolders({
      folders: { [`${SUB_PATH}files/`]: folder, [SUB_PATH]: built.site },
      policyFor: () => policy,
    });
    browser = await launchChromium();
  });

  after(async () => {
    await browser?.close();
    server?.close();
    rmSync(folder, { recursive: true, force: true });
  });

  /** `expected` matches the requests and console errors that the test is about. */
  async function visit(view, body, { expected, ...contextOptions } = {}) {
    const home = `${server.origin}${SUB_PATH}`;
    const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...contextOptions });
    const problems = [];
    context.setDefaultTimeout(STEP_PATIENCE);
    context.on('console', (message) => {
      const { url } = message.location();
      // A model by URL looks for a config.json, which it need not have.
      if (message.type() === 'error' && !url.endsWith('/config.json')) problems.push(`${message.text()} at ${url}`);
    });
    context.on('weberror', (failure) => problems.push(String(failure.error())));
    context.on('request', (request) => {
      if (![home, 'blob:'].some((start) => request.url().startsWith(start))) problems.push(request.url());
    });
    try {
      const page = await context.newPage();
      await page.goto(`${home}#${view}`);
      await settled(page);
      await body(page);
      assert.deepEqual(
        problems.filter((problem) => !expected?.test(problem)),
        [],
      );
    } finally {
      await context.close();
    }
  }

  async function runCode(code) {
    const args = ['--input-type=module', '--eval', `${PRINT_AS_JSON}\n${code}`];
    const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: folder });
    return stdout.trim().split('\n').map(JSON.parse);
  }

  return {
    pathOf: (name) => join(folder, name),
    urlOf: (name) => `${server.origin}${SUB_PATH}files/${name}`,
    test: (name, view, body, contextOptions) => test(name, (t) => visit(view, (page) => body(page, t), contextOptions)),
    runCode,

    /** Runs the code on show in Node, checks that it prints what its comments say, and returns that. */
    async checkCode(scope) {
      const code = await scope.locator('.code code:visible').textContent();
      const comments = [...code.matchAll(/^console\.log\(.*\); \/\/ (about )?(.*)$/gm)];
      const claims = comments.map(([, , claim]) => JSON.parse(claim));
      const round = (value) => (Array.isArray(value) ? value.map(round) : Number(value.toPrecision(6)));
      const printed = (await runCode(code)).map((value, line) => (comments[line]?.[1] ? round(value) : value));
      assert.deepEqual(printed, claims);
      return claims;
    },
  };
}
