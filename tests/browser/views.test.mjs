import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { needsChromium, PATIENCE } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';

const numbersIn = async (locator) => (await locator.allTextContents()).map((text) => Number(text.replace('≈', '')));
const isFaded = (locator) => locator.evaluate((element) => getComputedStyle(element).opacity < 1);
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

  demo.test('a reload keeps what was typed and painted', 'bits', async (page) => {
    const edits = {
      Bits: async () => {
        await page.getByLabel('Bits per value').fill('8');
        await page.getByLabel('msb bytes').fill('[7, 77, 24]');
      },
      Sparse: async () => {
        await press(page, 'Band');
        await press(page, 'BSR 2 × 2');
      },
      Operators: () => page.getByRole('textbox', { name: 'Indices' }).fill('[[0], [1]]'),
    };
    const codeInSight = () => page.locator('code:visible').allTextContents();
    for (const [name, edit] of Object.entries(edits)) {
      await page.getByRole('link', { name }).click();
      await page.locator(`#${name.toLowerCase()}-view`).waitFor();
      const initial = await codeInSight();
      await edit();
      const edited = await codeInSight();
      assert.notDeepEqual(edited, initial);
      await page.reload();
      await settled(page);
      assert.deepEqual(await codeInSight(), edited);
    }
  });

  demo.test(
    'a link sets the fields, and its nonsense is passed over',
    'bits?values=1+2&width=4&sign=odd',
    async (page) => {
      assert.equal(await page.getByLabel('lsb bytes').inputValue(), '21');
      await page.goto(page.url().replace('1+2', '3+4'));
      await page.getByText('b = 4').waitFor();
    },
  );

  demo.test(
    'the tabs stand apart at 320 px',
    'bits',
    async (page) => {
      const gaps = await page.locator('nav').evaluate((nav) => {
        const boxes = [...nav.children].map((link) => {
          const text = new Range();
          text.selectNodeContents(link);
          return text.getBoundingClientRect();
        });
        return boxes
          .slice(1)
          .flatMap((box, index) => (box.top === boxes[index].top ? box.left - boxes[index].right : []));
      });
      assert.ok(gaps.length === 5 && Math.min(...gaps) >= 12, `${gaps}`);
    },
    { viewport: { width: 320, height: 640 } },
  );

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

  demo.test('bits: typed bytes are neither dropped nor added to, and are read again', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    const width = page.getByLabel('Bits per value');
    const bytes = page.getByLabel('lsb bytes');
    await values.fill('1, 2, 3');
    await width.fill('3');
    for (const text of ['d1', 'd1 00']) await bytes.fill(text);
    assert.equal(await values.inputValue(), '1, 2, 3');
    await bytes.fill('d1 0e');
    assert.equal(await values.inputValue(), '1, 2, 3, 7, 0');

    await width.fill('16');
    await bytes.fill('01 02 ff');
    assert.match(await errorOf(bytes), /Add 1 byte, or remove 1/);
    assert.deepEqual(await Promise.all([values, page.getByLabel('msb bytes'), bytes].map(isFaded)), [
      true,
      true,
      false,
    ]);
    await width.fill('8');
    assert.equal(await values.inputValue(), '1, 2, 255');
    await page.getByLabel('Sign').selectOption('Signed');
    assert.deepEqual([await values.inputValue(), await bytes.inputValue()], ['1, 2, -1', '01 02 ff']);
    await bytes.fill('[7, 77, 24]');
    assert.equal(await values.inputValue(), '7, 77, 24');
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

  demo.test('bits: a bad value is explained and keeps the picture', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    const picture = await page.locator('.bytes').allTextContents();
    await values.fill('1, 32');
    assert.equal(await errorOf(values), '32 does not fit uint5, which holds a whole number from 0 to 31.');
    assert.deepEqual(await page.locator('.bytes').allTextContents(), picture);
    assert.ok(await isFaded(page.locator('.bytes').first()));
    await page.getByLabel('Out of range').selectOption('clamp');
    assert.equal(await errorOf(values), '');
    assert.deepEqual((await demo.checkCode(page)).at(-1), [1, 31]);
  });

  demo.test('bits: camera frames are drawn, and their bytes unpacked', 'bits', async (page) => {
    const values = page.getByLabel('Values', { exact: true });
    const bytes = (order) => page.getByLabel(`${order} bytes`);
    const labelsOf = (order, byte) =>
      page
        .getByRole('region', { name: order })
        .locator('.byte')
        .nth(byte + 1)
        .locator('small')
        .allTextContents();
    assert.ok(await bytes('mipi').isHidden());
    await press(page, 'RAW10, Mono10Packed');
    assert.equal(await bytes('mipi').inputValue(), 'ff 00 80 55 97');
    assert.deepEqual(await labelsOf('mipi', 4), ['d1', 'd0', 'c1', 'c0', 'b1', 'b0', 'a1', 'a0']);
    assert.deepEqual(await labelsOf('gige', 1), ['·', '·', 'b1', 'b0', '·', '·', 'a1', 'a0']);
    assert.deepEqual((await demo.checkCode(page))[0], [0xff, 0x00, 0x80, 0x55, 0x97]);

    await press(page, 'RAW12, Mono12Packed');
    await bytes('gige').fill('21 43 65 00');
    assert.match(await errorOf(bytes('gige')), /Add 2 bytes, or remove 1/);
    await bytes('gige').fill('21 43 65');
    assert.equal(await values.inputValue(), `${0x213}, ${0x654}`);
    await page.getByLabel('Bits per value').fill('14');
    assert.deepEqual([await bytes('gige').isVisible(), await values.inputValue()], [false, `${0x213}, ${0x654}`]);
  });

  demo.test('bits: a pasted dump or binary gives its bytes', 'bits', async (page) => {
    await page.getByLabel('Bits per value').fill('8');
    for (const [text, numbers] of Object.entries({ '00000000: 789a bc': '120, 154, 188', '0b1010 0b11': '10, 3' })) {
      await page.getByLabel('lsb bytes').fill(text);
      assert.equal(await page.getByLabel('Values', { exact: true }).inputValue(), numbers);
    }
  });

  demo.test('operators: a refusal is beside its cause, in the words of the page', 'operators', async (page) => {
    for (const [name, edited, text, blamed, message] of [
      ['Reshape', 'Reshape to', '0, -1', 'Reshape to', 'A size cannot be 0 here.'],
      ['Reshape', 'Reshape to', '5, 5', 'Reshape to', 'The sizes [5, 5] must multiply to 24, the number of elements.'],
      ['Reshape', 'Reshape to', '-1, -1', 'Reshape to', 'Only one size can be -1.'],
      ['Reshape', 'Reshape to', '-2', 'Reshape to', 'A size cannot be negative, apart from one -1.'],
      ['Reshape', 'Input shape', '5, 1, 1', 'Reshape to', 'The 5 elements do not divide evenly into [4, -1].'],
      ['Reshape', 'Input shape', '-2, 3', 'Input shape', 'A size cannot be negative.'],
      ['Reshape', 'Input shape', '4, 6', 'Transpose:', 'Name each of the 2 axes once, counting from 0.'],
      ['Gather', 'Data', '1 2\n3 4\n5 6', 'Indices', 'The index 2 at [0, 0] must be a whole number from -2 to 1.'],
      ['Gather', 'Data', '1 2 3', 'Indices', /^Indices is \[3, 2\] and Data is \[1, 3\], but .* only along axis 1\.$/],
      ['Gather', 'Data', '1,234.50, 2,345.00', 'Data', /“1,234.50” could be one number or two/],
      ['Gather', 'Data', 'np.array([[1,2],[3,4]], dtype=int).T', 'Data', /cannot read “.T”/],
      ['Mean', 'Epsilon', '-1', 'Epsilon', 'Type a finite number of 0 or more.'],
      ['Mean', 'Data', '1e300 -1e300', 'Data', /^These numbers are so far apart/],
      ['CTC', 'Logits', '1 NaN', 'Logits', 'The logit at [0, 1] is NaN, so its frame has no best class.'],
      ['variable', 'Chunks', '1 2', 'Initial', 'This has length 3, but each chunk has length 2.'],
      ['variable', 'Initial', 'np.zeros([2,3])', 'Initial', /does not run np.zeros/],
    ]) {
      const card = page.getByRole('region', { name });
      const field = card.getByRole('textbox', { name: edited });
      const initial = await field.inputValue();
      await field.fill(text);
      const error = await errorOf(card.getByRole('textbox', { name: blamed }));
      (typeof message === 'string' ? assert.equal : assert.match)(error, message);
      await field.fill(initial);
    }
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

  demo.test('sparse: a fast drag skips no cell, and Ctrl+0 erases none', 'sparse', async (page) => {
    const cell = (row, column) => page.getByRole('button', { name: `Row ${row}, column ${column}:` });
    await press(page, 'Clear');
    await cell(0, 0).hover();
    await page.mouse.down();
    await cell(7, 7).hover();
    await page.mouse.up();
    await cell(3, 3).press('Control+0');
    const dense = (await demo.checkCode(page)).at(-1);
    assert.deepEqual(
      dense.flatMap((value, index) => (value ? index : [])),
      [0, 9, 18, 27, 36, 45, 54, 63],
    );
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
    ['Gather elements', { Data: '20240131 1.001 1.0000002', Indices: '0 1 2' }, [20240131, 1.001, 1.0000002]],
    ['A variable', { Initial: '16777216', Chunks: '1' }, [16777217]],
    ['CTC greedy decoding', { Logits: '0 1\n1.00000002 1.00000001 \n1 1.00000001\n1 0' }, [1, 3]],
    ['Mean-variance normalization', { Data: '50001 50003' }, [-1, 1]],
    ['Mean-variance normalization', { Data: '1 7', Epsilon: '16' }, [-0.6, 0.6]],
    ['Gather elements', { Data: '[[true, false], [false, true]]', Indices: '1\n1' }, [0, 1]],
    ['CTC greedy decoding', { Logits: '9 0\n9 0\n0 9\n9 0' }, [0, 3]],
    ['A variable', { Chunks: '1 1 1' }, [1, 1, 101]],
  ];
  for (const [name, edits, expected] of EXAMPLES) {
    demo.test(`operators: ${name} gives ${expected}`, 'operators', async (page) => {
      const card = page.getByRole('region', { name });
      await demo.checkCode(card);
      for (const [label, text] of Object.entries(edits)) await card.getByRole('textbox', { name: label }).fill(text);
      assert.deepEqual(await numbersIn(card.locator('.tensor').last().locator('.matrix > *')), expected);
      assert.deepEqual((await demo.checkCode(card)).at(-1), expected);
    });
  }

  demo.test('operators: a refusal leaves the last picture, faded', 'operators', async (page) => {
    const pictures = await page.locator('.gallery').allTextContents();
    await page.getByLabel('Input shape').fill('5, 1, 1');
    await page.getByLabel('Indices').fill('9');
    assert.deepEqual(await page.locator('.gallery').allTextContents(), pictures);
    assert.deepEqual(await Promise.all((await page.locator('.gallery').all()).map(isFaded)), [
      true,
      true,
      false,
      false,
      false,
    ]);
  });

  demo.test(
    'speed: a run can be cancelled, and a whole one times every workload and survives a reload',
    'speed',
    async (page) => {
      // One task, so that the run cannot end between the two presses.
      await page.evaluate(() => {
        for (const selector of ['button.primary', '.activity button']) document.querySelector(selector).click();
      });
      await settled(page);
      assert.equal(await page.locator('.activity span').textContent(), 'Cancelled.');

      await press(page, 'Run the benchmark');
      await page.locator('.activity.busy').waitFor({ state: 'detached', timeout: PATIENCE });
      const times = await page.locator('.bar > :last-child').allTextContents();
      assert.ok(times.length >= 10);
      for (const time of times) assert.match(time, /^[\d.]+ ms$/);
      const computing = page.getByRole('region', { name: 'Products and searches' });
      for (const name of ['linear', 'nearest', 'topK', 'summarize'])
        assert.ok((await computing.locator('code', { hasText: `${name}(` }).count()) > 0, name);
      assert.equal(await page.locator('.verdict', { hasText: 'in an arena: the geometric mean' }).count(), 2);
      assert.equal(await page.locator('.bar.arena').count(), times.length / 3);
      for (const ratio of await page.locator('.ratio').allTextContents()) assert.match(ratio, /× (faster|slower)$|^–$/);
      assert.deepEqual(await demo.runCode(await page.locator('.code code').textContent()), [
        'linear',
        'nearest',
        'unpack',
      ]);

      await page.reload();
      await settled(page);
      assert.deepEqual(await page.locator('.bar > :last-child').allTextContents(), times);
    },
  );
});
