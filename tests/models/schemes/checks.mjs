import assert from 'node:assert/strict';
import { openModel } from 'tensorbits/models';
import { assertRefused, floatsOf, numbersOf } from '../helpers.mjs';
import { bytesOf } from '../writers/bytes.mjs';
import { writeSafetensors } from '../writers/safetensors.mjs';

export const configWith = (settings) => ({ 'config.json': { quantization_config: settings } });

/** Opens the first of `tensors`, beside JSON files that are given as objects or as text. */
export async function openWeight({ tensors, metadata }, jsonFiles = {}) {
  const files = { 'model.safetensors': writeSafetensors(tensors, metadata) };
  for (const [name, json] of Object.entries(jsonFiles))
    files[name] = bytesOf(typeof json === 'string' ? json : JSON.stringify(json));
  return (await openModel({ files })).get(tensors[0].name);
}

/** Checks the whole weight, slices and picks of its rows, what `read` gives, and the file's view. */
export async function assertDecodes(weight, jsonFiles) {
  const { shape, values, isRounded, tensors } = weight;
  const tensor = await openWeight(weight, jsonFiles);
  assert.deepEqual(tensor.shape, shape, tensor.encoding);
  const whole = await floatsOf(tensor);
  // A second scale costs one more rounding.
  const isRight = (x, i) => (isRounded ? Math.abs(x - values[i]) <= 2e-7 * Math.abs(x) : x === Math.fround(values[i]));
  assert.equal(whole.length, values.length);
  assert.equal(
    whole.findIndex((x, i) => !isRight(x, i)),
    -1,
  );

  const [height] = shape;
  const rowsOf = (begin, end) => whole.slice((begin * whole.length) / height, (end * whole.length) / height);
  async function assertPart(options, count, expected) {
    assert.deepEqual(await floatsOf(tensor, options), expected, JSON.stringify(options));
    for (const method of ['read', 'readStored']) {
      const codes = await tensor[method](options);
      assert.deepEqual(codes.shape, [count, ...shape.slice(1)]);
      assert.deepEqual(numbersOf(codes), expected, `${method} with ${JSON.stringify(options)}`);
    }
  }
  for (const [begin, end] of [
    [0, height],
    [1, 1],
    [1, 7],
    [7, 33],
    [33, height],
    [height - 1, height],
  ]) {
    if (begin <= end && end <= height) await assertPart({ rows: [begin, end] }, end - begin, rowsOf(begin, end));
  }
  const indices = [height - 1, 0, 1, height - 1];
  await assertPart(
    { indices },
    4,
    indices.flatMap((row) => rowsOf(row, row + 1)),
  );
  assert.deepEqual(tensor.stored.shape, tensors[0].shape);
  assert.deepEqual(await tensor.readBytes(), bytesOf(tensors[0].data));
  return tensor;
}

export async function assertNotDecoded(weight, jsonFiles, message) {
  const tensor = await openWeight(weight, jsonFiles);
  await assertRefused(tensor.readFloat32(), message);
  assert.deepEqual(await tensor.readBytes(), bytesOf(weight.tensors[0].data));
  return tensor;
}

/** The same weight with tensors added, or put in place of those of the same name. */
export function changed(weight, ...entries) {
  const byName = new Map([...weight.tensors, ...entries].map((each) => [each.name, each]));
  return { ...weight, tensors: [...byName.values()] };
}

export const without = (weight, name) => ({ ...weight, tensors: weight.tensors.filter((each) => each.name !== name) });
