// Files that other tools made, where the folder of known answers lies beside the project.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { openModelFile } from 'tensorbits/node';
import { answers } from '../../../scripts/lib/shell.mjs';
import { reopened } from './support.mjs';

const ANSWERS = '.expected.json';

/** Adding 0 drops the sign of a zero, and gives every NaN the same bits. */
const numbersOf = async (tensor) => [tensor.shape, (await tensor.readFloat32()).data.map((value) => value + 0)];

for (const folder of ['models', 'checkpoints', 'formats'].map((name) => join(answers, name))) {
  test(`every weight of the shared ${basename(folder)} keeps its numbers in each format`, {
    skip: !existsSync(folder),
  }, async () => {
    for (const file of readdirSync(folder).filter((name) => name.endsWith(ANSWERS))) {
      const { path = file.slice(0, -ANSWERS.length), tensors } = JSON.parse(readFileSync(join(folder, file), 'utf8'));
      const names = new Set(tensors.map(({ name }) => name));
      const model = await openModelFile(join(folder, path), { allParts: true });
      for (const format of ['safetensors', 'gguf', 'npz']) {
        // GGUF has no type for the upper half of uint64.
        const isHeld = ({ stored }) => format !== 'gguf' || stored.dtype !== 'uint64';
        const weights = model.tensors.filter((tensor) => names.has(tensor.name) && isHeld(tensor));
        const expected = await Promise.all(weights.map(numbersOf));
        const copy = await reopened(format, { ...weights });
        const copies = weights.map((_, i) => copy.get(`${i}`) ?? copy.get(''));
        assert.deepEqual(await Promise.all(copies.map(numbersOf)), expected, `${path} as ${format}`);
      }
    }
  });
}
