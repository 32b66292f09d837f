// A dense tensor is a view of a storage: an offset, and a size and a stride for each axis.
import { type DType, slice } from '../../../api.js';
import { quote, refuseFile } from '../../io/errors.js';
import { type Region, subregion } from '../../io/region.js';
import { checkShape } from '../../tensors/limits.js';
import { countOf, type ElementType, unsupported } from '../../tensors/stored-array.js';
import { isRowMajor, spanOf, stridedRegion } from '../../tensors/strided.js';
import { keptIfSmall } from '../zip/member.js';
import { Global, Instance } from './pickle.js';
import { isCount, Storage } from './storages.js';
import { typeOfDtype } from './types.js';

export interface View {
  readonly type: ElementType;
  readonly shape: number[];
  /** Row-major and little-endian. */
  readonly values: Region;
}

const REBUILDER = /^torch\._utils\._rebuild_(tensor(_v[23])?|qtensor)$/;

export const isView = ({ maker }: Instance): boolean => REBUILDER.test(maker);

/** From a tuple or a `torch.Size`. */
export function readShape(name: string, size: unknown, isSparse = false): number[] {
  const sizes = size instanceof Instance ? size.args[0] : size;
  return Array.isArray(sizes) ? checkShape(name, sizes, isSparse).slice() : refuseFile(`${quote(name)} has no shape`);
}

function swapped(bytes: Region, width: number): Region {
  return {
    size: bytes.size,
    async read(offset, length, job) {
      const skipped = offset % width;
      const data = await bytes.read(offset - skipped, width * Math.ceil((skipped + length) / width), job);
      const { buffer } = slice({ data, dtype: `uint${8 * width}` as DType, byteOrder: 'big' }, []).data;
      return new Uint8Array(buffer, skipped, length).slice();
    },
  };
}

function typeOf({ maker, args }: Instance, storage: Storage): ElementType {
  const [dtype, flags] = maker.endsWith('_v3') ? args.slice(6) : [undefined, args[6]];
  const type = dtype instanceof Global ? typeOfDtype(dtype.path) : storage.type;
  // The imaginary part of a conjugate is stored without its change of sign.
  return flags instanceof Map && flags.get('neg') ? unsupported(`negated ${type.name}`, type.bits) : type;
}

export function readView(name: string, rebuilding: unknown, isBigEndian: boolean): View {
  if (!(rebuilding instanceof Instance && isView(rebuilding)))
    return refuseFile(`an array of ${quote(name)} is not a dense tensor`);
  const [storage, offset, size, strides] = rebuilding.args;
  const shape = readShape(name, size);
  const hasStrides = Array.isArray(strides) && strides.length === shape.length && strides.every(isCount);
  if (!(storage instanceof Storage) || !isCount(offset) || !hasStrides)
    refuseFile(`${quote(name)} lacks a storage, an offset or strides; the file is damaged`);
  const type = typeOf(rebuilding, storage);
  if (type.bits === undefined) return { type, shape, values: storage.bytes };

  const width = Math.ceil(type.bits / 8);
  const axes = shape.map((size, axis) => ({ size, stride: strides[axis] as number }));
  const [start, length] = countOf(shape) === 0 ? [0, 0] : [offset * width, spanOf(axes) * width];
  if (start + length > storage.bytes.size) refuseFile(`${quote(name)} leaves its storage; the file is damaged`);
  const span = subregion(storage.bytes, start, length, quote(name));
  const isInOrder = length === 0 || isRowMajor(axes);
  let values = isInOrder ? span : stridedRegion(storage.isDeflated ? keptIfSmall(span, true) : span, axes, width);
  if (isBigEndian && type.dtype && width > 1) values = swapped(values, width);
  // PyTorch counts the bytes of float4 pairs.
  return { type, values, shape: type.bits === 4 ? [...shape.slice(0, -1), 2 * (shape.at(-1) ?? 1)] : shape };
}
