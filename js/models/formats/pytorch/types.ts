// PyTorch's names for element types.
import type { DType } from '../../../api.js';
import { type ElementType, supported, unsupported } from '../../tensors/stored-array.js';

/** The dtype in the name of a storage's class, as in `torch.FloatStorage`. */
const STORAGE_DTYPES = new Map(
  Object.entries({
    Double: 'float64',
    Float: 'float32',
    Half: 'float16',
    Long: 'int64',
    Int: 'int32',
    Short: 'int16',
    Char: 'int8',
    Byte: 'uint8',
    Untyped: 'uint8',
    ComplexFloat: 'complex64',
    ComplexDouble: 'complex128',
  }),
);

/** A quantized dtype such as `qint8` has the codes of the plain one. */
const KNOWN = /^q?(bool|u?int(?:8|16|32|64)|b?float16|float32|float64|float8e4m3fn(?:uz)?|float8e5m2(?:fnuz)?)$/;
const RENAMED = new Map<string, DType>([
  ['float8_e8m0fnu', 'float8e8m0'],
  ['float4_e2m1fn_x2', 'float4e2m1'],
]);

const lastName = (path: string): string => path.slice(path.lastIndexOf('.') + 1);

/** By a name such as `torch.float8_e5m2`. */
export function typeOfDtype(path: string): ElementType {
  const name = lastName(path);
  const dtype = RENAMED.get(name) ?? (KNOWN.exec(name.replace('_', ''))?.[1] as DType | undefined);
  const bits = /^(?:complex|bits)(8|16|32|64|128)$/.exec(name)?.[1];
  return dtype ? supported(dtype) : unsupported(name.slice(0, 40), bits ? Number(bits) : undefined);
}

export function typeOfStorage(path: string): ElementType {
  const name = lastName(path).replace(/Storage$/, '');
  return typeOfDtype(STORAGE_DTYPES.get(name) ?? name.toLowerCase());
}
