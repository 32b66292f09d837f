// An archive that scipy.sparse.save_npz wrote is one sparse tensor.
import { refuseFile } from '../../io/errors.js';
import { checkShape, MAX_RANK } from '../../io/limits.js';
import { type Job, readAll } from '../../io/region.js';
import { type Listing, sparseForm } from '../../tensors/listing.js';
import { encodingOf, type NpyArray } from './arrays.js';
import { coo, csc, csr, dia, readNumbers } from './scipy-layouts.js';

type Arrays = ReadonlyMap<string, NpyArray>;

const LAYOUTS = {
  csr: { storageOf: csr, dataRank: 1, ranks: [1, 2] },
  csc: { storageOf: csc, dataRank: 1, ranks: [2, 2] },
  bsr: { storageOf: csr, dataRank: 3, ranks: [2, 2] },
  coo: { storageOf: coo, dataRank: 1, ranks: [1, MAX_RANK] },
  dia: { storageOf: dia, dataRank: 2, ranks: [2, 2] },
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
  const { storageOf, dataRank, ranks } = LAYOUTS[format];
  function member(name: string, rank: number): NpyArray {
    const array = arrays.get(name);
    if (array?.shape.length === rank) return array;
    return refuseFile(`the ${format} matrix has no array "${name}" of rank ${rank}`);
  }
  function index(name: string, rank = 1): NpyArray {
    const array = member(name, rank);
    if (!/^[iu]/.test(array.type))
      refuseFile(`the ${format} matrix has "${name}" of ${encodingOf(array)}; expected integers`);
    return array;
  }

  const rank = index('shape').shape[0] as number;
  if (rank < ranks[0] || rank > ranks[1])
    refuseFile(`the ${format} matrix has ${rank} axes, which its layout cannot hold`);
  const shape = checkShape('', [...(await readNumbers(index('shape'), undefined, job))]);
  const data = member('data', dataRank);
  const dtype = encodingOf(data);
  const indexArrays = ['indptr', 'indices', 'row', 'col', 'coords', 'offsets'].map((name) => arrays.get(name));
  return {
    name: '',
    shape,
    encoding: `${dtype}, sparse ${format}`,
    stored: { dtype, shape: data.shape },
    values: data.values,
    indexBytes: indexArrays.reduce((sum, array) => sum + (array?.values.size ?? 0), 0),
    ...sparseForm(storageOf({ shape, data, index, has: (name) => arrays.has(name) })),
  };
}
