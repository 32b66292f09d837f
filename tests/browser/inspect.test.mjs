import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'node:test';
import { root } from '../../scripts/lib/shell.mjs';
import { GGML, writeGguf } from '../models/writers/gguf.mjs';
import { FORMATS, writeFloatModel } from '../models/writers/index.mjs';
import { ONNX, writeOnnx } from '../models/writers/onnx.mjs';
import { writeSafetensors } from '../models/writers/safetensors.mjs';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';

const SAMPLE = 'face_detection_full_range_sparse.tflite';
const WEIGHTS = { name: 'weights', shape: [2, 4], data: Float32Array.of(0, -1.5, 2, 0, 4, 0.25, 0, 0) };

const fact = (page, name) => page.locator(`dt:text-is("${name}") + dd`).textContent();
const chosen = (page) => page.getByRole('region', { name: 'Chosen tensor' });
const title = (page) => chosen(page).getByRole('heading').textContent();
const readout = (page) => chosen(page).locator('.readout').textContent();
const rows = (page) => page.getByRole('listbox').getByRole('option');
const alerts = async (page) => (await page.getByRole('alert').allTextContents()).join('');

async function choose(page, settings) {
  for (const [label, value] of Object.entries(settings)) {
    const field = page.getByLabel(label, { exact: true });
    await (typeof value === 'number' ? field.fill(String(value)) : field.selectOption(value));
    await settled(page);
  }
}

async function downloadNpy(page) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download .npy').click()]);
  const bytes = readFileSync(await download.path());
  const start = 10 + bytes.readUInt16LE(8);
  assert.equal(bytes.toString('latin1', 0, 8), '\x93NUMPY\x01\x00');
  assert.equal(start % 64, 0);
  const data = new Float32Array(new Uint8Array(bytes.subarray(start)).buffer);
  return { name: download.suggestedFilename(), header: bytes.toString('latin1', 10, start), data };
}

describe('inspecting a model', needsChromium, () => {
  const demo = useDemo();
  const inspect = (name, body) => demo.test(name, 'inspect', body);

  async function open(page, files) {
    for (const [name, bytes] of Object.entries(files)) writeFileSync(demo.pathOf(name), bytes);
    const [chooser] = await Promise.all([page.waitForEvent('filechooser'), page.getByText('Open a model').click()]);
    await chooser.setFiles(Object.keys(files).map(demo.pathOf));
    await page.locator('.model-line, [role=alert]').getByText(Object.keys(files).at(-1)).waitFor();
    await settled(page);
  }

  demo.test('the first screen shows the sample, with its licence', '', async (page) => {
    assert.equal(await fact(page, 'Encoding'), 'float16, sparse');
    assert.equal(await fact(page, 'Zeros'), '70%');
    await page.waitForFunction(() => {
      const canvas = document.querySelector('canvas');
      return canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
    });
    const link = page.getByRole('link', { name: 'Apache License 2.0' });
    assert.match(
      await link.evaluate(async ({ href }) => (await fetch(href)).text()),
      /by Google.*TERMS AND CONDITIONS/s,
    );
  });

  inspect('the code of each compression gives the figures on screen', async (page) => {
    copyFileSync(join(root, 'node_modules/@mediapipe/face_detection', SAMPLE), demo.pathOf(SAMPLE));
    const elements = 96 * 384;
    assert.equal((await demo.checkCode(page))[0], elements / 2 + (elements / 32) * 4);
    for (const settings of [
      { 'Number type': 'uint', Bits: 3, 'One scale per': 'Row' },
      { Prune: 20 },
      { Storage: 'Sparse', Prune: 50, 'Sparse block': '2 × 2' },
      { 'Number type': 'nf4', 'One scale per': 'Tensor', 'Sparse block': '1 × 4' },
      { 'Number type': 'bfloat16', Storage: 'Dense' },
      { 'Number type': 'float16', Storage: 'Sparse', Prune: 0 },
    ]) {
      await choose(page, settings);
      assert.equal(await page.locator('[aria-invalid]').count(), 0);
      const [bytes, error] = await demo.checkCode(page);
      assert.equal(await fact(page, 'Size'), `${Number((bytes / 1000).toPrecision(3))} kB`);
      assert.ok(Math.abs((await fact(page, 'RMS error')) - error) <= error / 100);
    }
    assert.equal(await fact(page, 'Signal to noise'), 'lossless');
  });

  inspect('pruning drops the smallest values, and a refused block keeps the last result', async (page) => {
    await open(page, { 'pruned.gguf': writeFloatModel('gguf', [WEIGHTS]) });
    await choose(page, { 'Number type': 'float32', Prune: 50, Storage: 'Sparse' });
    assert.equal(await fact(page, 'Largest error'), '1.5');
    await choose(page, { 'Sparse block': '4 × 4' });
    assert.match(await errorOf(page.getByLabel('Sparse block')), /^sparsify: /);
    assert.equal(await fact(page, 'Largest error'), '1.5');
  });

  for (const format of FORMATS) {
    inspect(`${format}: a file is shown and saved as .npy`, async (page) => {
      await open(page, { [`small.${format}`]: writeFloatModel(format, [WEIGHTS]) });
      const figures = await Promise.all(['Shape', 'Stored', 'Zeros', 'Range'].map((name) => fact(page, name)));
      assert.deepEqual(figures, ['2 × 4', '32 B', '50%', '-1.5 to 4']);
      const { name, header, data } = await downloadNpy(page);
      assert.equal(name, 'weights.npy');
      assert.match(header, /^\{'descr': '<f4', 'fortran_order': False, 'shape': \(2, 4,\), \} *\n$/);
      assert.deepEqual(data, WEIGHTS.data);
    });
  }

  inspect('ONNX finds its data file, and names it when it is missing', async (page) => {
    const external = { location: 'weights.bin' };
    const model = writeOnnx({ initializers: [{ name: 'outside', type: ONNX.float32, shape: [2, 4], external }] });
    await open(page, { 'alone.onnx': model });
    assert.match(await alerts(page), /Could not show outside.*weights\.bin/);
    await open(page, { 'weights.bin': WEIGHTS.data, 'together.onnx': model });
    assert.equal(await alerts(page), '');
    assert.equal(await fact(page, 'Range'), '-1.5 to 4');
    await demo.checkCode(page);
  });

  inspect('a damaged file gives a message and leaves the model usable', async (page) => {
    const before = await title(page);
    await open(page, { 'cut.gguf': writeFloatModel('gguf', [WEIGHTS]).subarray(0, 40) });
    assert.match(await alerts(page), /^Could not open cut\.gguf\. openModel: /);
    assert.equal(await title(page), before);
    await rows(page).nth(1).click();
    await settled(page);
    assert.notEqual(await title(page), before);
  });

  inspect('odd tensors are shown or explained', async (page) => {
    await open(page, {
      'odd.gguf': writeGguf([
        { name: 'unsupported', type: GGML.IQ2_XXS, shape: [256], data: new Uint8Array(66) },
        { name: 'broken', type: GGML.F32, shape: [3], data: Float32Array.of(Number.NaN, 1, 1) },
        { name: 'zero', type: GGML.F32, shape: [1], data: Float32Array.of(0) },
      ]),
    });
    assert.match(await alerts(page), /IQ2_XXS/);
    await rows(page).nth(1).click();
    await settled(page);
    assert.equal(await fact(page, 'Not finite'), '1');
    assert.match(await errorOf(page.getByLabel('Number type')), /^quantize: /);
    await rows(page).nth(2).click();
    await settled(page);
    assert.deepEqual([await fact(page, 'Zeros'), await fact(page, 'Signal to noise')], ['100%', 'lossless']);
  });

  inspect('a dropped file opens, and its names stay text', async (page) => {
    const name = '<b id="injected">it\'s</b>';
    const bytes = writeFloatModel('safetensors', [{ ...WEIGHTS, name }]);
    writeFileSync(demo.pathOf("it's & more"), bytes);
    await page.evaluate(
      (content) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(content)], "it's & more"));
        dispatchEvent(new DragEvent('drop', { dataTransfer }));
      },
      [...bytes],
    );
    await settled(page);
    assert.equal(await title(page), name);
    assert.equal(await page.locator('#injected').count(), 0);
    await demo.checkCode(page);
  });

  inspect('the heat map reads out values by pointer and by keyboard, and zooms', async (page) => {
    const data = Float32Array.from({ length: 256 }, (_, index) => index);
    await open(page, { 'ramp.tflite': writeFloatModel('tflite', [{ name: 'ramp', shape: [16, 2, 8], data }]) });
    const map = chosen(page).getByRole('application');
    for (const key of ['ArrowDown', 'ArrowRight', 'Shift+ArrowRight']) await map.press(key);
    assert.equal(await readout(page), '[1, 1, 3] = 27');
    const { width, height } = await map.boundingBox();
    await map.hover({ position: { x: width - 5, y: height - 5 } });
    assert.equal(await readout(page), '[15, 1, 7] = 255');
    await map.press('+');
    await map.hover({ position: { x: 30, y: 15 } });
    assert.match(await readout(page), /^\[8, 1, 0\] /);
  });

  inspect('thousands of tensors are searched, sorted and walked with few rows in the page', async (page) => {
    const tensors = Array.from({ length: 5000 }, (_, index) => ({ ...WEIGHTS, name: `layer.${4999 - index}` }));
    await open(page, { 'many.safetensors': writeFloatModel('safetensors', tensors) });
    assert.ok((await rows(page).count()) < 100);
    await choose(page, { 'Sort by': 'Name' });
    assert.deepEqual(await rows(page).nth(10).getAttribute('title'), 'layer.10');
    for (const key of ['End', 'ArrowUp']) await page.getByRole('listbox').press(key);
    await settled(page);
    assert.equal(await title(page), 'layer.4998');
    await page.getByLabel('Search').fill('LAYER 1234');
    assert.deepEqual(await rows(page).locator('b').allTextContents(), ['layer.1234']);
  });

  inspect('a large tensor is shown in slices, can be cancelled, and downloads whole', async (page) => {
    const shape = [2050, 2048];
    const data = Int8Array.from({ length: shape[0] * shape[1] }, (_, index) => (index >> 11) % 100);
    await open(page, { 'large.safetensors': writeSafetensors([{ name: 'large', dtype: 'I8', shape, data }]) });
    assert.equal(await fact(page, 'Range'), '0 to 99');

    // One task, so that the read cannot end between the two presses.
    await page.getByRole('button', { name: 'Next' }).evaluate((next) => {
      next.click();
      dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));
    });
    await settled(page);
    assert.equal(await page.locator('.activity span').textContent(), 'Cancelled.');
    assert.equal(await fact(page, 'Range'), '0 to 99');

    await page.getByRole('button', { name: 'Next' }).click();
    await settled(page);
    assert.deepEqual([await fact(page, 'Range'), await readout(page)], ['48 to 49', '[2048, 0] = 48']);
    await demo.checkCode(page);
    assert.deepEqual((await downloadNpy(page)).data, Float32Array.from(data));
  });
});
