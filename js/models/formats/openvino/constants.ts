import { type BitOrder, type DType, take } from '../../../api.js';
import { quote, refuseFile } from '../../io/errors.js';
import type { Region } from '../../io/region.js';
import { checkShape } from '../../tensors/limits.js';
import {
  bytesFor,
  countOf,
  type ElementType,
  type StoredArray,
  storedArray,
  supported,
  unsupported,
} from '../../tensors/stored-array.js';
import type { ConstantData } from './network.js';

const FLOAT_DTYPES: ReadonlyMap<string, DType> = new Map([
  ['f16', 'float16'],
  ['bf16', 'bfloat16'],
  ['f32', 'float32'],
  ['f64', 'float64'],
  ['nf4', 'nf4'],
  ['f4e2m1', 'float4e2m1'],
  ['f8e4m3', 'float8e4m3fn'],
  ['f8e5m2', 'float8e5m2'],
  ['f8e8m0', 'float8e8m0'],
]);
const GROUP_BYTES = 3;

export interface Constant {
  readonly name: string;
  readonly type: ElementType;
  readonly shape: number[];
  readonly values: Region;
  readonly bitOrder: BitOrder | undefined;
  /** Whether u3 or u6 is split over groups of 3 bytes. */
  readonly isInGroups: boolean;
}

function typeOf(name: string): ElementType {
  const isInteger = /^(u[1236]|[ui](4|8|16|32|64))$/.test(name);
  const integer = isInteger ? (`${name.startsWith('u') ? 'u' : ''}int${name.slice(1)}` as DType) : undefined;
  const dtype = name === 'boolean' ? 'bool' : (integer ?? FLOAT_DTYPES.get(name));
  return dtype ? supported(dtype) : unsupported(name);
}

/** The `.bin` file, and how the release that wrote it lays out narrow types. */
export interface Bin {
  dataAt(offset: number, size: number): Region;
  readonly u2Order: BitOrder | undefined;
  readonly hasGroups: boolean;
}

/**
 * Up to release 2025.2, u2 filled a byte from its high bits. Up to 2026.4, u3 and u6 were split over groups. A file that
 * names no release is taken to be from between the two.
 */
export function layoutsOf(metadata: ReadonlyMap<string, unknown>): Omit<Bin, 'dataAt'> {
  // The first names the release that saved the file, and the second the one that converted the model.
  const version = metadata.get('OpenVINO Runtime') ?? metadata.get('Runtime_version');
  const [, year = 2026, minor = 0] = /\b(20\d\d)\.(\d+)/.exec(String(version)) ?? [];
  const isAfter = (lastYear: number, lastMinor: number): boolean =>
    (Number(year) - lastYear || Number(minor) - lastMinor) > 0;
  return { u2Order: isAfter(2025, 2) ? undefined : 'msb', hasGroups: !isAfter(2026, 4) };
}

export function constantOf(data: ConstantData, { dataAt, u2Order, hasGroups }: Bin): Constant {
  const { name } = data;
  const need = (text: string | undefined, what: string): string =>
    text?.trim() ?? refuseFile(`the Const layer ${quote(name)} has no ${what}`);
  const whole = (text: string | undefined, what: string): number => {
    const digits = need(text, what);
    if (/^\d{1,15}$/.test(digits)) return Number(digits);
    return refuseFile(`the Const layer ${quote(name)} has the ${what} ${quote(digits)}; expected digits`);
  };
  const type = typeOf(need(data.elementType, 'element_type'));
  const sizes = need(data.shape, 'shape');
  const shape = checkShape(name, sizes ? sizes.split(',').map((size) => whole(size, 'dimension')) : []);
  const [offset, size] = [whole(data.offset, 'offset'), whole(data.size, 'size')];
  const bitOrder = type.bits === 1 ? 'msb' : type.bits === 2 ? u2Order : undefined;
  const isInGroups = hasGroups && (type.bits === 3 || type.bits === 6);
  return { name, type, shape, values: dataAt(offset, size), bitOrder, isInGroups };
}

/**
 * Makes an ordinary `msb` stream of u3 or u6. Each 3 bytes hold 8 or 4 values: the low two thirds of each, and then
 * the high third of each.
 */
function joinedThirds(groups: Region, bits: number, size: number): Region {
  const count = (8 * GROUP_BYTES) / bits;
  const order = Array.from({ length: count }, (_, i) => [2 * count + i, 2 * i, 2 * i + 1]).flat();
  return {
    size,
    async read(offset, length, job) {
      const skipped = offset % GROUP_BYTES;
      const height = Math.ceil((skipped + length) / GROUP_BYTES);
      const data = await groups.read(offset - skipped, height * GROUP_BYTES, job);
      const thirds = { data, dtype: `uint${bits / 3}` as DType, bitOrder: 'msb', shape: [height, 3 * count] } as const;
      return take(thirds, order, { axis: 1 }).data.slice(skipped, skipped + length);
    },
  };
}

export function arrayOf(constant: Constant): StoredArray {
  const { type, shape, values, bitOrder } = constant;
  if (!constant.isInGroups) return { bitOrder, ...storedArray(values, type, shape) };
  const size = bytesFor(countOf(shape), type.bits as number);
  const needed = GROUP_BYTES * Math.ceil(size / GROUP_BYTES);
  if (values.size !== needed) refuseFile(`${values.size} bytes are stored; expected ${needed}, in groups of 3`);
  return { ...storedArray(joinedThirds(values, type.bits as number, size), type, shape), bitOrder: 'msb' };
}
