import { quote, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import type { Place } from '../io/place.js';
import { type Region, subregion } from '../io/region.js';
import { checkShape } from '../tensors/limits.js';
import type { Listing } from '../tensors/listing.js';
import { countOf, type ElementType, supported, unsupported } from '../tensors/stored-array.js';

export const SAFETENSORS_TYPES = new Map<string, ElementType>([
  ['BOOL', supported('bool')],
  ['U8', supported('uint8')],
  ['I8', supported('int8')],
  ['U16', supported('uint16')],
  ['I16', supported('int16')],
  ['U32', supported('uint32')],
  ['I32', supported('int32')],
  ['U64', supported('uint64')],
  ['I64', supported('int64')],
  ['F4', supported('float4e2m1')],
  ['F6_E2M3', unsupported('float6e2m3', 6)],
  ['F6_E3M2', unsupported('float6e3m2', 6)],
  ['F8_E4M3', supported('float8e4m3fn')],
  ['F8_E5M2', supported('float8e5m2')],
  ['F8_E8M0', supported('float8e8m0')],
  ['F8_E4M3FNUZ', supported('float8e4m3fnuz')],
  ['F8_E5M2FNUZ', supported('float8e5m2fnuz')],
  ['F16', supported('float16')],
  ['BF16', supported('bfloat16')],
  ['F32', supported('float32')],
  ['F64', supported('float64')],
  ['C64', unsupported('complex64', 64)],
]);

export interface Entry {
  readonly name: string;
  readonly type: ElementType;
  readonly shape: number[];
  readonly start: number;
  readonly values: Region;
  /** Where the file's own description covers it: the tensor that it is the values of, or that it is another of its arrays. */
  readonly described?: Listing | 'part' | undefined;
}

/** What a quantization scheme may consult. */
export interface Checkpoint {
  /** Of every shard that holds a tensor of the layers being listed. */
  readonly entries: ReadonlyMap<string, Entry>;
  /** Where more of them may be, as when a shard is missing. */
  readonly unseen: string | undefined;
  readonly metadata: Record<string, unknown>;
  /** A file such as `config.json`, which is fetched when it is first asked for. */
  readonly json: Place['json'];
  readonly job: Job;
}

/** Checks one value of the JSON header. Its offsets count from `dataStart`. */
export function readEntry(name: string, json: unknown, file: Region, dataStart: number): Entry {
  const { dtype, shape: sizes, data_offsets: offsets } = Object(json) as Record<string, unknown>;
  if (typeof dtype !== 'string' || !Array.isArray(sizes) || !Array.isArray(offsets))
    refuseFile(`the entry of ${quote(name)} lacks a dtype, a shape or data_offsets`);
  const [start, end] = offsets as [number, number];
  if (offsets.length !== 2 || !offsets.every(Number.isInteger) || start < 0 || end < start)
    refuseFile(`the data_offsets of ${quote(name)} are not two whole numbers in ascending order`);
  const values = subregion(file, dataStart + start, end - start, `the data of ${quote(name)}`);
  const shape = checkShape(name, sizes);
  const type = SAFETENSORS_TYPES.get(dtype) ?? unsupported(quote(dtype));
  if (type.bits !== undefined && countOf(shape) * type.bits !== 8 * values.size)
    refuseFile(`${quote(name)} has ${values.size} bytes, which do not fit ${dtype} of shape [${shape.join(', ')}]`);
  return { name, type, shape, start, values };
}
