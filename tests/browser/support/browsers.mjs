import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findChromium, launchChromium, NO_CHROMIUM } from '../../../scripts/lib/browser.mjs';
import { findProgram } from '../../../scripts/lib/shell.mjs';

/** Only ends a hang; no test waits this long when it passes. */
export const PATIENCE = 180_000;

if (process.env.CI && !findChromium()) throw new Error(`CI needs a browser, but ${NO_CHROMIUM}`);
export const needsChromium = { skip: findChromium() ? false : NO_CHROMIUM };

// Plain `firefox` is often a snap, which cannot read a profile in the temporary folder.
const firefox = findProgram('firefox-esr');
export const needsFirefox = { skip: firefox ? false : 'firefox-esr is not on PATH' };

const OFFLINE_FIREFOX = {
  'network.dns.disabled': true,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.proxy.type': 0,
  'datareporting.policy.dataSubmissionEnabled': false,
  'app.normandy.enabled': false,
};

/** Opens a page, and resolves to a function that closes the browser. */
export async function visitInChromium(url) {
  const browser = await launchChromium();
  const page = await browser.newPage();
  await page.goto(url, { timeout: PATIENCE, waitUntil: 'commit' });
  return () => browser.close();
}

/** As `visitInChromium`. Playwright cannot drive a stock Firefox, so the page has to report for itself. */
export async function visitInFirefox(url) {
  const profile = mkdtempSync(join(tmpdir(), 'tensorbits-firefox-'));
  const settings = Object.entries(OFFLINE_FIREFOX).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, 'user.js'), settings.join(''));
  const browser = spawn(firefox, ['--headless', '--no-remote', '--profile', profile, url], {
    stdio: 'ignore',
    env: { ...process.env, HOME: profile },
  });
  const exited = once(browser, 'exit');
  return async () => {
    browser.kill();
    await exited;
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  };
}
