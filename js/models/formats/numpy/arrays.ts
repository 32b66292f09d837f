import { quote, refuseFile } from '../../io/errors.js';
import type { Region } from '../../io/region.js';
import { denseForm, type Listing, orRefusal } from '../../tensors/listing.js';
import { bitsOf, countOf, type StoredArray, storedArray, supported } from '../../tensors/stored-array.js';
import { stridedRegion } from '../../tensors/strided.js';
import { NPY_DTYPES, type NpyHeader } from './npy-header.js';

export interface NpyArray extends NpyHeader {
  readonly values: Region;
}

/** With one long axis, or no elements, both orders are the same. */
export function isColumnMajor({ isFortran, shape }: NpyHeader): boolean {
  return isFortran && countOf(shape) > Math.max(...shape);
}

export const encodingOf = ({ type }: NpyHeader): string => NPY_DTYPES.get(type) ?? type;

export function arrayOf(npy: NpyArray): StoredArray {
  const { type, values, shape, isBigEndian } = npy;
  if (type.startsWith('O')) refuseFile('it holds pickled Python objects, which are never run; expected numbers');
  if (/^[SU]/.test(type)) refuseFile(`it holds text, of the NumPy type ${quote(type)}, which is not supported`);
  const dtype = NPY_DTYPES.get(type) ?? refuseFile(`its NumPy type, ${quote(type)}, is not supported`);
  const array = storedArray(values, supported(dtype), shape);
  const axes = shape.map((size, axis) => ({ size, stride: countOf(shape.slice(0, axis)) }));
  const bytes = isColumnMajor(npy) ? stridedRegion(values, axes, bitsOf(dtype) / 8) : values;
  return { ...array, bytes, byteOrder: isBigEndian && bitsOf(dtype) > 8 ? 'big' : undefined };
}

export async function listArray(name: string, npy: NpyArray): Promise<Listing> {
  const { shape, values } = npy;
  const form = await orRefusal(() => denseForm(arrayOf(npy)));
  const isRowMajor = form.form !== 'refused' && !isColumnMajor(npy);
  return { name, shape, values, encoding: encodingOf(npy), isRowMajor, ...form };
}
