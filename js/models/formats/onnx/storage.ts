import { fromCoo } from '../../../api.js';
import { checkExpansion } from '../../io/limits.js';
import { denseStorage, type Layout } from '../../tensors/listing.js';
import { countOf, readRows, type StoredArray, storedArray } from '../../tensors/stored-array.js';
import { wholeStorage } from '../../tensors/whole-storage.js';
import type { Constant } from './constants.js';

export function arrayOf({ values, type, shape }: Constant): StoredArray {
  return storedArray(values, type, shape);
}

export function storageOf(constant: Constant): Layout['storage'] {
  if (!constant.indices) return denseStorage(arrayOf(constant));
  const { shape } = constant;
  const indices = arrayOf(constant.indices);
  const values = storedArray(constant.values, constant.type, indices.shape.slice(0, 1));
  return wholeStorage(shape, async (job) => {
    const [positions, entries] = await Promise.all([
      readRows(indices, undefined, job),
      readRows(values, undefined, job),
    ]);
    // The result has a segment for each row of the last axis.
    checkExpansion(countOf(shape.slice(0, -1)), indices.bytes.size + values.bytes.size);
    return fromCoo({ shape, indices: positions, values: entries });
  });
}
