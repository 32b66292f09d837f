import { type BitOrder, type DType, slice, type Tensor, tensor } from '../../api.js';
import { refuseFile } from '../io/errors.js';
import type { Job, Region } from '../io/region.js';
import { allRows, type Rows } from './rows.js';

/** A dense, row-major array that is still in its file. */
export interface StoredArray {
  readonly bytes: Region;
  readonly dtype: DType;
  readonly shape: readonly number[];
  /** For a type narrower than a byte. By default `lsb`. */
  readonly bitOrder?: BitOrder | undefined;
  readonly byteOrder?: 'little' | 'big' | undefined;
  /** For a matrix whose rows are padded. */
  readonly rowBytes?: number;
  /** The bits of `bytes` that come before it. */
  readonly firstBit?: number;
}

/** One of a format's element types. It has no `dtype` where the library has none to match. */
export interface ElementType {
  readonly name: string;
  readonly bits: number | undefined;
  readonly dtype?: DType;
}

export function bitsOf(dtype: DType): number {
  return dtype === 'bool' ? 8 : Number(/\d+/.exec(dtype));
}

export function supported(dtype: DType): ElementType {
  return { name: dtype, bits: bitsOf(dtype), dtype };
}

export function unsupported(name: string, bits?: number): ElementType {
  return { name, bits };
}

export function countOf(shape: readonly number[]): number {
  return shape.reduce((count, size) => count * size, 1);
}

export function bytesFor(count: number, bits: number): number {
  return Math.ceil((count * bits) / 8);
}

export function shapeOfRows(shape: readonly number[], [begin, end]: Rows): number[] {
  return shape.map((size, axis) => (axis === 0 ? end - begin : size));
}

/** The flat positions that `rows` cover. */
export function elementsOfRows(shape: readonly number[], [begin, end]: Rows): Rows {
  const perRow = countOf(shape.slice(1));
  return [begin * perRow, end * perRow];
}

export function storedArray(bytes: Region, type: ElementType, shape: readonly number[]): StoredArray {
  const dtype = type.dtype ?? refuseFile(`its element type, ${type.name}, is not supported`);
  const needed = bytesFor(countOf(shape), bitsOf(dtype));
  if (bytes.size !== needed)
    refuseFile(`${bytes.size} bytes are stored; expected ${needed} for ${type.name} of shape [${shape.join(', ')}]`);
  return { bytes, dtype, shape };
}

export function paddedMatrix(bytes: Region, dtype: DType, shape: [number, number], rowBytes: number): StoredArray {
  if (bytes.size !== shape[0] * rowBytes)
    refuseFile(`${bytes.size} bytes are stored; expected ${shape[0]} rows of ${rowBytes} bytes`);
  return 8 * rowBytes === shape[1] * bitsOf(dtype) ? { bytes, dtype, shape } : { bytes, dtype, shape, rowBytes };
}

/** One row, as an array of its own. */
export function arrayOfRow({ rowBytes, firstBit = 0, ...array }: StoredArray, row: number): StoredArray {
  const shape = array.shape.slice(1);
  const rowBits = rowBytes === undefined ? countOf(shape) * bitsOf(array.dtype) : 8 * rowBytes;
  return { ...array, shape, firstBit: firstBit + row * rowBits };
}

/** The result is tight and little-endian. */
export async function readRows(array: StoredArray, rows: Rows = allRows(array.shape), job?: Job): Promise<Tensor> {
  const { bytes, dtype, rowBytes, bitOrder, byteOrder, firstBit = 0 } = array;
  const shape = shapeOfRows(array.shape, rows);
  const bits = bitsOf(dtype);
  const [first, end] =
    rowBytes === undefined
      ? elementsOfRows(array.shape, rows).map((at) => firstBit + at * bits)
      : rows.map((row) => 8 * row * rowBytes);
  const [firstByte, bitOffset] = [Math.floor((first as number) / 8), (first as number) % 8];
  const data = await bytes.read(firstByte, bytesFor(end as number, 1) - firstByte, job);
  const isTight =
    rowBytes === undefined && bitOffset === 0 && (end as number) % 8 === 0 && (byteOrder !== 'big' || bits <= 8);
  const layout = bits % 8 === 0 ? { byteOrder: bits > 8 ? byteOrder : undefined } : { bitOrder, bitOffset };
  return isTight ? tensor(data, { dtype, shape, bitOrder }) : slice({ data, dtype, shape, rowBytes, ...layout }, []);
}
