import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { root } from '../../../scripts/lib/shell.mjs';
import { PATIENCE } from './browsers.mjs';
import { serveFolders } from './server.mjs';

/**
 * Visits one of `pages`, which posts `{ name, outcome }` for each thing that it does, and makes a test of each.
 * @param {() => object} site The options of `serveFolders`.
 * @param {Record<string, [title: string, check: (outcome: unknown) => unknown]>} checks
 */
export function testReports(visit, page, site, checks) {
  const deliver = {};
  let server;
  let closeBrowser;

  before(async () => {
    const { folders, policyFor } = site();
    server = await serveFolders({
      folders: { '/pages/': join(root, 'tests/browser/pages'), ...folders },
      policyFor,
      onPost(body) {
        const { name, outcome } = JSON.parse(body);
        deliver[name](outcome);
      },
    });
    closeBrowser = await visit(`${server.origin}/pages/${page}`);
  });

  after(async () => {
    await closeBrowser?.();
    server?.close();
  });

  for (const [name, [title, check]] of Object.entries(checks)) {
    const outcome = new Promise((resolve) => Object.assign(deliver, { [name]: resolve }));
    test(title, { timeout: PATIENCE }, async () => check(await outcome));
  }
}
