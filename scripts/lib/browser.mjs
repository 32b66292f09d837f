import { existsSync } from 'node:fs';
import { findProgram } from './shell.mjs';

const MACOS_CHROME = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

export const NO_CHROMIUM = 'no Chromium or Chrome was found; install one, or set CHROMIUM_PATH';

/** The browser that `CHROMIUM_PATH` names, else the first on PATH, else undefined. */
export function findChromium() {
  return (
    process.env.CHROMIUM_PATH ||
    findProgram('chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable') ||
    (existsSync(MACOS_CHROME) ? MACOS_CHROME : undefined)
  );
}

/**
 * Starts it headless, with its background traffic off. The caller closes it.
 * @returns {Promise<import('playwright-core').Browser>}
 */
export async function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  const { chromium } = await import('playwright-core');
  return chromium.launch({
    executablePath,
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
}
