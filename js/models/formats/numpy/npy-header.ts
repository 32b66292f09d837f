// An .npy starts with a mark, a version, a length, and that many bytes of a Python dictionary.
import type { DType } from '../../../api.js';
import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { checkRange, type Region } from '../../io/region.js';
import { checkShape } from '../../tensors/limits.js';

/** As Latin-1. */
export const NPY_MARK = '\x93NUMPY';

/** By NumPy's letter for a kind of number, and its bytes. */
export const NPY_DTYPES: ReadonlyMap<string, DType> = new Map([
  ['b1', 'bool'],
  ['i1', 'int8'],
  ['i2', 'int16'],
  ['i4', 'int32'],
  ['i8', 'int64'],
  ['u1', 'uint8'],
  ['u2', 'uint16'],
  ['u4', 'uint32'],
  ['u8', 'uint64'],
  ['f2', 'float16'],
  ['f4', 'float32'],
  ['f8', 'float64'],
]);

export const RECORD = 'record';

const SHORTEST_START = 12;
const USUAL_BYTES = 256;
const MAX_DICTIONARY_BYTES = 2 ** 20;

export interface NpyHeader {
  /** NumPy's code without the byte order, such as `f4`, `S3` or `O`; or `RECORD`. */
  readonly type: string;
  readonly isBigEndian: boolean;
  readonly isFortran: boolean;
  readonly shape: number[];
  readonly dataStart: number;
}

/** Nothing is evaluated. The keys may come in any order, and Python 2 writes `3L` and `u'f4'`. */
function parseDictionary(text: string, name: string): Omit<NpyHeader, 'dataStart'> {
  const entry = (key: string, value: RegExp): RegExpExecArray =>
    new RegExp(`['"]${key}['"]\\s*:\\s*(?:${value.source})`).exec(text) ??
    refuseFile(`the header of ${name} has no valid '${key}': ${quote(text.trim())}`);
  const [, order, type = RECORD] = entry('descr', /u?['"]([<>|=]?)([^'"]*)['"]|[[(]/);
  const sizes = (entry('shape', /\(([^()]*)\)/)[1] as string).split(',').map((size) => size.trim());
  if (sizes.at(-1) === '') sizes.pop();
  return {
    type,
    isBigEndian: order === '>',
    isFortran: entry('fortran_order', /(True)|False/)[1] !== undefined,
    shape: checkShape(
      name,
      sizes.map((size) => Number(/^(\d+)L?$/.exec(size)?.[1])),
    ),
  };
}

/** `npy` is the whole file or a member of it, which messages call `name`. */
export async function readNpyHeader(header: Header, npy: Region, name: string): Promise<NpyHeader> {
  const what = `the header of ${name}`;
  checkRange(npy.size, 0, SHORTEST_START, what);
  const start = await npy.read(0, Math.min(npy.size, USUAL_BYTES), header.job);
  if (String.fromCharCode(...start.subarray(0, NPY_MARK.length)) !== NPY_MARK)
    refuseFile(`${name} does not start as a NumPy array does`);
  const [major = 0, minor] = start.subarray(NPY_MARK.length);
  if (major < 1 || major > 3 || minor !== 0)
    refuseFile(`${name} has the .npy version ${major}.${minor}; expected 1.0, 2.0 or 3.0`);

  const view = new DataView(start.buffer, start.byteOffset);
  const [offset, length] = major === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  checkRange(npy.size, offset, length, what);
  checkLimit(length, MAX_DICTIONARY_BYTES, `the length of ${what}`);
  const dataStart = offset + length;
  const bytes =
    dataStart <= start.length ? start.subarray(offset, dataStart) : await npy.read(offset, length, header.job);
  return { ...parseDictionary(header.decode(bytes), name), dataStart };
}
