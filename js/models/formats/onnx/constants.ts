import { quote, refuseFile } from '../../io/errors.js';
import type { Header, Span } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import type { Place } from '../../io/place.js';
import { type Region, regionOf, subregion } from '../../io/region.js';
import { checkShape, MAX_RANK } from '../../tensors/limits.js';
import { bytesFor, countOf, type ElementType, supported, unsupported } from '../../tensors/stored-array.js';
import { externalRegion } from './external-data.js';
import { DELIMITED, delimited, type Field, readPair, readText, visitFields, WireReader } from './protobuf.js';
import { ATTRIBUTE, DATA_TYPES, EXTERNAL_LOCATION, SPARSE_TENSOR, TENSOR, TYPED_FIELDS } from './schema.js';
import { Occurrences, typedRegion } from './typed-fields.js';

/** A tensor as the file has it, before anything is known of the nodes that use it. */
export interface Constant {
  readonly name: string;
  readonly type: ElementType;
  readonly shape: number[];
  readonly values: Region;
  /** Present on a sparse one. */
  readonly indices?: Constant;
}

export interface OnnxFile {
  readonly header: Header;
  readonly place: Place;
}

async function readDims(header: Header, field: Field, dims: number[]): Promise<void> {
  const wire = new WireReader(await header.atLeast(field.start, Math.min(field.end - field.start, 512), 'dims'), 0);
  while (wire.position < field.end - field.start) checkLimit(dims.push(wire.varint()), MAX_RANK, "a tensor's rank");
}

export async function readTensor({ header, place }: OnnxFile, message: Span): Promise<Constant> {
  const dims: number[] = [];
  const external = new Map<string, string>();
  const seen = new Map<number, Occurrences>();
  let name = '';
  let typeId = 0;
  let isExternal = false;
  await visitFields(header, message, (field) => {
    const { number } = field;
    if (number === TENSOR.dims) return readDims(header, field, dims);
    if (number === TENSOR.name) return readText(header, field).then((text) => (name = text));
    if (number === TENSOR.externalData) return readPair(header, field).then((pair) => external.set(...pair));
    if (number === TENSOR.dataType) typeId = field.value;
    else if (number === TENSOR.dataLocation) isExternal = field.value === EXTERNAL_LOCATION;
    else if (number <= TENSOR.uint64Data) {
      if (!seen.has(number)) seen.set(number, new Occurrences(number));
      seen.get(number)?.add(field);
    }
    return undefined;
  });

  const shape = checkShape(name, dims.slice());
  const whole = DATA_TYPES[typeId] ?? unsupported(`ONNX type ${typeId}`);
  const type = seen.has(TENSOR.segment) ? { ...unsupported(`${whole.name} in segments`), bits: whole.bits } : whole;
  const needed = bytesFor(countOf(shape), type.bits ?? 0);
  if (isExternal) return { name, type, shape, values: externalRegion(external, needed, place) };
  const raw = seen.get(TENSOR.rawData)?.last;
  if (raw) return { name, type, shape, values: subregion(header.file, raw.start, raw.end - raw.start, 'raw_data') };
  const number = TYPED_FIELDS[whole.name] ?? TENSOR.int32Data;
  const values = typedRegion(header.file, message, seen.get(number) ?? new Occurrences(number), whole, needed);
  return { name, type, shape, values };
}

export async function readSparseTensor(file: OnnxFile, message: Span): Promise<Constant> {
  const dims: number[] = [];
  const parts: { values?: Constant; indices?: Constant } = {};
  await visitFields(file.header, message, async (field) => {
    if (field.number === SPARSE_TENSOR.dims) await readDims(file.header, field, dims);
    if (field.number === SPARSE_TENSOR.values) parts.values = await readTensor(file, delimited(field));
    if (field.number === SPARSE_TENSOR.indices) parts.indices = await readTensor(file, delimited(field));
  });
  const { values, indices } = parts;
  if (!values) refuseFile(`the sparse tensor at offset ${message.start} has no values`);
  if (!indices) refuseFile(`the sparse tensor ${quote(values.name)} has no indices`);
  return { ...values, shape: checkShape(values.name, dims, true), indices };
}

async function countVarints(header: Header, { start, end }: Span): Promise<number> {
  let count = 0;
  for (let at = start; at < end; ) {
    const bytes = (await header.atLeast(at, 1, 'a list of numbers')).subarray(0, end - at);
    count += bytes.reduce((sum, byte) => sum + Number(byte < 0x80), 0);
    at += bytes.length;
  }
  return count;
}

/** The attributes of a Constant node that hold numbers or strings without a TensorProto around them. */
const BARE_VALUES = new Map<string, readonly [field: number, type: ElementType, isList: boolean]>([
  ['value_float', [ATTRIBUTE.float, supported('float32'), false]],
  ['value_floats', [ATTRIBUTE.floats, supported('float32'), true]],
  ['value_int', [ATTRIBUTE.int, supported('int64'), false]],
  ['value_ints', [ATTRIBUTE.ints, supported('int64'), true]],
  ['value_string', [ATTRIBUTE.string, unsupported('string'), false]],
  ['value_strings', [ATTRIBUTE.strings, unsupported('string'), true]],
]);

export async function readBareValue(header: Header, key: string, attribute: Span): Promise<Constant | undefined> {
  const form = BARE_VALUES.get(key);
  if (!form) return undefined;
  const [number, type, isList] = form;
  const seen = new Occurrences(number);
  let count = 0;
  await visitFields(header, attribute, (field) => {
    if (field.number !== number) return undefined;
    seen.add(field);
    if (type.dtype === 'int64' && field.wireType === DELIMITED)
      return countVarints(header, field).then((packed) => (count += packed));
    count += type.dtype === 'float32' ? Math.floor((field.end - field.start) / 4) : 1;
    return undefined;
  });
  const size = bytesFor(isList ? count : 1, type.bits ?? 0);
  // Writers built on proto3 leave out a scalar that is zero.
  const values =
    seen.count === 0 ? regionOf(new Uint8Array(size), key) : typedRegion(header.file, attribute, seen, type, size);
  return { name: '', type, shape: isList ? [count] : [], values };
}
