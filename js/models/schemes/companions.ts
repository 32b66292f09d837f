// Checking and reading the tensors that a weight is made of.

import { cast, type DType, type Tensor } from '../../api.js';
import { isRecord } from '../../core/options.js';
import { blamingFile, quote, refuseFile } from '../io/errors.js';
import type { Job } from '../io/job.js';
import { MAX_RANK } from '../tensors/limits.js';
import { countOf, readRows, type StoredArray, storedArray, supported } from '../tensors/stored-array.js';
import type { Entry } from './entries.js';

const MAX_JSON_BYTES = 2 ** 16;

export const isWideFloat = ({ type }: Entry): boolean => /^b?float(16|32|64)$/.test(type.name);

export const widthOf = ({ shape }: Pick<Entry, 'shape'>): number => shape.at(-1) ?? 1;

export const withWidth = (shape: readonly number[], width: number): number[] => [...shape.slice(0, -1), width];

export const arrayOf = ({ values, type, shape }: Entry): StoredArray => storedArray(values, type, shape);

/** The same bytes as other elements. */
export function viewOf({ values }: Entry, dtype: DType, shape: readonly number[]): StoredArray {
  return storedArray(values, supported(dtype), shape);
}

export function refuseEntry({ name, type, shape }: Entry, expected: string): never {
  return refuseFile(`${quote(name)} is ${type.name} [${shape.join(', ')}]; expected ${expected}`);
}

/** `type` is a part of the element type's name, so that `'float'` takes every float. */
export function expectEntry(entry: Entry, type: string, shape: readonly number[]): StoredArray {
  if (!entry.type.name.includes(type) || entry.shape.join() !== shape.join())
    refuseEntry(entry, `${type} [${shape.join(', ')}]`);
  return arrayOf(entry);
}

export function matrixShapeOf(entry: Entry): [number, number] {
  return entry.shape.length === 2 ? (entry.shape as [number, number]) : refuseEntry(entry, 'a matrix');
}

export const isSize = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) > 0;

/** Reads a tensor whose values are the shape of another. */
export async function readShape(entry: Entry, job: Job): Promise<number[]> {
  const rank = countOf(entry.shape);
  if (rank < 2 || rank > MAX_RANK) refuseEntry(entry, 'the sizes of a weight');
  const { data } = await blamingFile(async () => cast(await readRows(arrayOf(entry), undefined, job), 'float64'));
  return data.every(isSize) ? [...data] : refuseFile(`${quote(entry.name)} holds [${data.join(', ')}]; expected sizes`);
}

export function parseObject(text: unknown, name: string): Record<string, unknown> {
  try {
    const json: unknown = JSON.parse(text as string);
    if (isRecord(json)) return json;
  } catch {
    // Refused below.
  }
  return refuseFile(`${quote(name)} does not hold a JSON object`);
}

/** Reads a tensor whose bytes are JSON. */
export async function readObject(entry: Entry, job: Job): Promise<Record<string, unknown>> {
  const { name, values } = entry;
  if (values.size > MAX_JSON_BYTES) refuseEntry(entry, `at most ${MAX_JSON_BYTES} bytes of JSON`);
  return parseObject(new TextDecoder().decode(await values.read(0, values.size, job)), name);
}

export const wordsFor = (count: number, bits: number): number => Math.ceil((count * bits) / 32);

/** Takes each row of 32-bit words as a bit stream, which starts with `width` unsigned fields. */
export function packedRows({ data, shape }: Tensor, bits: number, width: number): Tensor {
  const rowBytes = 4 * (shape.at(-1) as number);
  return {
    data: new Uint8Array(data.buffer, data.byteOffset, data.byteLength),
    dtype: `uint${bits}` as DType,
    shape: withWidth(shape, width),
    bitOrder: 'lsb',
    ...(8 * rowBytes > width * bits && { rowBytes }),
  };
}
