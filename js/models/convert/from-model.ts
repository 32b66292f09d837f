// Takes apart a tensor of an opened model. Its bytes stay in their file until they are written.
import { type SparseTensor, type Tensor, tensor } from '../../api.js';
import { refuse } from '../../core/refuse.js';
import { ggufTypeNamed } from '../formats/gguf/types.js';
import { bytesIn, CHUNK_BYTES, type Item, type Part } from '../formats/item.js';
import { blamingFile, quote, within } from '../io/errors.js';
import { startJob } from '../io/job.js';
import { once } from '../io/once.js';
import type { Region } from '../io/region.js';
import { SAFETENSORS_TYPES } from '../schemes/entries.js';
import {
  type DenseForm,
  denseForm,
  isUnscaled,
  type Listing,
  needsOf,
  type SparseForm,
  storedArrayOf,
  storedOf,
} from '../tensors/listing.js';
import { Pieces } from '../tensors/pieces.js';
import { allRows } from '../tensors/rows.js';
import { hasOneGroup, readQuantization, type Scaling } from '../tensors/scaling.js';
import { bitsOf, bytesFor, countOf, readRows, type StoredArray, storedArray } from '../tensors/stored-array.js';
import { type ArrayForm, mapArrays, type Structure } from '../tensors/structure.js';
import { partOf, sparseStructureOf } from './from-memory.js';

function storedPart(bytes: Region, { dtype, shape, bitOrder }: ArrayForm): Part {
  async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    const job = startJob(signal);
    for (let at = 0; at < bytes.size; at += CHUNK_BYTES)
      yield await bytes.read(at, Math.min(CHUNK_BYTES, bytes.size - at), job);
  }
  return { dtype, shape, bitOrder, byteLength: bytes.size, chunks };
}

/** A part whose chunks come from reading the tensor, in runs that fill whole bytes. */
function readPart(
  listing: Listing,
  method: 'elements' | 'floats',
  { dtype, bitOrder }: Omit<Tensor, 'data' | 'shape'>,
): Part {
  const { shape } = listing;
  const pieces = new Pieces(listing);
  async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    for (const run of pieces.runs(bitOrder ? 8 : 1))
      yield bytesIn(
        method === 'floats' ? tensor(await pieces.floats(run, signal)) : await pieces.elements(run, signal),
      );
  }
  return { dtype, shape, bitOrder, byteLength: bytesFor(countOf(shape), bitsOf(dtype)), chunks };
}

function arrayPart(array: StoredArray): Part {
  const { bytes, dtype, shape, rowBytes, byteOrder } = array;
  const bitOrder = array.bitOrder ?? (bitsOf(dtype) % 8 === 0 ? undefined : 'lsb');
  if (rowBytes === undefined && byteOrder !== 'big') return storedPart(bytes, { dtype, shape, bitOrder });
  async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    yield bytesIn(await readRows(array, undefined, startJob(signal)));
  }
  return { dtype, shape, bitOrder, byteLength: bytesFor(countOf(shape), bitsOf(dtype)), chunks };
}

function parametersOf({
  scale,
  zeroPoint,
  offset,
  codebook,
  axis,
  blockSize,
}: Scaling): Omit<Structure<Part>, 'values'> {
  return {
    scale: arrayPart(scale),
    zeroPoint:
      typeof zeroPoint === 'number' ? partOf(tensor(zeroPoint, { dtype: 'int32' })) : zeroPoint && arrayPart(zeroPoint),
    offset: offset && arrayPart(offset),
    codebook: codebook && partOf(tensor(codebook)),
    axis,
    blockSize,
  };
}

async function sparseItem(listing: Listing<SparseForm>): Promise<Item | undefined> {
  const { storage, scaling, original } = listing;
  if (scaling && !hasOneGroup(scaling)) return undefined;
  // Kept only while memory allows, since every tensor is planned before the first is written.
  const readSparse = once(async (): Promise<SparseTensor> => {
    const [rows, job] = [allRows(listing.shape), startJob()];
    if (original) return (await original(job)) as SparseTensor;
    const { sparse } = await storage.read(rows, job);
    return { ...sparse, values: { ...sparse.values, ...(scaling && (await readQuantization(scaling, rows, job))) } };
  });
  const readParts = once(async () => {
    const parts = new Map<string, Part>();
    mapArrays(sparseStructureOf(await readSparse()), (array, role) => parts.set(role, partOf(array)));
    return parts;
  });
  const structure = mapArrays(sparseStructureOf(await readSparse()), (array, role) =>
    laterPart(partOf(array), role, readParts),
  );
  return { name: listing.name, ...structure, readSparse };
}

/** Holds on to none of the part's memory. */
function laterPart(
  { dtype, shape, bitOrder, byteLength }: Part,
  role: string,
  readParts: () => Promise<Map<string, Part>>,
): Part {
  async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    yield* ((await readParts()).get(role) as Part).chunks(signal);
  }
  return { dtype, shape, bitOrder, byteLength, chunks };
}

/** The array that a tensor's codes are, where they lie in order and without gaps. */
function tightArrayOf(listing: Listing): StoredArray | undefined {
  const array = storedArrayOf(listing);
  return array?.rowBytes === undefined && array?.byteOrder !== 'big' ? array : undefined;
}

async function denseItem(listing: Listing<DenseForm>): Promise<Item | undefined> {
  const { name, shape, form, storage, scaling } = listing;
  if (form === 'quantized' && !scaling) return undefined;
  const array = tightArrayOf(listing);
  const parameters = scaling ? parametersOf(scaling) : { wasPlain: true };
  if (array) return { name, values: arrayPart({ ...array, shape }), ...parameters };
  const codes = { ...listing, ...denseForm(storage) };
  const sample = await new Pieces(codes).elements([0, 0]);
  return { name, values: readPart(codes, 'elements', sample), ...parameters };
}

const isNamedType = (dtype: string): boolean =>
  ggufTypeNamed(dtype) !== undefined || [...SAFETENSORS_TYPES.values()].some(({ name }) => name === dtype);

/** The tensor as its file has it, if that can be said in the terms of an `Item`. */
async function storedItem(listing: Listing): Promise<Item | undefined> {
  const { name, values } = listing;
  const stored = storedOf(listing);
  if (listing.form === 'blocks') return { name, values: storedPart(values, stored) };
  if (listing.form === 'refused') {
    const isWhole = listing.indexBytes === undefined && listing.isRowMajor !== false && isNamedType(stored.dtype);
    const array = tightArrayOf(listing);
    const undecoded = listing.sign ?? listing.reason;
    if (array) return { name, values: arrayPart(array), undecoded };
    return isWhole ? { name, values: storedPart(values, stored), undecoded } : undefined;
  }
  await listing.check?.();
  return listing.form === 'sparse' ? sparseItem(listing) : denseItem(listing);
}

function floatItem(listing: Listing): Item {
  const values = readPart(listing, 'floats', { dtype: 'float32' });
  return { name: listing.name, values, isDecoded: !isUnscaled(listing) && needsOf(listing).length > 0 };
}

/** A part of a decoded weight, such as GPTQ's packed zero points, has no numbers but the ones that are stored. */
export function asStoredPart(listing: Listing): Listing {
  const { name, values, stored } = listing;
  const type = [...SAFETENSORS_TYPES.values()].find((each) => each.name === stored?.dtype);
  if (listing.form !== 'refused' || !stored || !type?.dtype) return listing;
  return {
    name,
    shape: stored.shape,
    encoding: type.name,
    values,
    ...denseForm(storedArray(values, type, stored.shape)),
  };
}

/** As stored if `canHold` agrees, and otherwise as float32. */
export function itemFromModel(listing: Listing, canHold: (item: Item) => boolean): Promise<Item> {
  return within(`tensor ${quote(listing.name)}`, async () => {
    const stored = await blamingFile(() => storedItem(listing));
    if (stored && canHold(stored)) return stored;
    if (listing.form === 'refused')
      refuse('DTYPE', `the format cannot hold it as it is stored, and it has no numbers: ${listing.reason}`);
    return floatItem(listing);
  });
}
