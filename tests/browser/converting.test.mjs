import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchChromium } from '../../scripts/lib/browser.mjs';
import { root } from '../../scripts/lib/shell.mjs';
import { closeList } from '../js/support/checks.mjs';
import { noise, outputsOf, product } from '../models/converting/onnx-graphs.mjs';
import { answer, serve } from '../models/server.mjs';
import { needsChromium } from './support/browsers.mjs';

const [DEPTH, WIDTH] = [256, 64];
const TYPES = { '': 'text/html', js: 'text/javascript', mjs: 'text/javascript', wasm: 'application/wasm' };

/** Runs in the worker. */
async function convertAndRun({ data: { url, to, x, shape } }) {
  const { convertModel, openModel } = await import('/dist/models.js');
  const ort = await import('/node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs');
  const bytes = await new Response(convertModel(await openModel(url), 'onnx', { to })).arrayBuffer();
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(bytes);
  const { y } = await session.run({ x: new ort.Tensor('float32', x, shape) });
  return { byteLength: bytes.byteLength, y: [...y.data] };
}

/** Runs in the page. */
function askWorker(job) {
  const worker = new Worker('/worker.js', { type: 'module' });
  worker.postMessage(job);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}

test("a browser's worker converts a model and runs the result", needsChromium, async (context) => {
  const model = product([DEPTH, WIDTH]);
  const files = {
    '': Buffer.from('<title>Converting</title>'),
    'model.onnx': model,
    'worker.js': Buffer.from(`onmessage = (event) => (${convertAndRun})(event).then(postMessage, reportError);`),
  };
  const site = await serve(context, files, (request, response, bytes) => {
    const isFile = /^\/(dist|node_modules)\//.test(request.url);
    const type = TYPES[/\w*$/.exec(request.url)[0]];
    answer(request, response, isFile ? readFileSync(join(root, request.url)) : bytes, { 'content-type': type });
  });
  const browser = await launchChromium();
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.origin);

  const [x, shape] = [noise(3 * DEPTH, 7), [3, DEPTH]];
  const { byteLength, y } = await page.evaluate(askWorker, {
    url: site.url('model.onnx'),
    to: 'int8',
    x: [...x],
    shape,
  });
  assert.ok(byteLength < 0.3 * model.length, `${byteLength} of ${model.length} bytes`);
  // Each of the 256 terms is off by under 1/254, and the errors mostly cancel. The sums are about 5 in size.
  closeList(y, (await outputsOf(model, { x: ['float32', x, shape] })).y.data, 0.15);
});
