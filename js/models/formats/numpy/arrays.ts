import type { Tensor } from '../../../api.js';
import { quote, refuseFile } from '../../io/errors.js';
import type { Job, Region } from '../../io/region.js';
import { type DenseStorage, denseForm, type Listing, orRefusal } from '../../tensors/listing.js';
import { allRows, type Rows } from '../../tensors/rows.js';
import { bitsOf, countOf, readRows, type StoredArray, storedArray, supported } from '../../tensors/stored-array.js';
import { fortranReader } from './fortran.js';
import { NPY_DTYPES, type NpyHeader } from './npy-header.js';

export interface NpyArray extends NpyHeader {
  readonly values: Region;
}

/** With one long axis, or no elements, both orders are the same. */
export function isColumnMajor({ isFortran, shape }: NpyHeader): boolean {
  return isFortran && countOf(shape) > Math.max(...shape);
}

export const encodingOf = ({ type }: NpyHeader): string => NPY_DTYPES.get(type) ?? type;

function storedArrayOf({ type, values, shape, isBigEndian }: NpyArray): StoredArray {
  if (type.startsWith('O')) refuseFile('it holds pickled Python objects, which are never run; expected numbers');
  const dtype = NPY_DTYPES.get(type) ?? refuseFile(`its NumPy type, ${quote(type)}, is not supported`);
  const array = storedArray(values, supported(dtype), shape);
  return isBigEndian && bitsOf(dtype) > 8 ? { ...array, byteOrder: 'big' } : array;
}

function storageOf(npy: NpyArray): DenseStorage {
  const array = storedArrayOf(npy);
  return isColumnMajor(npy) ? fortranReader(array) : array;
}

export function readArray(npy: NpyArray, rows: Rows = allRows(npy.shape), job?: Job): Promise<Tensor> {
  const storage = storageOf(npy);
  return 'read' in storage ? storage.read(rows, job) : readRows(storage, rows, job);
}

export async function listArray(name: string, npy: NpyArray): Promise<Listing> {
  const { shape, values } = npy;
  const form = await orRefusal(() => denseForm(storageOf(npy)));
  const isRowMajor = form.form !== 'refused' && !isColumnMajor(npy);
  return { name, shape, values, encoding: encodingOf(npy), isRowMajor, ...form };
}
