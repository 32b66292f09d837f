// Takes apart a tensor of an opened model. Its bytes stay in their file until they are written.
import { type DType, type SparseTensor, type Tensor, tensor } from '../../api.js';
import { ggufTypeNamed } from '../formats/gguf/types.js';
import { bytesIn, CHUNK_BYTES, type Item, type ItemArray, itemArrayOf } from '../formats/item.js';
import { startJob } from '../io/job.js';
import { once } from '../io/once.js';
import type { Region } from '../io/region.js';
import { SAFETENSORS_TYPES } from '../schemes/entries.js';
import { readBand, readStored } from '../tensors/codes.js';
import {
  type DenseForm,
  denseForm,
  type Listing,
  type SparseForm,
  storedArrayOf,
  storedOf,
} from '../tensors/listing.js';
import { elementPieces } from '../tensors/pieces.js';
import { readSelection } from '../tensors/read-options.js';
import type { Scaling } from '../tensors/scaling.js';
import { bitsOf, bytesFor, countOf, readRows, type StoredArray } from '../tensors/stored-array.js';
import { type ArrayForm, mapArrays, type Structure } from '../tensors/structure.js';
import { sparseStructureOf } from './from-memory.js';
import { joinedBytes } from './numbers.js';

function copiedArray(bytes: Region, { dtype, shape, bitOrder }: ArrayForm): ItemArray {
  async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    const job = startJob(signal);
    for (let at = 0; at < bytes.size; at += CHUNK_BYTES)
      yield await bytes.read(at, Math.min(CHUNK_BYTES, bytes.size - at), job);
  }
  return { dtype, shape, bitOrder, byteLength: bytes.size, chunks };
}

/** The elements of a plain tensor whose file has them in another order, or with gaps. */
function rearrangedArray(listing: Listing, { dtype, bitOrder }: Omit<ArrayForm, 'shape'>): ItemArray {
  const { shape } = listing;
  const byteLength = bytesFor(countOf(shape), bitsOf(dtype as DType));
  return { dtype, shape, bitOrder, byteLength, chunks: (signal) => joinedBytes(elementPieces(listing, signal)) };
}

function tightArray(array: StoredArray): ItemArray {
  const { bytes, dtype, shape, rowBytes, byteOrder } = array;
  const bitOrder = array.bitOrder ?? (bitsOf(dtype) % 8 === 0 ? undefined : 'lsb');
  if (rowBytes === undefined && byteOrder !== 'big') return copiedArray(bytes, { dtype, shape, bitOrder });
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
  groupIndex,
  axis,
  blockSize,
}: Scaling): Omit<Structure<ItemArray>, 'values'> {
  return {
    scale: tightArray(scale),
    zeroPoint:
      typeof zeroPoint === 'number'
        ? itemArrayOf(tensor(zeroPoint, { dtype: 'int32' }))
        : zeroPoint && tightArray(zeroPoint),
    offset: offset && tightArray(offset),
    codebook: codebook && itemArrayOf(tensor(codebook)),
    groupIndex: groupIndex && tightArray(groupIndex),
    axis,
    blockSize,
  };
}

async function sparseItem(listing: Listing<SparseForm>): Promise<Item | undefined> {
  // Kept only while memory allows, since every tensor is planned before the first is written.
  const all = readSelection(undefined, undefined, listing.shape);
  const readSparse = once(() => readStored(listing, all, startJob()) as Promise<SparseTensor>);
  const readArrays = once(async () => {
    const arrays = new Map<string, ItemArray>();
    mapArrays(sparseStructureOf(await readSparse()), (array, role) => arrays.set(role, itemArrayOf(array)));
    return arrays;
  });
  const structure = mapArrays(sparseStructureOf(await readSparse()), (array, role) =>
    laterArray(itemArrayOf(array), role, readArrays),
  );
  return { name: listing.name, ...structure, readSparse };
}

/** Holds on to none of the array's memory. */
function laterArray(
  { dtype, shape, bitOrder, byteLength }: ItemArray,
  role: string,
  readArrays: () => Promise<Map<string, ItemArray>>,
): ItemArray {
  async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    yield* ((await readArrays()).get(role) as ItemArray).chunks(signal);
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
  if (array) return { name, values: tightArray({ ...array, shape }), ...parameters };
  const codes = { ...listing, ...denseForm(storage) };
  const sample = (await readBand(codes, [0, 0], startJob())) as Tensor;
  return { name, values: rearrangedArray(codes, sample), ...parameters };
}

const isNamedType = (dtype: string): boolean =>
  ggufTypeNamed(dtype) !== undefined || [...SAFETENSORS_TYPES.values()].some(({ name }) => name === dtype);

/** The tensor as its file has it, if that can be said in the terms of an `Item`. */
export async function storedItem(listing: Listing): Promise<Item | undefined> {
  const { name, values } = listing;
  const stored = storedOf(listing);
  if (listing.form === 'blocks') return { name, values: copiedArray(values, stored) };
  if (listing.form === 'refused') {
    const isWhole = listing.indexBytes === undefined && listing.isRowMajor !== false && isNamedType(stored.dtype);
    const array = tightArrayOf(listing);
    const undecoded = listing.sign ?? listing.reason;
    if (array) return { name, values: tightArray(array), undecoded };
    return isWhole ? { name, values: copiedArray(values, stored), undecoded } : undefined;
  }
  await listing.check?.();
  return listing.form === 'sparse' ? sparseItem(listing) : denseItem(listing);
}
