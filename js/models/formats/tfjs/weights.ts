// One entry of a weights manifest, as tf.io.decodeWeights reads it.
import { take } from '../../../api.js';
import { isRecord } from '../../../core/options.js';
import { quote, refuseFile } from '../../io/errors.js';
import { type Job, memoryRegion, type Region } from '../../io/region.js';
import { checkShape } from '../../tensors/limits.js';
import { denseForm, type Form, type Listing, orRefusal } from '../../tensors/listing.js';
import { type ElementType, type StoredArray, storedArray, supported, unsupported } from '../../tensors/stored-array.js';

const TYPES = new Map<unknown, ElementType>([
  ...(['float32', 'int32', 'bool', 'float16', 'uint8', 'uint16'] as const).map(
    (name) => [name, supported(name)] as const,
  ),
  ['complex64', unsupported('complex64', 64)],
  ['string', unsupported('string')],
]);

export interface Weight {
  readonly name: string;
  readonly shape: number[];
  /** As stored. */
  readonly type: ElementType;
  /** What it is decoded to. */
  readonly dtype: unknown;
  readonly quantization: Record<string, unknown> | undefined;
}

export function readWeight(json: unknown): Weight {
  const { name, shape, dtype, quantization } = Object(json) as Record<string, unknown>;
  if (typeof name !== 'string' || !Array.isArray(shape) || (quantization !== undefined && !isRecord(quantization)))
    refuseFile('a weight of the manifest lacks a name or a shape, or has a quantization that is not an object');
  const stored = quantization ? quantization.dtype : dtype;
  // Without its size, the weights that follow cannot be found either.
  const type = TYPES.get(stored);
  if (!type)
    refuseFile(`${quote(name)} has ${typeof stored === 'string' ? `the unknown dtype ${quote(stored)}` : 'no dtype'}`);
  return { name, shape: checkShape(name, shape), type, dtype, quantization };
}

function scalarOf(value: number): StoredArray {
  return { bytes: memoryRegion(new Uint8Array(Float64Array.of(value).buffer)), dtype: 'float64', shape: [] };
}

/** Quantized integers are rounded, which no scale says. So each code is looked up. */
function roundedIntegers({ bytes, dtype, shape }: StoredArray, scale: number, min: number): StoredArray {
  const width = dtype === 'uint8' ? 1 : 2;
  async function read(offset: number, length: number, job?: Job): Promise<Uint8Array> {
    const table = Int32Array.from({ length: 256 ** width }, (_, code) => Math.round(code * scale + min));
    const [first, end] = [Math.floor(offset / 4), Math.ceil((offset + length) / 4)];
    const data = await bytes.read(first * width, (end - first) * width, job);
    return new Uint8Array(take(table, { data, dtype }).data.buffer, offset % 4, length).slice();
  }
  return { bytes: { size: (4 * bytes.size) / width, read }, dtype: 'int32', shape };
}

function formOf({ type, shape, dtype, quantization }: Weight, values: Region): Form {
  const array = storedArray(values, type, shape);
  if (!quantization || (type.dtype === 'float16' && dtype === 'float32')) return denseForm(array);
  const { scale, min } = quantization;
  if (!type.name.startsWith('uint') || (dtype !== 'float32' && dtype !== 'int32'))
    refuseFile(`its quantization to ${type.name} is not one that TensorFlow.js has for its dtype`);
  if (!Number.isFinite(scale) || !Number.isFinite(min)) refuseFile('its quantization lacks a scale or a min');
  if (dtype === 'int32') return denseForm(roundedIntegers(array, scale as number, min as number));
  return denseForm(array, { scale: scalarOf(scale as number), offset: scalarOf(min as number) });
}

export async function listWeight(weight: Weight, values: Region): Promise<Listing> {
  const { name, shape, type, dtype, quantization } = weight;
  const encoding = quantization && dtype === 'int32' ? `int32, rounded from ${type.name}` : type.name;
  const form = await orRefusal(() => formOf(weight, values));
  return {
    name,
    shape,
    values,
    encoding,
    stored: { dtype: type.name, shape },
    isRowMajor: Boolean(type.bits),
    ...form,
  };
}
