import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { type Region, subregion } from '../../io/region.js';
import { checkShape, MAX_RANK, mostTensors } from '../../tensors/limits.js';
import { type Contents, denseForm, type Form, type Listing, refusal } from '../../tensors/listing.js';
import { countOf } from '../../tensors/stored-array.js';
import { Cursor } from './cursor.js';
import { readMetadata } from './metadata.js';
import { GGUF_TYPES, type GgufType } from './types.js';

const DEFAULT_ALIGNMENT = 32;
/** A name's length, a rank, a type and an offset. */
const SMALLEST_TENSOR_INFO = 24;

interface TensorInfo {
  readonly name: string;
  readonly shape: number[];
  readonly typeId: number;
  readonly offset: number;
}

async function checkVersion(cursor: Cursor): Promise<void> {
  const view = await cursor.take(8, 'the GGUF version');
  const version = view.getUint32(4, true);
  if (version === 2 || version === 3) return;
  if ([2, 3].includes(view.getUint32(4))) refuseFile('the file is big-endian GGUF; expected little-endian');
  refuseFile(`the GGUF version is ${version}; expected 2 or 3`);
}

async function readTensorInfo(cursor: Cursor): Promise<TensorInfo> {
  const name = await cursor.text("a tensor's name");
  const what = `the description of ${quote(name)}`;
  const rank = await cursor.uint32(what);
  checkLimit(rank, MAX_RANK, `the rank of ${quote(name)}`);
  const sizes: number[] = [];
  while (sizes.length < rank) sizes.unshift(await cursor.uint64(what));
  return { name, shape: checkShape(name, sizes), typeId: await cursor.uint32(what), offset: await cursor.uint64(what) };
}

function storedBytes({ name, shape }: TensorInfo, type: GgufType): number {
  const width = shape.at(-1) ?? 1;
  if (width % type.blockValues !== 0)
    refuseFile(`${quote(name)} has rows of ${width}; expected whole ${type.name} blocks of ${type.blockValues}`);
  return (countOf(shape) / type.blockValues) * type.blockBytes;
}

function formOf(values: Region, { shape, typeId }: TensorInfo): Form {
  const type = GGUF_TYPES[typeId];
  if (type?.dtype) return denseForm({ bytes: values, dtype: type.dtype, shape });
  if (type?.blockType) return { form: 'blocks', ggmlType: type.blockType };
  return refusal(`its GGML type, ${type?.name ?? typeId}, is not supported`);
}

/** Reads one file, which may be a part of a split model. */
export async function readGgufFile(header: Header): Promise<Contents> {
  const cursor = new Cursor(header);
  await checkVersion(cursor);
  const count = await cursor.count(SMALLEST_TENSOR_INFO, 'the number of tensors');
  checkLimit(count, mostTensors(header.file.size), 'the number of tensors');
  const { metadata, types } = await readMetadata(cursor);
  const infos: TensorInfo[] = [];
  while (infos.length < count) infos.push(await readTensorInfo(cursor));

  const alignment = metadata['general.alignment'] ?? DEFAULT_ALIGNMENT;
  if (typeof alignment !== 'number' || !Number.isInteger(alignment) || alignment < 1)
    refuseFile('general.alignment is not a positive whole number');
  const dataStart = Math.ceil(cursor.position / alignment) * alignment;
  // A tensor of an unknown type is taken to reach as far as the next one.
  const offsets = infos.map(({ offset }) => offset).sort((a, b) => a - b);
  const ends = new Map(offsets.map((offset, i) => [offset, offsets[i + 1] ?? header.file.size - dataStart]));

  const listings = infos.map((info): Listing => {
    const { name, shape, typeId, offset } = info;
    if (offset % alignment !== 0)
      refuseFile(`${quote(name)} is at offset ${offset}; expected a multiple of the alignment, ${alignment}`);
    const type = GGUF_TYPES[typeId];
    const size = type ? storedBytes(info, type) : (ends.get(offset) as number) - offset;
    const values = subregion(header.file, dataStart + offset, size, `the data of ${quote(name)}`);
    const encoding = type?.name ?? `GGML type ${typeId}`;
    return {
      name,
      shape,
      encoding,
      values,
      isRowMajor: type !== undefined,
      metadataTypes: types,
      ...formOf(values, info),
    };
  });
  return { listings, metadata };
}
