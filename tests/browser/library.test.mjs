import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe } from 'node:test';
import * as library from 'tensorbits';
import { root } from '../../scripts/lib/shell.mjs';
import { resultsOf } from './pages/results.js';
import {
  needsChromium,
  needsFirefox,
  needsWebKit,
  visitInChromium,
  visitInFirefox,
  visitInWebKit,
} from './support/browsers.mjs';
import { testReports } from './support/reports.mjs';
import { STRICT_POLICY } from './support/server.mjs';

const POLICIES = { strict: STRICT_POLICY, forbidden: "default-src 'self'" };

const results = {
  refusal: { code: 'VALUE', isTensorError: true },
  small: {
    pack: [0x78],
    unpack: [7, -8],
    densify: [0, 5, 6, 0],
    transpose: [1, 3, 2, 4],
    gather: [3, 2],
    mvn: [-1, 1],
    ctc: [1, 1, -1],
    cast: [0x3c00, 0xc000],
    dequantize: [1.5, -1],
    variable: [5, 6],
    arena: [7, -8],
  },
  large: resultsOf(library).large,
};

const packingResults = { unpacked: [-4, 3], unpackStream: [0x123, 0x456], packStream: [0x23, 0x61, 0x45] };

const SCENARIOS = {
  module: ['works from a plain module script', (outcome) => assert.deepEqual(outcome, results)],
  streams: ['its streams fit pipeThrough', (outcome) => assert.deepEqual(outcome, packingResults)],
  bits: ['tensorbits/bits works alone', (outcome) => assert.deepEqual(outcome, packingResults)],
  worker: [
    'works in a worker, whose tensors can be posted',
    (outcome) => assert.deepEqual(outcome, { results, received: [-4, 3, 0] }),
  ],
  strict: [
    'works with wasm-unsafe-eval and no unsafe-eval',
    (outcome) => assert.deepEqual(outcome, { evaluating: 'EvalError', results }),
  ],
  forbidden: [
    'says what to do where compiling is forbidden',
    ({ code, message }) => {
      assert.equal(code, 'STATE');
      assert.match(message, /wasm-unsafe-eval/);
    },
  ],
  initFromUrl: ['core loads from a URL', (outcome) => assert.deepEqual(outcome, { beforeInit: 'STATE', results })],
  initFromResponse: [
    'core loads from a Response',
    (outcome) => assert.deepEqual(outcome, { beforeInit: 'STATE', results }),
  ],
};

for (const [browser, needs, visit] of [
  ['Chromium', needsChromium, visitInChromium],
  ['Firefox', needsFirefox, visitInFirefox],
  ['WebKit', needsWebKit, visitInWebKit],
]) {
  describe(`the library in ${browser}`, needs, () => {
    const folders = { '/dist/': join(root, 'dist') };
    const policyFor = (url) => POLICIES[url.searchParams.get('name')];
    testReports(visit, '', () => ({ folders, policyFor }), SCENARIOS);
  });
}
