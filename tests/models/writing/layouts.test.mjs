// Saves the packed tensors that are no ordinary bit stream.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toArray } from 'tensorbits';
import { openModel } from 'tensorbits/models';
import { CAMERA_TYPES, cameraFrame } from '../../js/support/cameras.mjs';
import { assertRefused } from '../helpers.mjs';
import { written } from './support.mjs';

const reopened = async (saved) => (await openModel(await written('safetensors', { saved }))).tensors[0];

test("a camera's frame is saved as its pixels", async () => {
  for (const type of CAMERA_TYPES) {
    const saved = await reopened(cameraFrame([1, 1023, 513, 342, 0, 7], type, [2, 3], 4));
    assert.deepEqual(toArray(await saved.read()), [
      [1, 1023, 513],
      [342, 0, 7],
    ]);
  }
});

test("a description that claims a camera's order is refused", async () => {
  const bytes = await written('safetensors', { saved: { data: [1, 2, 3, 4], dtype: 'uint10' } });
  const claimed = Buffer.from(Buffer.from(bytes).toString('latin1').replace('\\"lsb\\"', '\\"mipi\\"'), 'latin1');
  claimed.writeUInt32LE(claimed.readUInt32LE() + 1);
  await assertRefused(
    openModel(claimed).then((model) => model.tensors[0].read()),
    /mipi/,
  );
});

test('a field of 0 bits opens as its constant', async () => {
  const saved = await reopened({ data: new Uint8Array(0), dtype: 'uint0', shape: [2, 3], scale: 1, offset: 273.5 });
  assert.deepEqual((await saved.readFloat32()).data, new Float32Array(6).fill(273.5));
  assert.deepEqual(toArray(await saved.read({ rows: [1, 2] })), [[273.5, 273.5, 273.5]]);
  assert.deepEqual((await saved.readFloat32({ indices: [1, 0, 1] })).data, new Float32Array(9).fill(273.5));
  for await (const piece of saved.pieces()) assert.deepEqual(piece, new Float32Array(6).fill(273.5));
});
