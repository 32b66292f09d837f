// An archive that scipy.sparse.save_npz wrote is one sparse tensor.
import { TensorError } from '../../../api.js';
import { refuseFile } from '../../io/errors.js';
import { type Job, readAll } from '../../io/region.js';
import { checkShape, MAX_RANK } from '../../tensors/limits.js';
import { type Listing, orFault, refusal, type SparseStorage, sparseForm } from '../../tensors/listing.js';
import type { StoredArray } from '../../tensors/stored-array.js';
import { coo, csc, csr, dia, readNumbers } from '../sparse-layouts.js';
import { arrayOf, encodingOf, type NpyArray } from './arrays.js';

type Arrays = ReadonlyMap<string, NpyArray>;

const INDEX_KEYS = ['indptr', 'indices', 'row', 'col', 'coords', 'offsets'];
export const SCIPY_KEYS = ['format', 'shape', 'data', '_is_array', ...INDEX_KEYS];

const LAYOUTS = {
  csr: { dataRank: 1, ranks: [1, 2] },
  csc: { dataRank: 1, ranks: [2, 2] },
  bsr: { dataRank: 3, ranks: [2, 2] },
  coo: { dataRank: 1, ranks: [1, MAX_RANK] },
  dia: { dataRank: 2, ranks: [2, 2] },
} as const;
type SparseFormat = keyof typeof LAYOUTS;

/** SciPy's files have a string `format`, of bytes or, before its release 1.0, of UTF-32. */
export async function sparseFormatOf(arrays: Arrays, job: Job): Promise<SparseFormat | undefined> {
  const format = arrays.get('format');
  if (!format || !/^[SU]3$/.test(format.type) || format.shape.length > 0 || format.values.size > 12) return undefined;
  const text = String.fromCharCode(...(await readAll(format.values, job))).replaceAll('\0', '');
  return Object.hasOwn(LAYOUTS, text) ? (text as SparseFormat) : undefined;
}

export async function listSparseMatrix(format: SparseFormat, arrays: Arrays, job: Job): Promise<Listing> {
  const { dataRank, ranks } = LAYOUTS[format];
  function member(name: string, rank: number): NpyArray {
    const array = arrays.get(name);
    if (array?.shape.length === rank) return array;
    return refuseFile(`the ${format} matrix has no array "${name}" of rank ${rank}`);
  }
  function index(name: string, rank = 1): StoredArray {
    const array = member(name, rank);
    if (!/^[iu]/.test(array.type))
      refuseFile(`the ${format} matrix has "${name}" of ${encodingOf(array)}; expected integers`);
    return arrayOf(array);
  }

  const rank = index('shape').shape[0] as number;
  if (rank < ranks[0] || rank > ranks[1])
    refuseFile(`the ${format} matrix has ${rank} axes, which its layout cannot hold`);
  const shape = checkShape('', [...(await readNumbers(index('shape'), undefined, job))], true);
  const data = member('data', dataRank);
  const dtype = encodingOf(data);
  const indexArrays = INDEX_KEYS.map((name) => arrays.get(name));

  function storageOf(values: StoredArray): SparseStorage {
    if (format === 'dia') return dia(shape, values, index('offsets'));
    if (format !== 'coo')
      return (format === 'csc' ? csc : csr)({
        shape,
        data: values,
        indptr: index('indptr'),
        indices: index('indices'),
      });
    if (!arrays.has('coords')) return coo(shape, values, [[index('row')], [index('col')]]);
    const coords = index('coords', 2);
    if (coords.shape[0] !== rank)
      refuseFile(`the sparse tensor has coords for ${coords.shape[0]} axes; expected ${rank}`);
    return coo(
      shape,
      values,
      shape.map((_, axis) => [coords, [axis, axis + 1]]),
    );
  }
  const values = await orFault(() => arrayOf(data));
  return {
    name: '',
    shape,
    encoding: `${dtype}, sparse ${format}`,
    stored: { dtype, shape: data.shape },
    values: data.values,
    indexBytes: indexArrays.reduce((sum, array) => sum + (array?.values.size ?? 0), 0),
    ...(values instanceof TensorError ? refusal(values.message) : sparseForm(storageOf(values))),
  };
}
