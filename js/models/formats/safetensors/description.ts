// Packed, quantized and sparse tensors that this library wrote as ordinary ones. docs/writing.md has the format.
import { cast, type DType, type Quantized, type SparseTensor, type Tensor, TensorError, tensor } from '../../../api.js';
import { isRecord } from '../../../core/options.js';
import { reasonOf } from '../../../core/refuse.js';
import { quote, refuseFile, within } from '../../io/errors.js';
import { startJob } from '../../io/job.js';
import { checkLimit } from '../../io/limits.js';
import { type Job, readAll } from '../../io/region.js';
import type { Entry } from '../../schemes/entries.js';
import { type Sparse, withSparseNumbers } from '../../tensors/codes.js';
import { checkShape } from '../../tensors/limits.js';
import {
  denseForm,
  type Listing,
  refusal,
  type SparseForm,
  type SparseRows,
  sparseForm,
  undecoded,
} from '../../tensors/listing.js';
import { fitScaling, hasOneGroup, type Scaling } from '../../tensors/scaling.js';
import { countOf, type StoredArray, storedArray, supported } from '../../tensors/stored-array.js';
import { type ArrayForm, fillOfText, mapArrays, PARAMETERS, type Structure } from '../../tensors/structure.js';
import { wholeStorage } from '../../tensors/whole-storage.js';
import { ggufTypeNamed } from '../gguf/types.js';

export const DESCRIPTION_KEY = 'tensorbits';
const LATEST_VERSION = 2;
const LONGEST_PER_PART = 2 ** 11;
const LONGEST_CODEBOOK = 2 ** 16;

export interface PartReference extends ArrayForm {
  /** The name of the ordinary tensor that holds the bytes. */
  readonly part: string;
}

export interface Description {
  readonly version: number;
  readonly tensors: readonly (Structure<PartReference> & { readonly name: string })[];
}

/** Whether a sparse tensor's values are quantized in blocks, even if there is only one. */
const hasValuesInBlocks = (stored: Structure<ArrayForm>): boolean =>
  stored.sparse !== undefined && !stored.sparse.groupsShape && !hasOneGroup(stored);

/** The first version that has all that these tensors need, so that older releases open what they can. */
export function versionFor(tensors: Description['tensors']): number {
  return tensors.some((each) => each.groupIndex || each.sparse?.groupsShape || hasValuesInBlocks(each)) ? 2 : 1;
}

const withoutUndefined = <Value extends object>(object: Value): Value =>
  Object.fromEntries(Object.entries(object).filter(([, value]) => value !== undefined)) as Value;

async function readArray({ bytes, dtype, shape, bitOrder }: StoredArray, job: Job): Promise<Tensor> {
  return tensor(await readAll(bytes, job), { dtype, shape, bitOrder });
}

async function readOriginal(
  stored: Structure<StoredArray>,
  job: Job,
): Promise<Tensor | Quantized | SparseTensor<Tensor>> {
  const arrays: StoredArray[] = [];
  const numbered = mapArrays(stored, (array) => arrays.push(array) - 1);
  const read = await Promise.all(arrays.map((array) => readArray(array, job)));
  const { values: codes, sparse, ...parameters } = mapArrays(numbered, (index) => read[index] as Tensor);
  const values = sparse?.groupsShape ? codes : { ...codes, ...withoutUndefined(parameters) };
  if (!sparse) return values;
  const levels = sparse.levels.map(({ segments, indices, ...level }) =>
    withoutUndefined({ ...level, segments: segments?.data, indices: indices?.data }),
  );
  const { shape, traversalOrder, blockMap, fill } = sparse;
  return withoutUndefined({
    values,
    ...(sparse.groupsShape && parameters),
    levels,
    shape: [...shape],
    traversalOrder: traversalOrder?.slice(),
    blockMap: blockMap?.slice(),
    fill: fill === undefined ? undefined : fillOfText(fill),
  }) as SparseTensor<Tensor>;
}

function describedSparseForm(
  stored: Structure<StoredArray>,
  shape: number[],
  scaling: Scaling | undefined,
): SparseForm {
  const read = (job = startJob()) =>
    readOriginal({ ...stored, undecoded: undefined }, job) as Promise<SparseRows['sparse']>;
  // Groups that follow the entries cannot be cut by rows.
  const makeSliceable = hasValuesInBlocks(stored)
    ? (withSparseNumbers as (sparse: Sparse) => SparseRows['sparse'])
    : undefined;
  return sparseForm({ ...wholeStorage(shape, read, makeSliceable), givesParameters: true }, scaling);
}

async function scalingOf(
  stored: Structure<StoredArray>,
  shape: readonly number[],
  job: Job,
): Promise<Scaling | undefined> {
  const { scale, zeroPoint, offset, codebook, groupIndex, axis, blockSize } = stored;
  if (!scale) return PARAMETERS.some((role) => stored[role]) ? refuseFile('it has no scale') : undefined;
  if (![axis ?? 0, blockSize ?? 1].flat().every(Number.isInteger)) refuseFile('its grouping is not whole numbers');
  checkLimit(countOf(codebook?.shape ?? []), LONGEST_CODEBOOK, 'the length of its codebook');
  const numbers = codebook && cast(await readArray(codebook, job), 'float32').data;
  return fitScaling(shape, { scale, zeroPoint, offset, codebook: numbers, groupIndex, axis, blockSize });
}

function listBlocks(name: string, { dtype, shape }: ArrayForm, { values }: Entry): Listing | undefined {
  const type = ggufTypeNamed(dtype);
  if (!type || type.dtype) return undefined;
  if (
    (shape.at(-1) ?? 1) % type.blockValues !== 0 ||
    (countOf(shape) / type.blockValues) * type.blockBytes !== values.size
  )
    refuseFile(`${values.size} bytes are not ${dtype} blocks of the shape [${shape.join(', ')}]`);
  const listing = { name, shape, encoding: dtype, values };
  if (type.blockType) return { ...listing, form: 'blocks', ggmlType: type.blockType };
  return { ...listing, ...refusal(`its GGML type, ${dtype}, is not supported`) };
}

async function listDescribed(
  name: string,
  described: Structure<PartReference>,
  entryOf: (part: string) => Entry,
  job: Job,
): Promise<Listing> {
  const { values: main, sparse, undecoded: sign } = described;
  const shape = checkShape(name, sparse?.shape ?? main.shape, Boolean(sparse));
  const blocks = listBlocks(name, main, entryOf(main.part));
  if (blocks) return sign === undefined ? blocks : undecoded(blocks, `${sign}`);

  let indexBytes = 0;
  const stored = mapArrays(described, ({ part, dtype, shape, bitOrder }, role): StoredArray => {
    const { values } = entryOf(part);
    if (/\d$/.test(role)) indexBytes += values.size;
    // An empty tensor shows whether the library knows the dtype and the order.
    tensor(new Uint8Array(), { dtype: dtype as DType, shape: [0], bitOrder });
    if (bitOrder === 'mipi' || bitOrder === 'gige') refuseFile(`its bitOrder is '${bitOrder}', which is never saved`);
    return { ...storedArray(values, supported(dtype as DType), checkShape(name, shape)), bitOrder };
  });
  const { values } = stored;
  const scaling = await scalingOf(stored, sparse && !sparse.groupsShape ? values.shape : shape, job);
  if (sparse?.fill !== undefined && fillOfText(sparse.fill) === undefined) refuseFile('its fill is not a number');
  const listing: Listing = {
    name,
    shape,
    encoding: sparse ? `${values.dtype}, sparse` : values.dtype,
    stored: { dtype: values.dtype, shape: values.shape },
    values: values.bytes,
    scalesInFloat64: scaling?.scale.dtype === 'float64',
    indexBytes: sparse && indexBytes,
    needs: PARAMETERS.flatMap((role) => stored[role]?.bytes ?? []),
    ...(sparse
      ? describedSparseForm(stored, shape, scaling)
      : {
          ...denseForm(values, scaling),
          original: (job: Job) => readOriginal({ ...stored, undecoded: undefined }, job) as Promise<Tensor>,
        }),
  };
  return sign === undefined ? listing : undecoded(listing, `${sign}`);
}

function parseDescription(text: unknown): Description['tensors'] {
  const description: unknown = JSON.parse(text as string);
  if (!isRecord(description) || typeof description.version !== 'number') refuseFile('it has no version');
  if (![1, LATEST_VERSION].includes(description.version))
    refuseFile(
      `it has version ${description.version}; this release reads up to version ${LATEST_VERSION}, so update tensorbits`,
    );
  return description.tensors as Description['tensors'];
}

async function describe(text: unknown, entries: readonly Entry[], job: Job): Promise<Entry[]> {
  // Parsing is what takes the memory, so the text may be only as long as these entries could need.
  const longest = entries.reduce((sum, { name }) => sum + LONGEST_PER_PART + 12 * name.length, 2 ** 16);
  checkLimit(`${text}`.length, longest, 'the length of the tensorbits description');
  const byName = new Map(entries.map((entry) => [entry.name, entry]));
  const roles = new Map<Entry, Listing | 'part'>();
  function entryOf(part: string): Entry {
    const entry = byName.get(part) ?? refuseFile(`its part ${quote(part)} is missing`);
    if (!roles.has(entry)) roles.set(entry, 'part');
    return entry;
  }
  for (const { name, ...described } of parseDescription(text)) {
    if (typeof name !== 'string') refuseFile('a tensor has no name');
    const listing = await within(quote(name), () => listDescribed(name, described, entryOf, job));
    const entry = entryOf(described.values.part);
    if (roles.get(entry) !== 'part' || (byName.get(name) ?? entry) !== entry)
      refuseFile(`${quote(name)} is given twice`);
    roles.set(entry, listing);
  }
  return entries.map((entry) => ({ ...entry, described: roles.get(entry) }));
}

/** Marks the entries that the file's description covers, and takes the description out of the metadata. */
export async function applyDescription(
  entries: Entry[],
  { [DESCRIPTION_KEY]: text, ...metadata }: Record<string, unknown>,
  job: Job,
): Promise<{ entries: Entry[]; metadata: Record<string, unknown> }> {
  try {
    return { entries: text === undefined ? entries : await describe(text, entries, job), metadata };
  } catch (error) {
    job.signal?.throwIfAborted();
    if (error instanceof TensorError && ['IO', 'LIMIT', 'STATE'].includes(error.code)) throw error;
    // JSON of another form fails in whatever first touches it.
    return refuseFile(`the tensorbits description in __metadata__ cannot be used: ${reasonOf(error)}`, error);
  }
}
