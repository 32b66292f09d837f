import assert from 'node:assert/strict';
import { describe } from 'node:test';
import { quantize } from 'tensorbits';
import { convertModel, openModel, writeModel } from 'tensorbits/models';
import { writeFloatModel } from '../models/writers/index.mjs';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, settled, useDemo } from './support/demo.mjs';
import { alerts, choose, clickAndCancel, fact, openFiles, pick, press, title } from './support/inspect.mjs';
import { ANGLES, languageModel, wave } from './support/models.mjs';

const bytesOf = async (stream) => new Uint8Array(await new Response(stream).arrayBuffer());
const column = (page, place) => page.locator(`tbody td:${place}`).allTextContents();
const foundRows = async (page) => (await column(page, 'first-child')).map(Number);
const scores = async (page) => (await column(page, 'last-child')).map((text) => Number(text.replace('≈', '')));

async function type(page, label, text) {
  const field = page.getByLabel(label, { exact: true });
  await field.fill(text);
  await settled(page);
  return errorOf(field);
}

describe('similar rows', needsChromium, () => {
  const demo = useDemo();
  const similar = (name, body) => demo.test(name, 'similar', body);

  similar('a token leads to its neighbours, in the blocks that the file stores', async (page) => {
    const file = await bytesOf(convertModel(await openModel(languageModel()), 'gguf', { to: 'Q8_0' }));
    await openFiles(demo, page, { 'tiny.gguf': file });
    assert.deepEqual([await title(page), await fact(page, 'Searched as')], ['token_embd.weight', 'Q8_0']);
    assert.equal(await type(page, 'Token', 'cat'), '');
    assert.deepEqual(await column(page, 'nth-child(2)'), [
      '"▁cat"',
      '"▁kitten"',
      '"<b>\\n"',
      '"▁car"',
      '"▁truck"',
      '"<s>"',
    ]);
    const [rows, cosines] = [await foundRows(page), await scores(page)];
    for (const [place, row] of rows.entries())
      assert.ok(Math.abs(cosines[place] - Math.cos((ANGLES[row] * Math.PI) / 180)) < 0.01);
    assert.match(await fact(page, 'Search time'), /^[\d.e-]+ ms$/);
    assert.deepEqual((await demo.checkCode(page))[0], [1, 3, 5, 2, 4, 0]);

    await page.getByRole('button', { name: 'Search from row 4' }).press('Enter');
    await settled(page);
    assert.deepEqual(
      [await page.getByLabel('Token').inputValue(), (await foundRows(page)).slice(0, 2)],
      ['▁truck', [4, 2]],
    );
    assert.equal(await page.locator(':focus').textContent(), '4');
    assert.match(await type(page, 'Token', 'dog'), /no token “dog”/);
    assert.equal(await type(page, 'Row', '6'), 'Type a whole number from 0 to 5.');

    await pick(page, 'blk.0.ffn_up.weight');
    assert.ok(await page.getByLabel('Token').isHidden());
  });

  similar(
    "the sample's sparse weight gives what a plain loop gives, and the search survives a reload",
    async (page) => {
      await type(page, 'Row', '7');
      await choose(page, { 'Compare by': 'Distance', 'Rows to find': '5' });
      assert.equal(await fact(page, 'Searched as'), 'float16, sparse');
      const [, url] = /openModel\("(.*?)"/.exec(await page.locator('.code code').textContent());
      const { data, shape } = await (await openModel(url)).get(await title(page)).readFloat32();
      const rowOf = (row) => data.subarray(row * shape[3], (row + 1) * shape[3]);
      const distances = Array.from({ length: shape[0] }, (_, row) =>
        Math.hypot(...rowOf(row).map((x, i) => x - rowOf(7)[i])),
      );
      const nearest = [...distances.keys()].sort((a, b) => distances[a] - distances[b]).slice(0, 5);
      assert.deepEqual(await foundRows(page), nearest);
      await demo.checkCode(page);
      await page.reload();
      await fact(page, 'Search time');
      assert.deepEqual(await foundRows(page), nearest);

      await clickAndCancel(page.getByRole('button', { name: `Search from row ${nearest[1]}`, exact: true }));
      assert.match(await alerts(page), /cancelled/);
      await press(page, 'Try again');
      assert.equal((await foundRows(page))[0], nearest[1]);
    },
  );

  similar('scales that fit no matrix are applied first, and a model of vectors says so', async (page) => {
    const depthwise = quantize({ data: wave(72), shape: [1, 3, 3, 8] }, 'int8', { axis: 3 });
    await openFiles(demo, page, { 'depthwise.safetensors': await bytesOf(writeModel('safetensors', { depthwise })) });
    assert.equal((await demo.checkCode(page))[0].length, 3);
    await openFiles(demo, page, {
      'bias.gguf': writeFloatModel('gguf', [{ name: 'bias', shape: [4], data: wave(4) }]),
    });
    assert.match(await alerts(page), /no matrix/);
  });
});
