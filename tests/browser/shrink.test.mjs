import assert from 'node:assert/strict';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe } from 'node:test';
import { openModel } from 'tensorbits/models';
import { root } from '../../scripts/lib/shell.mjs';
import { op, single, weight } from '../models/converting/onnx-graphs.mjs';
import { dict, writePyTorch } from '../models/writers/pytorch.mjs';
import { needsChromium } from './support/browsers.mjs';
import { errorOf, goTo, settled, useDemo } from './support/demo.mjs';
import { alerts, choose, clickAndCancel, download, fact, openFiles, press } from './support/inspect.mjs';
import { languageModel, TOKENS, wave } from './support/models.mjs';

const RUNTIME_FILES = ['ort.wasm.bundle.min.mjs', 'ort-wasm-simd-threaded.wasm'];

/** Each tensor's name, what it becomes, and why. */
const fates = (page) =>
  page
    .locator('.fates li')
    .evaluateAll((names) =>
      names.map((name) =>
        [name, ...name.closest('details').querySelectorAll('b, .note')].map((each) => each.textContent),
      ),
    );

/** Runs in the page. */
async function runOnnx([runtime, model, x]) {
  const ort = await import(runtime);
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(Uint8Array.from(model));
  const { y } = await session.run({ x: new ort.Tensor('float32', x, [1, x.length]) });
  return [...y.data];
}

describe('shrinking a model', needsChromium, () => {
  const demo = useDemo();
  const shrink = (name, body) => demo.test(name, 'shrink', body);

  /** Saves the model, and checks that the code on show writes the same file. */
  async function save(page) {
    const saved = await download(page, 'Save the model');
    await demo.runCode(await page.locator('.code code:visible').textContent());
    assert.deepEqual(readFileSync(demo.pathOf(saved.name)), saved.bytes);
    return saved;
  }

  shrink('an ONNX model is converted in the worker, and the result runs in onnxruntime-web', async (page) => {
    const [depth, width] = [128, 64];
    const [weights, bias, x] = [wave(depth * width), wave(width), [...wave(depth).reverse()]];
    const nodes = [op('MatMul', ['x', 'w'], 'product'), op('Add', ['product', 'b'], 'y')];
    const original = single(nodes, [1, depth], 2, [
      weight('w', [depth, width], { values: weights }),
      weight('b', [width], { values: bias }),
    ]);
    const exact = Array.from(bias, (start, column) =>
      x.reduce((sum, value, row) => sum + value * weights[row * width + column], start),
    );
    for (const name of RUNTIME_FILES)
      copyFileSync(join(root, 'node_modules/onnxruntime-web/dist', name), demo.pathOf(name));
    await openFiles(demo, page, { 'dense.onnx': original });

    for (const [type, fileName, share, tolerance] of [
      ['float16', 'dense.float16.onnx', 0.55, 0.001],
      ['int8', 'dense.int8.onnx', 0.3, 0.01],
      ['int4', 'dense.int4.per-32.onnx', 0.2, 0.15],
    ]) {
      await choose(page, { Type: `${type}, as ONNX` });
      await press(page, 'Shrink');
      const [changed, kept] = await fates(page);
      assert.match(changed.join('|'), new RegExp(`^w\\|float32 → u?${type}.*\\|As asked`));
      assert.match(kept.join('|'), /^b\|kept as float32\|(?!As asked)\w/);
      const { name, bytes } = await save(page);
      assert.equal(name, fileName);
      assert.ok(bytes.length < share * original.length, `${bytes.length} of ${original.length} bytes`);
      const answer = await page.evaluate(runOnnx, [demo.urlOf(RUNTIME_FILES[0]), [...bytes], x]);
      const error = Math.hypot(...exact.map((value, i) => answer[i] - value)) / Math.hypot(...exact);
      assert.ok(error < tolerance, `${type} is off by ${error}`);
    }
  });

  shrink('a GGUF model keeps its tokens, and the tensors that are named; all by keyboard', async (page) => {
    await openFiles(demo, page, { 'tiny.gguf': languageModel() });
    const keep = page.getByLabel('Keep tensors');
    await page.getByLabel('Type', { exact: true }).focus();
    await page.keyboard.type('Q8');
    await page.keyboard.press('Tab');
    await page.keyboard.type('embd(');
    assert.match(await errorOf(keep), /not a regular expression/);
    for (const key of ['Backspace', 'Enter']) await page.keyboard.press(key);
    await settled(page);
    assert.deepEqual(
      (await fates(page)).map(([name, type]) => [name, type]),
      [
        ['blk.0.ffn_up.weight', 'float32 → Q8_0'],
        ['token_embd.weight', 'kept as float32'],
        ['output_norm.weight', 'kept as float32'],
      ],
    );
    assert.equal(await fact(page, 'Tensors changed'), '1 of 3');
    const { name, bytes } = await save(page);
    const saved = await openModel(bytes);
    assert.equal(name, 'tiny.Q8_0.keep-embd.gguf');
    assert.deepEqual(
      saved.tensors.map(({ encoding }) => encoding),
      ['float32', 'Q8_0', 'float32'],
    );
    assert.deepEqual(saved.metadata['tokenizer.ggml.tokens'], TOKENS);
    assert.equal(await fact(page, 'After'), `${Number((bytes.length / 1000).toPrecision(3))} kB`);
  });

  demo.test('a PyTorch file that was opened in Inspect becomes safetensors', 'inspect', async (page) => {
    const data = wave(64 * 64);
    await openFiles(demo, page, {
      'net.pt': writePyTorch((file) => dict({ 'fc.weight': file.tensor(data, [64, 64]) })),
    });
    await goTo(page, 'Shrink');
    await choose(page, { Type: 'int8, as safetensors', 'One scale per': '64 values' });
    await press(page, 'Shrink');
    const { name, bytes } = await save(page);
    const restored = await (await openModel(bytes)).get('fc.weight').readFloat32();
    assert.equal(name, 'net.int8.per-64.safetensors');
    assert.ok(data.every((value, i) => Math.abs(value - restored.data[i]) <= 0.51 / 127));
  });

  shrink('it can be cancelled, its account survives a reload, and other settings drop it', async (page) => {
    await clickAndCancel(page.getByRole('button', { name: 'Shrink', exact: true }));
    assert.match(await alerts(page), /cancelled/);
    await press(page, 'Try again');
    const before = await fates(page);
    const { bytes } = await download(page, 'Save the model');
    await page.reload();
    await fact(page, 'After');
    assert.deepEqual(await fates(page), before);
    assert.deepEqual((await download(page, 'Save the model')).bytes, bytes);
    assert.equal(before.length, 188);
    await choose(page, { Type: 'float16, as safetensors' });
    assert.ok(await page.getByRole('region', { name: 'Result' }).isHidden());
  });
});
