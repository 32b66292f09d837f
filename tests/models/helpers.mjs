import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { TensorError, toArray } from 'tensorbits';
import { openModel } from 'tensorbits/models';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const SAMPLE = join(ROOT, 'node_modules/@mediapipe/face_detection/face_detection_full_range_sparse.tflite');

export const sequence = (length, at = (i) => i) => Array.from({ length }, (_, i) => at(i));

export async function openTensor(source, name = 'w', options = undefined) {
  const tensor = (await openModel(source, options)).tensors.find((each) => each.name === name);
  assert.ok(tensor, `${name} is not listed`);
  return tensor;
}

/** As a plain array, with -0 as 0. */
export async function floatsOf(tensor, options) {
  return Array.from((await tensor.readFloat32(options)).data, (value) => value + 0);
}

/** The same for a tensor in memory, of any form. */
export const numbersOf = (tensor) => [toArray(tensor)].flat(Infinity).map((value) => Math.fround(Number(value)) + 0);

/** Checks the whole tensor, and every slice of its rows. */
export async function assertValues(tensor, values) {
  const expected = values.map((value) => Math.fround(value) + 0);
  assert.deepEqual(await floatsOf(tensor), expected);
  const [height = -1, ...rest] = tensor.shape;
  const width = expected.length / height;
  for (let begin = 0; begin <= height; begin++) {
    for (let end = begin; end <= height; end++) {
      const rows = [begin, end];
      assert.deepEqual(await floatsOf(tensor, { rows }), expected.slice(begin * width, end * width), `rows ${rows}`);
      assert.deepEqual((await tensor.read({ rows })).shape, [end - begin, ...rest]);
    }
  }
}

export function assertRefused(promise, message, code = 'FORMAT') {
  return assert.rejects(promise, (error) => {
    assert.ok(error instanceof TensorError, error);
    assert.match(error.message, /^(openModel|openModelFile|readFloat32|read|readSparse|readStored|readBytes): /);
    assert.match(error.message, message);
    assert.equal(error.code, code);
    return true;
  });
}

/** A source that counts what is asked of it. */
export function countingSource(bytes) {
  return {
    size: bytes.length,
    reads: 0,
    bytesRead: 0,
    async read(offset, length) {
      this.reads++;
      this.bytesRead += length;
      return bytes.subarray(offset, offset + length);
    },
  };
}

/** Makes files from bytes, and symbolic links from strings. */
export function populate(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (typeof content === 'string') symlinkSync(content, path);
    else writeFileSync(path, content);
  }
  return folder;
}

export function temporaryFolder(context) {
  const folder = mkdtempSync(join(tmpdir(), 'tensorbits-'));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}
