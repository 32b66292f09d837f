import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { writeFloatModel } from '../models/writers/index.mjs';
import { needsChromium } from './support/browsers.mjs';
import { goTo, settled, useDemo } from './support/demo.mjs';
import { fact, openFiles, pick, press, rows, title, WEIGHTS } from './support/inspect.mjs';

const controlsInSight = (page) =>
  page.locator('select:visible, input:visible, textarea:visible').evaluateAll((all) => all.map(({ value }) => value));

/** In one task, so that the page saves the edit before it is told of the new address. */
const goThenEdit = (field, hash, value) =>
  field.evaluate(
    async (input, [to, text]) => {
      location.hash = to;
      input.value = text;
      input.dispatchEvent(new Event('input', { bubbles: true }));
      await new Promise((resolve) => addEventListener('hashchange', resolve));
    },
    [hash, value],
  );

describe('work is found as it was left', needsChromium, () => {
  const demo = useDemo();

  for (const second of ['Sparse', 'Operators']) {
    demo.test(
      `${second} is unchanged after Bits, another page and Back`,
      'bits',
      async (page) => {
        await goTo(page, second);
        const before = await controlsInSight(page);
        await page.getByRole('link', { name: 'Apache License 2.0' }).click();
        await page.waitForURL(/licence/);
        await page.goBack();
        await page.waitForLoadState('load');
        await settled(page);
        assert.deepEqual(await controlsInSight(page), before);
      },
      // The licence is plain text and names no icon, so the browser looks for one.
      { expected: /404.*\/favicon\.ico$/ },
    );
  }

  demo.test('a view that is out of sight survives a reload', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    await values.fill('1 2 3');
    await goTo(page, 'Sparse');
    await page.reload();
    await goTo(page, 'Bits');
    assert.equal(await values.inputValue(), '1 2 3');
  });

  demo.test('going back to a view as it was first seen loses no later work', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    for (const name of ['Sparse', 'Bits']) await goTo(page, name);
    await values.fill('4 5');
    await page.goBack();
    await page.goBack();
    await page.getByText('b = 5').waitFor();
  });

  demo.test('a view that saves as the visitor leaves keeps its work, and lets them go', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    await goThenEdit(values, '#sparse', '1 2 3');
    assert.equal(await page.locator('nav [aria-current]').textContent(), 'Sparse');
    await goTo(page, 'Bits');
    assert.equal(await values.inputValue(), '1 2 3');
  });

  demo.test('a link to another state of a view wins over a late save', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    await goThenEdit(values, '#bits?values=3+4', '1 2 3');
    assert.deepEqual([await values.inputValue(), new URL(page.url()).hash], ['3 4', '#bits?values=3+4']);
  });

  demo.test('the chosen tensor is in the address', 'inspect', async (page) => {
    const name = await rows(page).nth(3).getAttribute('title');
    await pick(page, name);
    const other = await page.context().newPage();
    await other.goto(page.url());
    await page.reload();
    for (const each of [page, other]) {
      await fact(each, 'Shape');
      assert.equal(await title(each), name);
      assert.equal(await rows(each).and(each.locator('[aria-selected=true]')).getAttribute('title'), name);
    }
  });

  demo.test(
    'after a reload a file is asked for again, and opens at the tensor that was chosen',
    'inspect',
    async (page) => {
      const files = { 'two.gguf': writeFloatModel('gguf', [WEIGHTS, { ...WEIGHTS, name: 'other' }]) };
      await openFiles(demo, page, files);
      await pick(page, 'other');
      await page.reload();
      assert.match(await page.locator('.offer:visible').textContent(), /“two.gguf”.*Open or drop it again/);
      await openFiles(demo, page, files);
      assert.deepEqual([await title(page), await page.locator('.offer:visible').count()], ['other', 0]);
      await press(page, 'Sample');
      assert.match(page.url(), /#inspect$/);
    },
  );
});
