import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { INDEX, writeShards } from '../models/writers/checkpoints.mjs';
import { FORMATS, writeFloatModel } from '../models/writers/index.mjs';
import { writeNpy, writeNpz } from '../models/writers/numpy.mjs';
import { ONNX, writeOnnx } from '../models/writers/onnx.mjs';
import { constant, writeOpenVino } from '../models/writers/openvino.mjs';
import { dict, writePyTorch } from '../models/writers/pytorch.mjs';
import { writeTfjs } from '../models/writers/tfjs.mjs';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';
import {
  alerts,
  downloadNpy,
  fact,
  opened,
  openFiles,
  press,
  rows,
  title,
  WEIGHTS,
  writeFiles,
} from './support/inspect.mjs';

const { xml, bin } = writeOpenVino([constant('weights', 'f32', WEIGHTS.shape, WEIGHTS.data)]);
const { 'model.json': tfjsModel, ...tfjsShards } = writeTfjs([[{ ...WEIGHTS, dtype: 'float32' }]]);
const MODELS = [
  ...FORMATS.map((format) => ({ [`small.${format}`]: writeFloatModel(format, [WEIGHTS]) })),
  { 'small.bin': bin, 'small.xml': xml },
  { 'small.pt': writePyTorch((file) => dict({ weights: file.tensor(WEIGHTS.data, WEIGHTS.shape) })) },
  { ...tfjsShards, 'model.json': tfjsModel },
  { 'weights.npy': writeNpy(WEIGHTS) },
  { 'small.npz': writeNpz({ weights: WEIGHTS }, { deflate: true }) },
];
const SHARDS = writeShards([
  [{ name: 'x.weight', dtype: 'I8', shape: [2, 4], data: Int8Array.of(-2, 0, 0, 0, 0, 0, 0, 6) }],
  [{ name: 'x.weight_scale', dtype: 'F32', shape: [1], data: Float32Array.of(0.5) }],
]);
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, bytes]) => [`${folder}/${name}`, bytes]));

describe('opening a model', needsChromium, () => {
  const demo = useDemo();
  const inspect = (name, body) => demo.test(name, 'inspect', body);
  const open = (page, files) => openFiles(demo, page, files);

  inspect('a file of each format is shown and saved as .npy', async (page) => {
    for (const files of MODELS) {
      await open(page, files);
      const figures = await Promise.all(['Shape', 'Stored', 'Zeros', 'Range'].map((name) => fact(page, name)));
      assert.deepEqual(figures, ['2 × 4', '32 B', '50%', '-1.5 to 4']);
      const { name, header, data } = await downloadNpy(page);
      assert.equal(name, 'weights.npy' in files ? 'tensor.npy' : 'weights.npy');
      assert.match(header, /^\x93NUMPY.*\{'descr': '<f4', 'fortran_order': False, 'shape': \(2, 4\), \} *\n$/s);
      assert.deepEqual(data, WEIGHTS.data);
    }
  });

  inspect('ONNX finds its data file, and says how to give it when it is missing', async (page) => {
    const external = { location: 'weights.bin' };
    const model = writeOnnx({ initializers: [{ name: 'outside', type: ONNX.float32, shape: [2, 4], external }] });
    await open(page, { 'alone.onnx': model });
    assert.match(await alerts(page), /^Could not show outside: its external data file .weights\.bin.*drop it together/);
    await open(page, { 'weights.bin': WEIGHTS.data, 'together.onnx': model });
    assert.equal(await alerts(page), '');
    assert.equal(await fact(page, 'Range'), '-1.5 to 4');
    await demo.checkCode(page);
  });

  inspect('shards open as one model: picked, as a picked folder, and as a dropped folder', async (page) => {
    async function check(name) {
      await opened(page, name);
      assert.equal(await fact(page, 'Range'), '-1 to 3');
      await demo.checkCode(page);
    }
    await open(page, SHARDS);
    await check(INDEX);

    writeFiles(demo, { ...under('picked', SHARDS), ...under('dropped', SHARDS) });
    await page.locator('input[webkitdirectory]').setInputFiles(demo.pathOf('picked'));
    await check('picked');

    const protocol = await page.context().newCDPSession(page);
    const data = { items: [], files: [demo.pathOf('dropped')], dragOperationsMask: 1 };
    for (const type of ['dragEnter', 'dragOver', 'drop'])
      await protocol.send('Input.dispatchDragEvent', { type, x: 300, y: 100, data });
    await check('dropped');
  });

  inspect('the code runs for a model in a subfolder, and Stored counts its scale', async (page) => {
    writeFiles(demo, { 'repository/README.md': 'A model', ...under('repository/int8', SHARDS) });
    await page.locator('input[webkitdirectory]').setInputFiles(demo.pathOf('repository'));
    await opened(page, `repository/int8/${INDEX}`);
    assert.deepEqual([await fact(page, 'Range'), await fact(page, 'Stored')], ['-1 to 3', `${8 + 4} B`]);
    await demo.checkCode(page);
  });

  inspect('a dropped file opens, and its names stay text', async (page) => {
    const name = '<b id="injected">it\'s</b>';
    const bytes = writeFloatModel('safetensors', [{ ...WEIGHTS, name }]);
    writeFiles(demo, { "it's & more\u2028text": bytes });
    await page.evaluate(
      (content) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(content)], "it's & more\u2028text"));
        dispatchEvent(new DragEvent('drop', { dataTransfer }));
      },
      [...bytes],
    );
    await opened(page, "it's & more");
    assert.equal(await title(page), name);
    assert.equal(await page.locator('#injected').count(), 0);
    await demo.checkCode(page);
  });

  inspect('a URL opens, and a link to it makes no request until the visitor agrees', async (page) => {
    writeFiles(demo, under('remote', SHARDS));
    const field = page.getByLabel('Model URL');
    await field.fill('model.gguf');
    await press(page, 'Open URL');
    assert.match(await errorOf(field), /starts with https/);
    await field.fill(demo.urlOf(`remote/${INDEX}`));
    await press(page, 'Open URL');
    assert.equal(await fact(page, 'Range'), '-1 to 3');
    await demo.checkCode(page);

    const requests = [];
    page.context().on('request', (request) => request.url().includes('/remote/') && requests.push(request.url()));
    await page.reload();
    await page.getByText('Nothing has been requested').waitFor();
    await settled(page);
    assert.deepEqual(requests, []);
    await press(page, 'Open URL');
    assert.equal(await fact(page, 'Range'), '-1 to 3');
    assert.ok(requests.length > 0);
    await press(page, 'Sample');
    assert.match(page.url(), /#inspect$/);
  });

  inspect("a damaged file's error is in sight, can be dismissed, and leaves the model usable", async (page) => {
    const before = await title(page);
    await page.locator('footer').scrollIntoViewIfNeeded();
    const cut = writeFiles(demo, { 'cut.gguf': writeFloatModel('gguf', [WEIGHTS]).subarray(0, 40) });
    await page.locator('input[type=file]').first().setInputFiles(cut);
    await opened(page, 'cut.gguf');
    assert.match(await alerts(page), /^Could not open cut\.gguf: /);
    assert.ok((await page.evaluate(() => scrollY)) > 100 && (await page.getByRole('alert').boundingBox()).y > 0);
    await press(page, 'Dismiss');
    assert.deepEqual([await alerts(page), await title(page)], ['', before]);
    await rows(page).nth(1).click();
    await settled(page);
    assert.notEqual(await title(page), before);
  });

  inspect('a request that hangs can be cancelled, or replaced by another model', async (page) => {
    await open(page, MODELS[0]);
    await page.context().route('**/*.tflite', () => {});
    await page.getByRole('button', { name: 'Sample' }).click();
    await press(page, 'Cancel');
    assert.deepEqual([await title(page), await fact(page, 'Range')], ['weights', '-1.5 to 4']);
    await page.getByRole('button', { name: 'Sample' }).click();
    await open(page, SHARDS);
    assert.equal(await fact(page, 'Range'), '-1 to 3');
  });

  inspect('cancelling between the header and the first tensor keeps the last model', async (page) => {
    const external = { location: 'slow.bin' };
    writeFiles(demo, {
      'slow.onnx': writeOnnx({ initializers: [{ name: 'slow', type: ONNX.float32, shape: [2], external }] }),
    });
    const before = await title(page);
    await page.context().route('**/slow.bin', () => {});
    const requested = page.context().waitForEvent('request', (request) => request.url().endsWith('slow.bin'));
    await page.getByLabel('Model URL').fill(demo.urlOf('slow.onnx'));
    await page.getByLabel('Model URL').press('Enter');
    await requested;
    await press(page, 'Cancel');
    assert.deepEqual(
      [await title(page), await fact(page, 'Encoding'), await alerts(page)],
      [before, 'float16, sparse', ''],
    );
  });
});
