import { cast, type SparseTensor, type Tensor, tensor, toCsr } from '../../../api.js';
import { refuse } from '../../../core/refuse.js';
import { quote } from '../../io/errors.js';
import { ByteBuilder, utf8 } from '../byte-builder.js';
import { checkText, chunksOf, type Item, type ItemArray, isPlainItem, itemArrayOf, type Writer } from '../item.js';
import { NPY_DTYPES, NPY_MARK } from './npy-header.js';
import { type Member, zip } from './zip-writer.js';

const ALIGNMENT = 64;
const SUFFIX = '.npy';
const LONGEST_NAME = 0xffff;

const typeOf = (dtype: string): string | undefined => [...NPY_DTYPES].find(([, name]) => name === dtype)?.[0];

function headerOf({ dtype, shape }: ItemArray): Uint8Array {
  const type = typeOf(dtype) ?? dtype;
  const order = /^(.1|S\d+)$/.test(type) ? '|' : '<';
  const sizes = shape.join(', ') + (shape.length === 1 ? ',' : '');
  const dictionary = `{'descr': '${order}${type}', 'fortran_order': False, 'shape': (${sizes}), }`;
  const header = new ByteBuilder().bytes(Uint8Array.from(`${NPY_MARK}\x01\x00`, (letter) => letter.charCodeAt(0)));
  const start = header.length + 2;
  const length = Math.ceil((start + dictionary.length + 1) / ALIGNMENT) * ALIGNMENT - start;
  return header
    .uint16(length)
    .bytes(utf8(`${dictionary.padEnd(length - 1)}\n`))
    .finish();
}

function memberOf(name: string, array: ItemArray, signal: AbortSignal | undefined): Member {
  const header = headerOf(array);
  async function* chunks(): AsyncGenerator<Uint8Array> {
    yield header;
    yield* chunksOf(array, signal);
  }
  return { name: name + SUFFIX, size: header.length + array.byteLength, chunks };
}

/** The members that `scipy.sparse.save_npz` writes for a CSR matrix. */
function sciPyArrays(sparse: SparseTensor): Record<string, ItemArray> {
  const { shape, rowPointers, columnIndices, values } = toCsr(sparse);
  const indexType = [rowPointers, columnIndices].some((array) => array instanceof Uint32Array) ? 'int64' : 'int32';
  return {
    indices: itemArrayOf(cast(columnIndices, indexType)),
    indptr: itemArrayOf(cast(rowPointers, indexType)),
    format: { ...itemArrayOf(tensor(utf8('csr'))), dtype: 'S3', shape: [] },
    shape: itemArrayOf(tensor(shape, { dtype: 'int64' })),
    data: itemArrayOf(values as Tensor),
  };
}

const isArray = (item: Item): boolean => isPlainItem(item) && typeOf(item.values.dtype) !== undefined;

/** SciPy has no float16, and its absent elements are zeros. */
function isSciPyMatrix({ sparse, ...item }: Item): boolean {
  return (
    sparse?.shape.length === 2 && /^0n?$/.test(sparse.fill ?? '0') && isArray(item) && item.values.dtype !== 'float16'
  );
}

/** Whether unzipping would put the member outside the folder, or cut its name short. */
export const leavesFolder = (name: string): boolean => /^\/|^[a-z]:|(^|\/)\.\.\/|[\\\0]/i.test(name);

function refuseMetadata(metadata: Record<string, unknown>): void {
  // A SciPy file's own `format` is written afresh.
  const [key] = Object.keys(metadata).filter(
    (key) => key !== 'format' || !/^(cs[rc]|bsr|coo|dia)$/.test(`${metadata.format}`),
  );
  if (key !== undefined) refuse('ARGUMENT', `metadata has the key ${quote(key)}; NumPy's files hold no metadata`);
}

export const npyWriter: Writer = {
  holds: 'one plain tensor that NumPy has a type for',
  canHold: isArray,
  prepare(names, metadata) {
    if (names.length !== 1)
      refuse('ARGUMENT', `${names.length} tensors were given; an .npy holds one, and an .npz any number`);
    refuseMetadata(metadata);
    return ([item], signal) => memberOf('', (item as Item).values, signal).chunks();
  },
};

export const npzWriter: Writer = {
  holds: 'plain tensors that NumPy has a type for, or one sparse matrix alone that SciPy can hold',
  canHold: (item, isAlone) => isArray(item) || (isAlone && isSciPyMatrix(item)),
  prepare(names, metadata) {
    for (const name of names) {
      checkText(name, 'the name');
      if (leavesFolder(name))
        refuse('ARGUMENT', `the name ${quote(name)} would lead out of the folder that the archive is unpacked to`);
      if (utf8(name + SUFFIX).length > LONGEST_NAME)
        refuse('LIMIT', `the name ${quote(name)} is over ${LONGEST_NAME} bytes`);
    }
    refuseMetadata(metadata);
    return async function* (items, signal) {
      const sparse = await items[0]?.readSparse?.();
      const arrays = sparse
        ? Object.entries(sciPyArrays(sparse))
        : items.map(({ name, values }) => [name, values] as const);
      yield* zip(arrays.map(([name, array]) => memberOf(name, array, signal)));
    };
  },
};
