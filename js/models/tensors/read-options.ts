import { type Bytes, bytesOf, isTypedArray, overlaps } from '../../core/bytes.js';
import { requireInteger } from '../../core/options.js';
import { refuse, refuseValue } from '../../core/refuse.js';
import type { Region } from '../io/region.js';
import { type Listing, needsOf, storedOf } from './listing.js';
import { allRows, type Rows, runsOf, type Selection } from './rows.js';
import { countOf, shapeOfRows } from './stored-array.js';

function readRowsOption(rows: unknown, shape: readonly number[]): Rows {
  if (rows === undefined) return allRows(shape);
  if (!(Array.isArray(rows) || isTypedArray(rows)) || rows.length !== 2)
    refuseValue('ARGUMENT', 'rows', rows, 'two whole numbers, [begin, end]');
  const begin = requireInteger(rows[0], 'rows[0]', 'ARGUMENT');
  const end = requireInteger(rows[1], 'rows[1]', 'ARGUMENT');
  const size = shape[0] ?? refuse('SHAPE', 'rows was given for a scalar; expected a tensor with an axis');
  if (begin < 0 || begin > end || end > size)
    refuse('INDEX', `rows is [${begin}, ${end}]; expected 0 <= begin <= end <= ${size}`);
  return [begin, end];
}

function readIndices(indices: unknown, shape: readonly number[]): number[] {
  if (!Array.isArray(indices) && !isTypedArray(indices))
    refuseValue('ARGUMENT', 'indices', indices, 'an array of row numbers');
  const size = shape[0] ?? refuse('SHAPE', 'indices was given for a scalar; expected a tensor with an axis');
  return Array.from(indices as ArrayLike<unknown>, (given, i) => {
    const index = requireInteger(given, `indices[${i}]`, 'ARGUMENT');
    if (index < -size || index >= size) refuse('INDEX', `indices[${i}] is ${index}; expected one of the ${size} rows`);
    return index < 0 ? index + size : index;
  });
}

export function readSelection(rowsOption: unknown, indicesOption: unknown, shape: readonly number[]): Selection {
  if (indicesOption === undefined) {
    const rows = readRowsOption(rowsOption, shape);
    return { shape: shapeOfRows(shape, rows), runs: [{ rows, at: 0 }], rows };
  }
  if (rowsOption !== undefined) refuse('ARGUMENT', 'both rows and indices were given; expected one of them');
  const indices = readIndices(indicesOption, shape);
  return { shape: shapeOfRows(shape, [0, indices.length]), runs: runsOf(indices), indices };
}

/** The part of a tensor's stored bytes that `rows` asks for. */
export function readByteRange(rowsOption: unknown, listing: Listing): readonly [start: number, end: number] {
  const { shape, values } = listing;
  const stored = storedOf(listing);
  if (rowsOption === undefined) return [0, values.size];
  const [begin, end] = readRowsOption(rowsOption, shape);
  const rowBytes = values.size / Math.max(1, shape[0] as number);
  // Other names are those of block types, whose rows are whole blocks unless they are a vector's.
  const bits = Number(/^(?:u?int|b?float|nf|[uif])(\d+)/.exec(stored.dtype)?.[1] ?? 8);
  const isWhole =
    Number.isInteger(rowBytes) && (countOf(stored.shape.slice(1)) * bits) % 8 === 0 && stored.dtype !== 'string';
  if (!isWhole || listing.isRowMajor === false || listing.indexBytes !== undefined || stored.shape[0] !== shape[0])
    refuse(
      'ARGUMENT',
      'rows was given, but its rows are not stored as whole, adjacent bytes; use read() or readFloat32()',
    );
  return [begin * rowBytes, end * rowBytes];
}

export function readOutOption(out: unknown, length: number, listing: Listing): Float32Array | undefined {
  if (out === undefined) return undefined;
  const bytes = bytesOf(out, 'out');
  if (bytes?.kind !== 'Float32Array') return refuseValue('ARGUMENT', 'out', out, 'a Float32Array');
  const { byteLength } = bytes;
  if (byteLength !== 4 * length) refuse('ARGUMENT', `out has length ${byteLength / 4}; expected ${length}`);
  const isOverwritten = ({ memory }: Region): boolean =>
    !!memory && overlaps(bytes, bytesOf(memory, 'the model') as Bytes);
  if ([listing.values, ...needsOf(listing)].some(isOverwritten))
    refuse('ARGUMENT', "out overlaps the model's bytes; expected separate memory");
  return out as Float32Array;
}
