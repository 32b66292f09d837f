import { fromCoo } from '../../../api.js';
import { denseForm, type ElementForm, sparseForm } from '../../tensors/listing.js';
import type { Scaling } from '../../tensors/scaling.js';
import { readRows, type StoredArray, storedArray } from '../../tensors/stored-array.js';
import { wholeStorage } from '../../tensors/whole-storage.js';
import type { Constant } from './constants.js';

export function arrayOf({ values, type, shape }: Constant): StoredArray {
  return storedArray(values, type, shape);
}

export function formOf(constant: Constant, scaling?: Scaling): ElementForm {
  if (!constant.indices) return denseForm(arrayOf(constant), scaling);
  const { shape } = constant;
  const indices = arrayOf(constant.indices);
  const values = storedArray(constant.values, constant.type, indices.shape.slice(0, 1));
  const storage = wholeStorage(shape, async (job) => {
    const [positions, entries] = await Promise.all([
      readRows(indices, undefined, job),
      readRows(values, undefined, job),
    ]);
    return fromCoo({ shape, indices: positions, values: entries });
  });
  return sparseForm(storage, scaling);
}
