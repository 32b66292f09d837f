import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { openModel } from 'tensorbits/models';
import { writeFloatModel } from '../models/writers/index.mjs';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';
import { alerts, choose, download, fact, figure, openFiles, press, rows, WEIGHTS } from './support/inspect.mjs';

const WAVE = { name: 'wave', shape: [4, 256], data: Float32Array.from({ length: 1024 }, (_, i) => Math.sin(i * i)) };

const rmsBetween = (a, b) => Math.sqrt(a.reduce((sum, x, i) => sum + (x - b[i]) ** 2, 0) / a.length);
const assertNear = (shown, exact) => assert.ok(Math.abs(shown - exact) <= exact / 100, `${shown} is not ${exact}`);

describe('trying a compression', needsChromium, () => {
  const demo = useDemo();
  const inspect = (name, body) => demo.test(name, 'inspect', body);
  const open = (page, tensor) => openFiles(demo, page, { 'one.gguf': writeFloatModel('gguf', [tensor]) });

  inspect('the code for the sample runs as it is, and gives the figures on screen', async (page) => {
    const elements = 96 * 384;
    assert.equal((await demo.checkCode(page))[0], elements / 2 + (elements / 32) * 4);
    for (const settings of [
      { 'Number type': 'uint', Bits: 3, 'One scale per': 'Row' },
      { 'Number type': 'Q4_K', Prune: 20 },
      { 'Number type': 'nf4', Storage: 'Sparse', Prune: 50, 'Sparse block': '2 × 2' },
      { 'Number type': 'bfloat16', Storage: 'Dense' },
      { 'Number type': 'float16', Storage: 'Sparse', Prune: 0 },
    ]) {
      await choose(page, settings);
      assert.equal(await alerts(page), '');
      const [bytes, error] = await demo.checkCode(page);
      assert.equal(await fact(page, 'Size'), `${Number((bytes / 1000).toPrecision(3))} kB`);
      assertNear(await figure(page, 'RMS error'), error);
    }
    assert.equal(await fact(page, 'Signal to noise'), 'lossless');
  });

  inspect('pruning takes the share asked for, smallest first, though blocks tie', async (page) => {
    await open(page, WEIGHTS);
    await choose(page, { 'Number type': 'float32', Prune: 50, Storage: 'Sparse' });
    assert.equal(await fact(page, 'Largest error'), '1.5');

    await open(page, { name: 'ones', shape: [26, 12], data: new Float32Array(26 * 12).fill(1) });
    await choose(page, { 'Sparse block': '1 × 4' });
    for (const [percent, count, share] of [
      [5, 3, '≈3.85%'],
      [50, 39, '50%'],
      [1, 0, '0%'],
    ]) {
      await choose(page, { Prune: percent });
      assert.equal(await fact(page, 'Pruned'), `${count} of 78 non-zero blocks, ${share}`);
      assertNear((await demo.checkCode(page))[1], Math.sqrt(count / 78));
    }
  });

  inspect('a refusal is beside the control that caused it, and leaves no figures', async (page) => {
    await open(page, WEIGHTS);
    for (const [settings, label, message] of [
      [{ Bits: 1 }, 'Bits', /^int1 cannot be symmetric. Raise Bits, or set Number type/],
      [{ Bits: 4, Storage: 'Sparse', 'Sparse block': '4 × 4' }, 'Sparse block', /height 4 does not divide 2 rows/],
      [{ 'Sparse block': '1 × 16' }, 'Sparse block', /width 16 does not divide 4 columns/],
      [{ 'Number type': 'Q8_0' }, 'Number type', /blocks of 32 values/],
    ]) {
      await choose(page, settings);
      assert.match(await errorOf(page.getByLabel(label, { exact: true })), message);
      assert.equal(await page.locator('[aria-invalid]').count(), 1);
      assert.equal(await page.locator('.outcome').locator('dd:visible, code:visible, canvas:visible').count(), 0);
    }
    await choose(page, { 'Number type': 'float32' });
    assert.deepEqual([await alerts(page), await fact(page, 'Size')], ['', '32 B']);
  });

  inspect('a cancelled compression leaves no figures, and can be tried again', async (page) => {
    await page.getByLabel('Bits', { exact: true }).evaluate((slider) => {
      slider.value = 8;
      slider.dispatchEvent(new Event('input', { bubbles: true }));
      dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }));
    });
    await settled(page);
    assert.match(await alerts(page), /cancelled/);
    assert.equal(await page.locator('.outcome dd:visible').count(), 0);
    await press(page, 'Try again');
    assert.equal(await fact(page, 'Bits per weight'), '9');
  });

  inspect('the chart has every type, and choosing one gives its figures', async (page) => {
    await open(page, WAVE);
    const types = page.getByRole('group', { name: 'Types by size' });
    assert.equal(await page.locator('.dot').count(), 7 + 7 + 6 + 9);
    for (const [type, bits] of [
      ['Q4_K', 4.5],
      ['Q8_0', 8.5],
      ['int3', 4],
      ['bfloat16', 16],
    ]) {
      const choice = types.locator(`[data-type=${type}]`);
      await choice.click();
      await settled(page);
      assert.equal(await figure(page, 'Bits per weight'), bits);
      assert.deepEqual(await choice.locator('small').allTextContents(), [
        `${bits} bits`,
        await fact(page, 'RMS error'),
      ]);
      assert.equal(await choice.getAttribute('aria-pressed'), 'true');
    }
    const [coarse, fine] = await Promise.all(
      ['int3', 'Q8_0'].map((type) => page.locator(`.dot[data-type=${type}]`).boundingBox()),
    );
    assert.ok(coarse.x < fine.x && coarse.y < fine.y);

    const colourOf = (locator, part) =>
      locator.evaluate((each, pseudo) => getComputedStyle(each, pseudo).backgroundColor, part);
    const key = page.getByRole('list', { name: 'Key' });
    for (const [type, name] of Object.entries({ int3: 'symmetric', uint3: 'zero point', nf4: 'nf4', Q4_K: 'GGML' }))
      assert.equal(
        await colourOf(key.getByText(name), '::before'),
        await colourOf(page.locator(`.dot[data-type=${type}]`)),
      );
  });

  inspect('the chart says what fits the tensor, and not what fits its sample', async (page) => {
    const waveOf = (shape) => ({
      ...WAVE,
      shape,
      data: new Float32Array(shape[0] * shape[1]).map((_, i) => Math.sin(i)),
    });
    const choice = page.locator('button[data-type=Q4_K]');
    await open(page, waveOf([256, 1027]));
    assert.deepEqual((await choice.locator('small').allTextContents())[0], '4.5 bits');

    const indivisible = waveOf([1000, 300]);
    await openFiles(demo, page, { 'two.gguf': writeFloatModel('gguf', [indivisible]) });
    assert.equal(await choice.count(), 0);

    indivisible.data[999 * 300] = Number.NaN;
    await openFiles(demo, page, { 'three.gguf': writeFloatModel('gguf', [indivisible]) });
    assert.match(await alerts(page), /Could not compare the types: .*not finite/);
  });

  inspect('the saved file holds the compressed tensor', async (page) => {
    await open(page, WAVE);
    for (const [settings, fileName] of [
      [{}, 'wave.int4.per-32.safetensors'],
      [{ Storage: 'Sparse', Prune: 50 }, 'wave.int4.per-32.pruned-50.sparse.safetensors'],
      [{ 'Number type': 'uint', 'One scale per': 'Tensor' }, 'wave.uint4.per-tensor.pruned-50.sparse.safetensors'],
      [{ 'Number type': 'Q5_K' }, 'wave.Q5_K.pruned-50.gguf'],
    ]) {
      await choose(page, settings);
      const { name, bytes } = await download(page, 'Save compressed');
      const { tensors } = await openModel(bytes);
      const { shape, data } = await tensors[0].readFloat32();
      assert.deepEqual(
        tensors.map((each) => [each.name, each.encoding.includes('sparse')]),
        [['wave', name.includes('sparse')]],
      );
      assert.deepEqual([name, shape], [fileName, WAVE.shape]);
      assert.ok(bytes.length < WAVE.data.byteLength);
      assertNear(await figure(page, 'RMS error'), rmsBetween(data, WAVE.data));
    }
  });

  inspect('a pruned and quantized file opens as one sparse tensor of the size that was shown', async (page) => {
    await open(page, WAVE);
    await choose(page, { Storage: 'Sparse', Prune: 50, 'Sparse block': '1 × 4' });
    const size = await fact(page, 'Size');
    const { name, bytes } = await download(page, 'Save compressed');
    await openFiles(demo, page, { [name]: bytes });
    assert.deepEqual(
      [await rows(page).count(), await fact(page, 'Shape'), await fact(page, 'Stored')],
      [1, '4 × 256', size],
    );
    assert.match(await fact(page, 'Encoding'), /int4.*sparse/);
  });

  inspect('a reload keeps the settings', async (page) => {
    await choose(page, { 'Number type': 'uint', Bits: 7 });
    const error = await fact(page, 'RMS error');
    await page.reload();
    assert.equal(await fact(page, 'RMS error'), error);
    assert.equal(await page.locator('.slider-value').first().textContent(), '7');
  });

  inspect('a reload keeps the settings that another setting forced', async (page) => {
    for (const steps of [
      [{ Storage: 'Sparse' }, { 'Number type': 'Q4_0' }, { 'Number type': 'int' }],
      [{ 'One scale per': 'Row' }, { Storage: 'Sparse' }, { Storage: 'Dense' }],
    ]) {
      for (const settings of steps) await choose(page, settings);
      assert.equal(await fact(page, 'Bits per weight'), '5');
      await page.reload();
      assert.equal(await fact(page, 'Bits per weight'), '5');
    }
  });
});
