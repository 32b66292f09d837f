import assert from 'node:assert/strict';
import { describe } from 'node:test';
import axe from 'axe-core';
import { needsChromium } from './support/browsers.mjs';
import { useDemo } from './support/demo.mjs';
import { press } from './support/inspect.mjs';

const SCREENS = {
  'light, on a desktop': { colorScheme: 'light' },
  'dark, on a phone': { colorScheme: 'dark', viewport: { width: 320, height: 740 } },
};

async function checkPage(page) {
  if (page.url().includes('#shrink')) await press(page, 'Shrink');
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  const serious = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(serious, []);
  const overflow = await page.locator('html').evaluate((html) => html.scrollWidth - html.clientWidth);
  assert.ok(overflow <= 0, `the page scrolls sideways by ${overflow}px`);
}

describe('no serious axe finding and no sideways scrolling', needsChromium, () => {
  const demo = useDemo();
  for (const view of ['inspect', 'shrink', 'similar', 'bits', 'sparse', 'operators', 'speed']) {
    for (const [screen, options] of Object.entries(SCREENS)) demo.test(`${view}, ${screen}`, view, checkPage, options);
  }
});
