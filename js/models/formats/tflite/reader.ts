import { TensorError } from '../../../api.js';
import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { type Region, subregion } from '../../io/region.js';
import { checkShape, mostTensors } from '../../tensors/limits.js';
import {
  type Contents,
  denseForm,
  type Listing,
  orFault,
  orRefusal,
  refused,
  sparseForm,
} from '../../tensors/listing.js';
import type { Scaling } from '../../tensors/scaling.js';
import { type ElementType, type StoredArray, storedArray, supported, unsupported } from '../../tensors/stored-array.js';
import { Table, type Tables } from './flatbuffer.js';
import { dependsOnUse, interpret, type NarrowWeight } from './narrow-weights.js';
import { readScaling } from './scaling.js';
import { BUFFER, COMPRESSION, METADATA, MODEL, SUBGRAPH, TENSOR, TENSOR_TYPES } from './schema.js';
import { describeSparsity, indexBytesOf, readSparsity, sparseStorage } from './sparsity.js';
import { findUses } from './uses.js';

/** About what a listed tensor costs, which keeps a few shared tables from unfolding into very many. */
const LISTING_BYTES = 128;

interface BufferData {
  readonly start: number;
  readonly bytes: Region;
}

type FindBuffer = (index: number) => Promise<BufferData>;

interface Subgraph {
  readonly tensors: Tables;
  readonly findBuffer: FindBuffer;
  /** The indices of tensors that hold keys into a table of values. */
  readonly compressed: ReadonlySet<number> | undefined;
}

async function readBuffer(file: Region, buffers: Tables, index: number): Promise<BufferData> {
  // Buffer 0 is the empty one, which a model without weights may leave out.
  if (index === 0 && buffers.length === 0) return { start: 0, bytes: subregion(file, 0, 0, 'buffer 0') };
  const buffer = await buffers.at(index, 'a buffer');
  const start = await buffer.uint64(BUFFER.offset);
  // A FlatBuffer ends at 2 GiB, so larger models keep their data after it. An offset of 1 is a placeholder.
  if (start <= 1) return buffer.vector(BUFFER.data, 1, `buffer ${index}`);
  return { start, bytes: subregion(file, start, await buffer.uint64(BUFFER.size), `buffer ${index}`) };
}

async function describe(tensor: Table): Promise<{ name: string; shape: number[]; type: ElementType }> {
  const name = await tensor.text(TENSOR.name, "a tensor's name");
  const typeId = await tensor.uint8(TENSOR.type);
  return {
    name,
    shape: checkShape(name, await tensor.sizes(TENSOR.shape, `the shape of ${quote(name)}`)),
    type: TENSOR_TYPES[typeId] ?? unsupported(`TFLite type ${typeId}`),
  };
}

async function findArray(subgraph: Subgraph, index: number, what: string): Promise<StoredArray> {
  const tensor = await subgraph.tensors.at(index, what);
  const { bytes } = await subgraph.findBuffer(await tensor.int32(TENSOR.buffer));
  if (bytes.size === 0) refuseFile(`${what} is not a constant`);
  const quantization = await tensor.table(TENSOR.quantization);
  const { shape, type } = await describe(tensor);
  // Not following a parameter's own parameters also ends any cycle.
  const refuseNested = (): never => refuseFile(`${what} is itself quantized, sparse or compressed`);
  if (quantization && (await readScaling(quantization, shape, refuseNested))) refuseNested();
  if (subgraph.compressed?.has(index) || (await tensor.table(TENSOR.sparsity))) refuseNested();
  return storedArray(bytes, type, shape);
}

async function list(subgraph: Subgraph, index: number): Promise<NarrowWeight | undefined> {
  const tensor = await subgraph.tensors.at(index, 'a tensor');
  const { bytes: values } = await subgraph.findBuffer(await tensor.int32(TENSOR.buffer));
  const sparsityTable = await tensor.table(TENSOR.sparsity);
  const isExternal = (await tensor.int32(TENSOR.external)) !== 0;
  if (values.size === 0 && !sparsityTable && !isExternal) return undefined;

  const { name, shape, type } = await describe(tensor);
  const sparsity = sparsityTable && (await readSparsity(sparsityTable));
  // The runtime ignores a scale on these, which training may have left behind.
  const isScalable = !/^(b?float(16|32|64)|bool)$/.test(type.name);
  const quantization = isScalable ? await tensor.table(TENSOR.quantization) : undefined;
  const formAs = (element: ElementType, scaling: Scaling | undefined) =>
    sparsity
      ? sparseForm(sparseStorage(sparsity, values, element, shape), scaling)
      : denseForm(storedArray(values, element, shape), scaling);
  const form = await orRefusal(async () => {
    if (isExternal) refuseFile('its data is in an external buffer, which is not supported');
    if (subgraph.compressed?.has(index)) refuseFile("it uses TFLite Micro's compression, which is not supported");
    return formAs(
      type,
      quantization && (await readScaling(quantization, shape, (i, what) => findArray(subgraph, i, what))),
    );
  });
  const encoding = sparsity ? `${type.name}, ${describeSparsity(sparsity, shape)}` : type.name;
  const indexBytes = sparsity && indexBytesOf(sparsity);
  const isRowMajor = form.form !== 'refused';
  const listing = {
    name,
    shape,
    encoding,
    stored: { dtype: type.name, shape },
    values,
    isRowMajor,
    indexBytes,
    ...form,
  };
  return { listing, quantization, asSigned: (scaling) => formAs(supported('int8'), scaling) };
}

/** Appends the constants of a subgraph to `listings`. Its operators are read only if a tensor's meaning depends on them. */
async function listSubgraph(
  header: Header,
  model: Table,
  table: Table,
  subgraph: Subgraph,
  listings: Listing[],
): Promise<void> {
  const narrow = new Map<number, NarrowWeight & { at: number }>();
  for (let index = 0; index < subgraph.tensors.length; index++) {
    const found = await list(subgraph, index);
    if (!found) continue;
    if (dependsOnUse(found.listing)) narrow.set(index, { ...found, at: listings.length });
    header.spend(LISTING_BYTES);
    checkLimit(listings.push(found.listing), mostTensors(header.file.size), 'the number of tensors');
  }
  if (narrow.size === 0) return;
  const uses = await orFault(async () =>
    findUses(table, await model.tables(MODEL.operatorCodes, 'the operator codes'), narrow.keys()),
  );
  for (const [index, weight] of narrow) {
    const read =
      uses instanceof TensorError ? uses : await orFault(() => interpret(header, weight, uses.get(index) ?? new Set()));
    listings[weight.at] = read instanceof TensorError ? refused(weight.listing, read.message) : read;
  }
}

async function readCompressed(header: Header, { start }: BufferData): Promise<Set<number>[]> {
  const root = await Table.pointedAt(header, start);
  const sets: Set<number>[] = [];
  for await (const subgraph of await root.tables(COMPRESSION.subgraphs, 'the compression metadata')) {
    header.spend(LISTING_BYTES);
    const indices = new Set<number>();
    for await (const entry of await subgraph.tables(COMPRESSION.lookupTensors, 'the compression metadata')) {
      indices.add(await entry.int32(COMPRESSION.tensor));
    }
    sets.push(indices);
  }
  return sets;
}

export async function readTflite(header: Header): Promise<Contents> {
  const model = await Table.pointedAt(header, 0);
  const buffers = await model.tables(MODEL.buffers, 'the list of buffers');
  // One region for each buffer, by which a tensor is known to be another's scales.
  const found = new Map<number, BufferData>();
  const findBuffer: FindBuffer = async (index) => {
    if (!found.has(index)) found.set(index, await readBuffer(header.file, buffers, index));
    return found.get(index) as BufferData;
  };

  const metadata: Record<string, unknown> = {
    version: await model.int32(MODEL.version),
    description: await model.text(MODEL.description, 'the description'),
  };
  let compressed: Set<number>[] = [];
  for await (const entry of await model.tables(MODEL.metadata, 'the list of metadata')) {
    const name = await entry.text(METADATA.name, 'a metadata name');
    const buffer = await findBuffer(await entry.int32(METADATA.buffer));
    if (name === 'COMPRESSION_METADATA') compressed = await readCompressed(header, buffer);
    if (name === 'min_runtime_version') {
      const padded = await header.text({ start: buffer.start, end: buffer.start + buffer.bytes.size }, name);
      metadata[name] = padded.split('\0', 1)[0];
    }
  }

  const listings: Listing[] = [];
  const subgraphs = await model.tables(MODEL.subgraphs, 'the list of subgraphs');
  if (subgraphs.length === 0) refuseFile('the TFLite model has no subgraph');
  for (let i = 0; i < subgraphs.length; i++) {
    const table = await subgraphs.at(i, 'a subgraph');
    const tensors = await table.tables(SUBGRAPH.tensors, 'a list of tensors');
    await listSubgraph(header, model, table, { tensors, findBuffer, compressed: compressed[i] }, listings);
  }
  return { listings, metadata };
}
