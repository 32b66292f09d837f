// Takes apart a tensor of an opened model. Its bytes stay in their file until they are written.
import { type SparseTensor, type Tensor, TensorError, tensor } from '../../api.js';
import { refuse } from '../../core/refuse.js';
import { ggufTypeNamed } from '../formats/gguf/types.js';
import { bytesIn, CHUNK_BYTES, type Item, type Part } from '../formats/item.js';
import { blamingFile, quote, within } from '../io/errors.js';
import { startJob } from '../io/job.js';
import { once } from '../io/once.js';
import type { Region } from '../io/region.js';
import { SAFETENSORS_TYPES } from '../schemes/entries.js';
import { denseStorage, isPlain, type Layout, type Listing, partsOf, refusalOf } from '../tensors/listing.js';
import { Pieces, tightArrayOf } from '../tensors/pieces.js';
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
  method: 'read' | 'readFloat32',
  { dtype, bitOrder }: Omit<Tensor, 'data' | 'shape'>,
): Part {
  const { shape } = listing;
  const pieces = new Pieces(listing);
  async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
    for (const run of pieces.runs(bitOrder ? 8 : 1))
      yield bytesIn(await pieces.tensor[method]({ ...pieces.rowsOf(run), signal }));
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

async function sparseItem(listing: Listing, { storage, scaling, original }: Layout): Promise<Item | undefined> {
  if (storage.kind !== 'sparse' || (scaling && !hasOneGroup(scaling))) return undefined;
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

async function denseItem(listing: Listing, { storage, scaling }: Layout): Promise<Item | undefined> {
  if (storage.kind !== 'dense') return undefined;
  const { name, shape } = listing;
  const array = tightArrayOf(listing);
  const parameters = scaling ? parametersOf(scaling) : { wasPlain: true };
  if (array) return { name, values: arrayPart({ ...array, shape }), ...parameters };
  const form = await storage.read(shape.length === 0 ? [0, 1] : [0, 0], startJob());
  if ('scale' in form) return undefined;
  return { name, values: readPart({ ...listing, layout: { storage } }, 'read', form), ...parameters };
}

const isNamedType = (dtype: string): boolean =>
  ggufTypeNamed(dtype) !== undefined || [...SAFETENSORS_TYPES.values()].some(({ name }) => name === dtype);

/** The tensor as its file has it, if that can be said in the terms of an `Item`. */
async function storedItem(listing: Listing): Promise<Item | undefined> {
  const { name, layout, decoder, values, stored = { dtype: listing.encoding, shape: listing.shape } } = listing;
  const refusal = [decoder, layout].find((either) => either instanceof TensorError);
  if (refusal || !layout) {
    const isBlocks = (ggufTypeNamed(stored.dtype)?.blockValues ?? 1) > 1;
    const isWhole =
      refusal && listing.indexBytes === undefined && listing.isRowMajor !== false && isNamedType(stored.dtype);
    const array = tightArrayOf(listing);
    const undecoded = refusal && (listing.sign ?? refusal.message);
    if (array) return { name, values: arrayPart(array), undecoded };
    return isBlocks || isWhole ? { name, values: storedPart(values, stored), undecoded } : undefined;
  }
  const usable = layout as Layout;
  await usable.check?.();
  if (decoder && partsOf(listing).length > 0) return undefined;
  return (await denseItem(listing, usable)) ?? sparseItem(listing, usable);
}

function floatItem(listing: Listing): Item {
  const values = readPart(listing, 'readFloat32', { dtype: 'float32' });
  return { name: listing.name, values, isDecoded: !isPlain(listing) && partsOf(listing).length > 0 };
}

/** A part of a decoded weight, such as GPTQ's packed zero points, has no numbers but the ones that are stored. */
export function asStoredPart(listing: Listing): Listing {
  const { name, values, stored } = listing;
  const type = [...SAFETENSORS_TYPES.values()].find((each) => each.name === stored?.dtype);
  if (!refusalOf(listing) || !stored || !type?.dtype) return listing;
  const storage = denseStorage(storedArray(values, type, stored.shape));
  return { name, shape: stored.shape, encoding: type.name, values, layout: { storage } };
}

/** As stored if `canHold` agrees, and otherwise as float32. */
export function itemFromModel(listing: Listing, canHold: (item: Item) => boolean): Promise<Item> {
  return within(`tensor ${quote(listing.name)}`, async () => {
    const stored = await blamingFile(() => storedItem(listing));
    if (stored && canHold(stored)) return stored;
    const refusal = refusalOf(listing);
    if (refusal)
      refuse('DTYPE', `the format cannot hold it as it is stored, and it has no numbers: ${refusal.message}`);
    return floatItem(listing);
  });
}
