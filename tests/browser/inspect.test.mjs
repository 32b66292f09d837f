import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { GGML, writeGguf } from '../models/writers/gguf.mjs';
import { writeFloatModel } from '../models/writers/index.mjs';
import { int32s, writeScipy } from '../models/writers/numpy.mjs';
import { writeSafetensors } from '../models/writers/safetensors.mjs';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';
import {
  alerts,
  choose,
  chosen,
  clickAndCancel,
  downloadNpy,
  fact,
  openFiles,
  pick,
  press,
  readout,
  rows,
  title,
  WEIGHTS,
} from './support/inspect.mjs';

const figuresInSight = (page) => chosen(page).locator('dd:visible, code:visible, canvas:visible').count();

describe('inspecting a tensor', needsChromium, () => {
  const demo = useDemo();
  const inspect = (name, body) => demo.test(name, 'inspect', body);
  const open = (page, files) => openFiles(demo, page, files);

  demo.test('the first screen shows the sample, with its licence', '', async (page) => {
    assert.equal(await fact(page, 'Encoding'), 'float16, sparse');
    assert.match(await fact(page, 'Zeros'), /^≈?70%$/);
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

  inspect('odd tensors are shown or explained, never with the figures of another', async (page) => {
    await open(page, {
      'odd.gguf': writeGguf([
        { name: 'unsupported', type: GGML.Q8_K, shape: [256], data: new Uint8Array(292) },
        { name: 'broken', type: GGML.F32, shape: [3], data: Float32Array.of(Number.NaN, 1, 1) },
        { name: 'zero', type: GGML.F32, shape: [1], data: Float32Array.of(0) },
        { name: 'empty', type: GGML.F32, shape: [0], data: new Float32Array() },
      ]),
    });
    await pick(page, 'broken');
    assert.equal(await fact(page, 'Not finite'), '1');
    assert.match(
      await errorOf(page.getByLabel('Number type')),
      /^As float32 this tensor holds NaN, which no scale fits/,
    );
    for (const [name, message] of Object.entries({ unsupported: /Q8_K/, empty: /no elements/ })) {
      await pick(page, 'zero');
      assert.deepEqual([await fact(page, 'Zeros'), await fact(page, 'Signal to noise')], ['100%', 'lossless']);
      await pick(page, name);
      assert.match(await alerts(page), message);
      assert.deepEqual([await title(page), await figuresInSight(page)], [name, 0]);
    }
    assert.equal((await downloadNpy(page)).name, 'empty.npy');
    await open(page, { 'none.gguf': writeGguf([]) });
    assert.deepEqual([await alerts(page), await figuresInSight(page)], ['This model stores no tensors.', 0]);
  });

  inspect('a cancelled tensor leaves no figures, and can be tried again', async (page) => {
    const name = await rows(page).nth(1).getAttribute('title');
    await clickAndCancel(rows(page).nth(1));
    assert.match(await alerts(page), /cancelled/);
    assert.deepEqual([await title(page), await figuresInSight(page)], [name, 0]);
    await press(page, 'Try again');
    assert.equal(await alerts(page), '');
    await demo.checkCode(page);
  });

  inspect('figures are exact, or marked as rounded', async (page) => {
    const ids = BigInt64Array.of(16777217n, 2n ** 53n + 1n);
    await open(page, {
      'exact.safetensors': writeSafetensors([
        { name: 'ids', dtype: 'I64', shape: [2], data: ids },
        { name: 'doubles', dtype: 'F64', shape: [2], data: Float64Array.of(1e-60, 1.0000000001) },
        { name: 'floats', dtype: 'F32', shape: [8000], data: new Float32Array(8000).fill(1.0000001, 0, 2) },
      ]),
    });
    assert.deepEqual([await fact(page, 'Zeros'), await readout(page)], ['99.975%', '[0] = 1.0000001']);
    await pick(page, 'doubles');
    assert.deepEqual([await fact(page, 'Zeros'), await fact(page, 'Range')], ['0%', '1e-60 to 1.0000000001']);
    await pick(page, 'ids');
    assert.deepEqual(
      [await fact(page, 'Range'), await readout(page)],
      ['16777217 to 9007199254740993', '[0] = 16777217'],
    );
    assert.deepEqual((await downloadNpy(page, BigInt64Array)).data, ids);
  });

  inspect('a sparse matrix downloads unrounded', async (page) => {
    for (const [descr, Type, value, zero] of [
      ['<f8', Float64Array, 0.1, 0],
      ['<i8', BigInt64Array, 16777217n, 0n],
    ]) {
      const data = { descr, shape: [1], data: Type.of(value) };
      const file = writeScipy('csr', [2, 2], { indices: int32s([1]), indptr: int32s([0, 1, 1]), data });
      await open(page, { [`${Type.name}.npz`]: file });
      assert.deepEqual((await downloadNpy(page, Type)).data, Type.of(zero, value, zero, zero));
    }
  });

  inspect('the heat map reads out values by pointer and by keyboard, and zooms', async (page) => {
    const data = Float32Array.from({ length: 256 }, (_, index) => index);
    await open(page, { 'ramp.tflite': writeFloatModel('tflite', [{ name: 'ramp', shape: [16, 2, 8], data }]) });
    const map = chosen(page).getByRole('application').first();
    for (const key of ['ArrowDown', 'ArrowRight', 'Shift+ArrowRight']) await map.press(key);
    assert.equal(await readout(page), '[1, 1, 3] = 27');
    const { width, height } = await map.boundingBox();
    await map.hover({ position: { x: width - 5, y: height - 5 } });
    assert.equal(await readout(page), '[15, 1, 7] = 255');
    await map.press('+');
    await map.hover({ position: { x: 30, y: 15 } });
    assert.match(await readout(page), /^\[8, 1, 0\] /);
  });

  demo.test(
    'a touch on the heat map shows the value in sight',
    'inspect',
    async (page) => {
      const map = chosen(page).getByRole('application').first();
      const { width, height } = page.viewportSize();
      // Only the top of the map is on the screen, and then only its bottom.
      for (const [top, y] of [
        [height - 60, height - 20],
        [-220, 5],
      ]) {
        await map.evaluate((element, wanted) => scrollBy(0, element.getBoundingClientRect().top - wanted), top);
        for (const x of [35, width - 35]) {
          await page.touchscreen.tap(x, y);
          const box = await chosen(page).locator('.readout').first().boundingBox();
          assert.ok(
            box.x >= 0 && box.x + box.width <= width && box.y >= 0 && box.y + box.height <= height,
            JSON.stringify(box),
          );
          assert.doesNotMatch(await readout(page), /^\[0, 0, 0, 0\]/);
        }
      }
    },
    { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true },
  );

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

  for (const [shape, firstCell] of [
    [[2050, 2048], '[2048, 0]'],
    [[1, 2050, 2048], '[0, 2048, 0]'],
  ]) {
    inspect(`a tensor of ${shape.join(' x ')} is shown in slices, and downloads whole`, async (page) => {
      const data = new Int8Array(2050 * 2048).map((_, index) => (index >> 11) % 100);
      await open(page, { 'large.safetensors': writeSafetensors([{ name: 'large', dtype: 'I8', shape, data }]) });
      assert.equal(await fact(page, 'Range'), '0 to 99');
      await press(page, 'Next');
      assert.deepEqual([await fact(page, 'Range'), await readout(page)], ['48 to 49', `${firstCell} = 48`]);
      assert.match(page.url(), /row=2048/);
      await demo.checkCode(page);
      assert.deepEqual((await downloadNpy(page, Int8Array)).data, data);
    });
  }

  inspect('a download is not dropped for one that is asked for while it is written', async (page) => {
    await open(page, { 'two.gguf': writeFloatModel('gguf', [WEIGHTS, { ...WEIGHTS, name: 'other' }]) });
    const names = [];
    page.on('download', (file) => names.push(file.suggestedFilename()));
    const last = page.waitForEvent('download', (file) => file.suggestedFilename() === 'other.npy');
    await page.getByRole('button', { name: 'Download .npy' }).evaluate((button) => {
      button.click();
      document.querySelector('[role=option][title=other]').click();
      button.click();
    });
    await last;
    assert.deepEqual(names, ['weights.npy', 'other.npy']);
  });

  inspect('a download that the browser has no room for says so', async (page) => {
    // Such a Blob is made without complaint, and fails when it is read.
    await page.workers()[0].evaluate(() => {
      Blob.prototype.arrayBuffer = () => Promise.reject(new DOMException('', 'NotReadableError'));
    });
    await press(page, 'Download .npy');
    assert.match(await alerts(page), /^Could not write .*\.npy: the browser ran out of room.*private window/);
  });
});
