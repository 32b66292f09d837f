import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { answer, serve } from '../models/server.mjs';
import { writeFloatModel } from '../models/writers/index.mjs';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';
import { fact, press, WEIGHTS } from './support/inspect.mjs';
import { STRICT_POLICY } from './support/server.mjs';

const FILES = { 'model.gguf': writeFloatModel('gguf', [WEIGHTS]) };
const CORS = { 'access-control-allow-origin': '*', 'access-control-expose-headers': 'content-range' };
const expected = /^http:\/\/127\.0\.0\.1:\d+\/model\.gguf$|CORS policy|net::ERR_(FAILED|EMPTY_RESPONSE)/;

describe('a model on another origin', needsChromium, () => {
  const demo = useDemo({ policy: `${STRICT_POLICY}; connect-src 'self' http://127.0.0.1:*` });

  demo.test(
    'a server without CORS is told from one that does not answer, beside the URL',
    'inspect',
    async (page, t) => {
      const store = await serve(t, FILES);
      const field = page.getByLabel('Model URL');
      await field.fill(store.url('model.gguf'));
      await press(page, 'Open URL');
      assert.match(await errorOf(field), /^That server answers, but does not allow CORS/);
      store.handle = (request) => request.socket.destroy();
      await press(page, 'Open URL');
      assert.match(await errorOf(field), /^That server could not be reached/);
    },
    { expected },
  );

  demo.test(
    'a slow server is waited for in sight, with the bytes that have come',
    'inspect',
    async (page, t) => {
      const data = new Float32Array(2 ** 20).fill(2);
      const files = { 'model.gguf': writeFloatModel('gguf', [{ name: 'large', shape: [1024, 1024], data }]) };
      const held = [];
      const store = await serve(t, files, (...all) => held.push(() => answer(...all, CORS)));
      await page.getByLabel('Model URL').fill(store.url('model.gguf'));
      await page.getByLabel('Model URL').press('Enter');
      const activity = page.locator('.activity');
      await activity.getByRole('progressbar').waitFor();
      assert.match(await activity.textContent(), /^Opening 127\.0\.0\.1:\d+\/model\.gguf…/);
      const { y, height } = await activity.boundingBox();
      assert.ok(y >= 0 && y + height <= page.viewportSize().height);

      const trickle = setInterval(() => held.shift()?.(), 500);
      t.after(() => clearInterval(trickle));
      await activity.getByText(/[\d.]+ [kM]?B read/).waitFor();
      await settled(page);
      assert.equal(await fact(page, 'Range'), '2 to 2');
    },
    { expected },
  );
});
