import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe } from 'node:test';
import { openModel } from 'tensorbits/models';
import { needsFirefox, needsWebKit, visitInFirefox, visitInWebKit } from './support/browsers.mjs';
import { buildDemo } from './support/demo.mjs';
import { languageModel, wave } from './support/models.mjs';
import { testReports } from './support/reports.mjs';
import { STRICT_POLICY } from './support/server.mjs';

const tensorsOf = async (bytes) => (await openModel(Uint8Array.from(bytes))).tensors;

/** For each stop of `pages/tour.js`. */
const CHECKS = {
  sample: [
    'the sample is drawn and compressed',
    (outcome) => assert.deepEqual(outcome, { encoding: 'float16, sparse', zeros: '≈70%', bits: '5', maps: 2 }),
  ],
  file: [
    'a file is opened, compressed and downloaded',
    async ({ npy, ...figures }) => {
      assert.deepEqual(figures, { shape: '32 × 256', bits: '4.5' });
      assert.deepEqual((await (await tensorsOf(npy))[0].readFloat32()).data, wave(32 * 256));
    },
  ],
  shrink: [
    'a model is shrunk and saved',
    async ({ file, ...figures }) => {
      assert.deepEqual(figures, { changed: '2 of 3' });
      assert.deepEqual(
        (await tensorsOf(file)).map(({ encoding }) => encoding),
        ['Q8_0', 'Q8_0', 'float32'],
      );
    },
  ],
  similar: ["a token's nearest rows are found", (rows) => assert.deepEqual(rows, ['2', '4', '5', '3', '1', '0'])],
  bits: ['a camera frame is packed', (bytes) => assert.equal(bytes, 'ff 00 80 55 97')],
  sparse: ['a band is stored', (segments) => assert.deepEqual(segments, [0, 2, 5, 8, 11, 14, 17, 20, 22].map(String))],
  operators: [
    'an operator answers, and another refuses',
    (outcome) => assert.deepEqual(outcome, { gathered: ['13', '20'], errors: ['Only one size can be -1.'] }),
  ],
  speed: ['a workload is timed, and the run cancelled', (time) => assert.match(time, /^[\d.]+ ms$/)],
  reload: [
    'a reload keeps the work',
    (outcome) =>
      assert.deepEqual(outcome, { before: outcome.before, after: outcome.before, values: '1023, 1, 513, 342' }),
  ],
  phone: ["no view is wider than a phone's screen", (overflows) => assert.deepEqual(overflows, Array(7).fill(0))],
  problems: ['nothing was thrown or blocked', (problems) => assert.deepEqual(problems, [])],
};

for (const [browser, needs, visit] of [
  ['Firefox', needsFirefox, visitInFirefox],
  ['WebKit', needsWebKit, visitInWebKit],
]) {
  describe(`the demo in ${browser}`, needs, () => {
    let built;
    before(async () => {
      built = await buildDemo();
      writeFileSync(join(built.folder, 'tiny.gguf'), languageModel());
    });
    const site = () => ({ folders: { '/demo/': built.site, '/files/': built.folder }, policyFor: () => STRICT_POLICY });
    testReports(visit, 'tour.html', site, CHECKS);
    after(() => rmSync(built.folder, { recursive: true, force: true }));
  });
}
