import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';

const numbersIn = async (locator) => (await locator.allTextContents()).map(Number);
const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();

describe('the teaching views', needsChromium, () => {
  const demo = useDemo();

  demo.test('views have addresses and keep their state', 'bits', async (page) => {
    await page.getByLabel('Values', { exact: true }).fill('1 2');
    await page.getByRole('link', { name: 'Sparse' }).click();
    await page.getByRole('heading', { name: 'Sparse', level: 1 }).waitFor();
    assert.match(page.url(), /#sparse$/);
    await page.goBack();
    await page.getByRole('heading', { name: 'Bits', level: 1 }).waitFor();
    assert.equal(await page.getByLabel('Values', { exact: true }).inputValue(), '1 2');
  });

  demo.test(
    'the code can be copied',
    'bits',
    async (page) => {
      await press(page, 'Copy');
      await page.getByText('Copied').waitFor();
      assert.equal(await page.evaluate(() => navigator.clipboard.readText()), await page.locator('code').textContent());
    },
    { permissions: ['clipboard-read', 'clipboard-write'] },
  );

  demo.test('bits: values go to bytes in three orders, and back', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    const bytes = (order) => page.getByLabel(`${order} bytes`);
    await values.fill('[7,\u00a08]');
    await page.getByLabel('Bits per value').fill('4');
    const shown = await Promise.all(['lsb', 'msb', 'mindspore'].map((order) => bytes(order).inputValue()));
    assert.deepEqual(shown, ['87', '78', '1e']);
    assert.deepEqual(await demo.checkCode(page), [[0x87], [0x78], [0x1e], [7, 8]]);

    await page.getByLabel('Sign').selectOption('Signed');
    await bytes('msb').fill('f1 80');
    assert.equal(await values.inputValue(), '-1, 1, -8, 0');
    assert.equal(await bytes('lsb').inputValue(), '1f 08');
  });

  demo.test('bits: the labelled bits add up to each value', 'bits', async (page) => {
    for (const name of ['lsb', 'msb', 'mindspore']) {
      const sums = {};
      for (const cell of await page.getByRole('region', { name }).locator('.bit:not(.spare)').allTextContents()) {
        const [, digit, value, place] = /(\d)([a-z])(\d+)/.exec(cell);
        sums[value] = (sums[value] ?? 0) + digit * 2 ** place;
      }
      assert.deepEqual(sums, { a: 7, b: 8, c: 19, d: 0, e: 31, f: 12 }, name);
    }
    await page.getByText('c = 19').hover();
    assert.equal(await page.locator('.bit.lit').count(), 3 * 5);
  });

  demo.test("bits: a bad value shows the library's message and keeps the picture", 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    const picture = await page.locator('.bytes').allTextContents();
    await values.fill('1, 32');
    assert.match(await errorOf(values), /^pack: .*32/);
    assert.deepEqual(await page.locator('.bytes').allTextContents(), picture);
    await page.getByLabel('Out of range').selectOption('clamp');
    assert.equal(await errorOf(values), '');
    assert.deepEqual((await demo.checkCode(page)).at(-1), [1, 31]);
  });

  demo.test('sparse: painting by pointer and by keyboard changes the arrays', 'sparse', async (page) => {
    const cell = (row, column) => page.getByRole('button', { name: `Row ${row}, column ${column}:` });
    const entries = (name) => page.getByRole('list', { name }).getByRole('listitem');
    await press(page, 'Clear');
    await cell(0, 1).dragTo(cell(0, 2));
    await cell(0, 2).focus();
    for (const key of ['ArrowDown', 'ArrowDown', 'Space', 'ArrowRight', '4']) await page.keyboard.press(key);
    const expected = [
      [0, 2, 2, 4, 4, 4, 4, 4, 4],
      [1, 2, 2, 3],
      [3, 5, 1, 4],
    ];
    assert.deepEqual(await Promise.all(['segments', 'indices', 'values'].map(entries).map(numbersIn)), expected);
    assert.deepEqual((await demo.checkCode(page)).slice(0, 3), expected);
    await entries('values').last().hover();
    assert.equal(await page.locator('.paint-grid .lit').getAttribute('aria-label'), 'Row 2, column 3: 4');
  });

  demo.test('sparse: a cell leads to its own value in each format', 'sparse', async (page) => {
    async function checkLinks(format) {
      const cell = page.getByRole('button', { name: 'Row 5, column 3:' });
      await cell.hover();
      const lit = page.getByRole('list', { name: 'values' }).locator('.lit');
      assert.deepEqual(await lit.allTextContents(), [await cell.textContent()], format);
      await demo.checkCode(page);
    }
    for (const format of ['CSC', 'DCSR', 'TFLite 1 × 4', 'BSR 2 × 2']) {
      await press(page, format);
      await checkLinks(format);
    }
    await page.getByLabel('Block', { exact: true }).selectOption('2 × 4');
    await page.getByLabel('Inside a block').selectOption('Columns first');
    await page.getByLabel('Level 3').selectOption('csr');
    await checkLinks('sparse blocks, columns first');
  });

  const EXAMPLES = [
    ['Reshape and transpose', { 'Input shape': '2x3', 'Reshape to': '−1', 'Transpose:': '1 0' }, [0, 3, 1, 4, 2, 5]],
    ['Gather elements', { Indices: '[[3], [-4]]' }, [13, 20]],
    ['Mean-variance normalization', { Data: '50001 50003' }, [-1, 1]],
    ['CTC greedy decoding', { Logits: '9 0\n9 0\n0 9\n9 0' }, [0, 3]],
    ['A variable', { Chunks: '1 1 1' }, [1, 1, 101]],
  ];
  for (const [name, edits, expected] of EXAMPLES) {
    demo.test(`operators: ${name}`, 'operators', async (page) => {
      const card = page.getByRole('region', { name });
      await demo.checkCode(card);
      for (const [label, text] of Object.entries(edits)) await card.getByLabel(label).fill(text);
      assert.deepEqual(await numbersIn(card.locator('.tensor').last().locator('.matrix > *')), expected);
      assert.deepEqual((await demo.checkCode(card)).at(-1), expected);
    });
  }

  demo.test('operators: a refusal appears beside the field at fault', 'operators', async (page) => {
    const pictures = await page.locator('.gallery').allTextContents();
    await page.getByLabel('Input shape').fill('5, 1, 1');
    await page.getByLabel('Indices').fill('9');
    assert.match(await errorOf(page.getByLabel('Reshape to')), /^reshape: /);
    assert.match(await errorOf(page.getByLabel('Indices')), /^gatherElements: /);
    assert.deepEqual(await page.locator('.gallery').allTextContents(), pictures);
  });

  demo.test('speed: a run can be cancelled, and a whole one times every workload', 'speed', async (page) => {
    // One task, so that the run cannot end between the two presses.
    await page.evaluate(() => {
      for (const selector of ['button.primary', '.activity button']) document.querySelector(selector).click();
    });
    await settled(page);
    assert.equal(await page.locator('.activity span').textContent(), 'Cancelled.');

    await press(page, 'Run the benchmark');
    await settled(page);
    const times = await page.locator('.bar > :last-child').allTextContents();
    assert.ok(times.length >= 10);
    for (const time of times) assert.match(time, /^[\d.]+ ms$/);
    assert.match(await page.locator('.verdict').textContent(), /geometric mean/);
    assert.deepEqual(await demo.runCode(await page.locator('.code code').textContent()), ['median ms:']);
  });
});
