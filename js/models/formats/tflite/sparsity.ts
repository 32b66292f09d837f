import { cast, type IntArray, type SparseLevel } from '../../../api.js';
import { refuseFile } from '../../io/errors.js';
import { checkLimit } from '../../io/limits.js';
import type { Job, Region } from '../../io/region.js';
import { plus } from '../../tensors/arithmetic.js';
import { MAX_RANK } from '../../tensors/limits.js';
import type { SparseStorage } from '../../tensors/listing.js';
import type { Rows } from '../../tensors/rows.js';
import { type ElementType, readRows, type StoredArray, shapeOfRows, storedArray } from '../../tensors/stored-array.js';
import { wholeStorage } from '../../tensors/whole-storage.js';
import type { Table } from './flatbuffer.js';
import { INDEX_TYPES, INDEX_VECTOR, LEVEL, LEVEL_FORMATS, SPARSITY } from './schema.js';

type StoredLevel = { format: 'dense'; size: number } | { format: 'csr'; segments: StoredArray; indices: StoredArray };

export interface Sparsity {
  readonly levels: readonly StoredLevel[];
  readonly traversalOrder: readonly number[];
  readonly blockMap: readonly number[];
}

async function readIndexVector(level: Table, typeField: number, field: number, what: string): Promise<StoredArray> {
  const type = INDEX_TYPES[await level.uint8(typeField)];
  const vector = await level.table(field);
  if (!type || !vector) refuseFile(`the ${what} of a sparse level are missing or of an unknown type`);
  const elementBytes = (type.bits as number) / 8;
  const { bytes } = await vector.vector(INDEX_VECTOR.values, elementBytes, `a vector of sparse ${what}`);
  return storedArray(bytes, type, [bytes.size / elementBytes]);
}

async function readLevel(level: Table): Promise<StoredLevel> {
  const format = LEVEL_FORMATS[await level.uint8(LEVEL.format)] ?? refuseFile('a sparse level has an unknown format');
  if (format === 'dense') return { format, size: await level.int32(LEVEL.size) };
  return {
    format,
    segments: await readIndexVector(level, LEVEL.segmentsType, LEVEL.segments, 'segments'),
    indices: await readIndexVector(level, LEVEL.indicesType, LEVEL.indices, 'indices'),
  };
}

export async function readSparsity(table: Table): Promise<Sparsity> {
  const tables = await table.tables(SPARSITY.levels, 'a list of sparse levels');
  checkLimit(tables.length, 2 * MAX_RANK, 'the number of sparse levels');
  const levels: StoredLevel[] = [];
  for await (const level of tables) levels.push(await readLevel(level));
  const order = await table.sizes(SPARSITY.traversalOrder, 'a traversal order');
  return {
    levels,
    traversalOrder: order.length > 0 ? order : levels.map((_, level) => level),
    blockMap: await table.sizes(SPARSITY.blockMap, 'a block map'),
  };
}

export function indexBytesOf({ levels }: Sparsity): number {
  return levels.reduce(
    (sum, level) => (level.format === 'csr' ? sum + level.segments.bytes.size + level.indices.bytes.size : sum),
    0,
  );
}

/** The size of a block on `axis`, where the file states one. */
function blockSizeOn({ levels, traversalOrder, blockMap }: Sparsity, rank: number, axis: number): number | undefined {
  if (!blockMap.includes(axis)) return 1;
  const level = levels[traversalOrder.indexOf(rank + blockMap.indexOf(axis))];
  return level?.format === 'dense' ? level.size : undefined;
}

export function describeSparsity(sparsity: Sparsity, shape: readonly number[]): string {
  if (sparsity.blockMap.length === 0) return 'sparse';
  return `sparse ${shape.map((_, axis) => blockSizeOn(sparsity, shape.length, axis) ?? '?').join('x')}`;
}

/** How many values the levels place. It checks the lengths that a read of only some rows would not see. */
function countValues(levels: readonly StoredLevel[]): number {
  return levels.reduce((parents, level, i) => {
    if (level.format === 'dense')
      return level.size >= 0 ? parents * level.size : refuseFile(`sparse level ${i} has the size ${level.size}`);
    const [segments] = level.segments.shape;
    if (segments !== parents + 1) refuseFile(`sparse level ${i} has ${segments} segments; expected ${parents + 1}`);
    return level.indices.shape[0] as number;
  }, 1);
}

/** Reads what lies below some entries of the dense first level: at every level, that is one run. */
async function readBelow(
  below: readonly StoredLevel[],
  entries: Rows,
  job?: Job,
): Promise<{ levels: SparseLevel[]; run: Rows }> {
  let [begin, end] = entries;
  const levels: SparseLevel[] = [{ format: 'dense', size: end - begin }];
  for (const level of below) {
    if (level.format === 'dense') {
      levels.push({ ...level });
      [begin, end] = [begin * level.size, end * level.size];
      continue;
    }
    const segments = await readRows(level.segments, [begin, end + 1], job);
    [begin, end] = [Number(segments.data[0]), Number(segments.data.at(-1))];
    if (begin < 0 || begin > end || end > (level.indices.shape[0] as number))
      refuseFile(`its sparse segments run from ${begin} to ${end}, outside its ${level.indices.shape[0]} indices`);
    const indices = (await readRows(level.indices, [begin, end], job)).data as IntArray;
    levels.push({ format: 'csr', segments: cast(plus(segments, -begin), 'int32').data, indices });
  }
  return { levels, run: [begin, end] };
}

async function readWhole(level: StoredLevel, job?: Job): Promise<SparseLevel> {
  if (level.format === 'dense') return { ...level };
  const segments = (await readRows(level.segments, undefined, job)).data as IntArray;
  return { format: 'csr', segments, indices: (await readRows(level.indices, undefined, job)).data as IntArray };
}

export function sparseStorage(sparsity: Sparsity, bytes: Region, type: ElementType, shape: number[]): SparseStorage {
  const values = storedArray(bytes, type, [countValues(sparsity.levels)]);
  const [top, ...below] = sparsity.levels;
  const height = blockSizeOn(sparsity, shape.length, 0) ?? 0;
  const isByRows = top?.format === 'dense' && sparsity.traversalOrder[0] === 0 && top.size * height === shape[0];
  const orderOf = () => ({ traversalOrder: [...sparsity.traversalOrder], blockMap: [...sparsity.blockMap] });
  const whole = wholeStorage(shape, async (job) => {
    const levels: SparseLevel[] = [];
    for (const level of sparsity.levels) levels.push(await readWhole(level, job));
    return { values: await readRows(values, undefined, job), levels, ...orderOf(), shape: [...shape] };
  });
  if (!isByRows) return whole;
  return {
    async read([begin, end], job) {
      if (end - begin === shape[0]) return whole.read([begin, end], job);
      const blocks: Rows = [Math.floor(begin / height), Math.ceil(end / height)];
      const rows: Rows = [blocks[0] * height, blocks[1] * height];
      const { levels, run } = await readBelow(below, blocks, job);
      const sparse = {
        values: await readRows(values, run, job),
        levels,
        ...orderOf(),
        shape: shapeOfRows(shape, rows),
      };
      return { sparse, firstRow: rows[0] };
    },
  };
}
