// The two containers of torch.save: a zip archive, and before it, pickles that are followed by the storages.
import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit, MAX_HEADER_BYTES } from '../../io/limits.js';
import { latin1 } from '../../io/lookalikes.js';
import { foundRegion, type Region, readAll, subregion } from '../../io/region.js';
import type { ElementType } from '../../tensors/stored-array.js';
import { readZipDirectory, type ZipMember } from '../zip/directory.js';
import { memberRegion } from '../zip/member.js';
import { DEFLATED } from '../zip/records.js';
import { CutShort, Global, isName, Unpickler } from './pickle.js';
import { typeOfStorage } from './types.js';

const PICKLE_NAME = /^([^/]*\/)?data\.pkl$/;
/** The heap that any pickle may take. That of a large file may take more. */
const FREE_BYTES = 2 ** 26;
const MOST_BYTES = 2 ** 29;
const FIRST_READ_BYTES = 2 ** 16;
/** In the older container, each storage starts with its number of elements. */
const COUNT_BYTES = 8;

export class Storage {
  constructor(
    readonly type: ElementType,
    readonly bytes: Region,
    readonly isDeflated = false,
  ) {}
}

export interface Saved {
  /** What was pickled, each with what the names of its tensors start with. */
  readonly roots: readonly (readonly [prefix: string[], value: unknown])[];
  readonly isBigEndian: boolean;
}

interface StorageId {
  readonly type: ElementType;
  readonly key: string;
  readonly size: number;
  readonly view: unknown;
}

export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
export const findPickle = (members: readonly ZipMember[]): ZipMember | undefined =>
  members.find(({ name }) => PICKLE_NAME.test(name));

const widthOf = ({ bits = 8 }: ElementType): number => Math.ceil(bits / 8);

function unpicklerOf(bytes: Uint8Array, { file }: Header, open: (id: StorageId) => Storage): Unpickler {
  function resolve(id: unknown): unknown {
    const [kind, maker, key, , count, view] = Array.isArray(id) ? id : [];
    // The class of a module, with its source.
    if (kind === 'module') return maker;
    if (kind !== 'storage' || !(maker instanceof Global) || !isName(key) || !isCount(count))
      refuseFile('the pickle refers to something other than a storage; the file is damaged');
    const type = typeOfStorage(maker.path);
    return open({ type, key, size: count * widthOf(type), view });
  }
  return new Unpickler(bytes, { resolve, mostBytes: Math.min(MOST_BYTES, FREE_BYTES + Math.floor(file.size / 8)) });
}

function refuseCut(error: unknown): never {
  if (error instanceof CutShort) refuseFile('the pickle is cut short; the file is truncated or damaged');
  throw error;
}

export async function readArchive(header: Header): Promise<Saved> {
  const { file, job } = header;
  const directory = await readZipDirectory(header);
  const main = findPickle(directory) ?? refuseFile('the zip archive has no data.pkl, so it is no PyTorch checkpoint');
  const root = main.name.slice(0, -'data.pkl'.length);
  const members = new Map(directory.map((member) => [member.name, member]));

  async function readMember(name: string): Promise<Uint8Array | undefined> {
    const member = members.get(root + name);
    checkLimit(member?.size ?? 0, Math.min(MAX_HEADER_BYTES, FREE_BYTES + file.size), `the size of ${name}`);
    return member && readAll(memberRegion(file, member), job);
  }

  async function load(name: string): Promise<unknown> {
    const regions = new Map<string, Region>();
    function open({ type, key, size }: StorageId): Storage {
      const member = members.get(`${root}${name}/${key}`) ?? refuseFile(`the storage ${quote(key)} is missing`);
      const whole = regions.get(key) ?? memberRegion(file, member);
      regions.set(key, whole);
      return new Storage(type, subregion(whole, 0, size, `the storage ${quote(key)}`), member.method === DEFLATED);
    }
    const bytes = await readMember(`${name}.pkl`);
    return bytes && unpicklerOf(bytes, header, open).load();
  }

  // TorchScript keeps the weights of a frozen module as constants.
  const loading = Promise.all([load('data'), load('constants'), readMember('byteorder')]);
  const [data, constants, mark] = await loading.catch(refuseCut);
  const order = mark ? latin1(mark.subarray(0, 8)) : 'little';
  if (order !== 'little' && order !== 'big') refuseFile(`the byte order is ${quote(order)}; expected little or big`);
  return {
    roots: [
      [[], data],
      [['constants'], constants],
    ],
    isBigEndian: order === 'big',
  };
}

/** The storages follow five pickles, in the order that the last one gives. */
function loadLegacy(bytes: Uint8Array, header: Header): unknown {
  const { file } = header;
  const unplaced = new Map<unknown, Storage>();
  const records = new Map<unknown, Region>();

  async function find({ key, type, size }: StorageId): Promise<Region> {
    const record = records.get(key) as Region;
    const { buffer, byteOffset } = await record.read(0, COUNT_BYTES);
    if (Number(new DataView(buffer, byteOffset).getBigUint64(0, true)) * widthOf(type) !== size)
      refuseFile(`the storage ${quote(key)} is not where the pickle puts it; the file is damaged`);
    return subregion(record, COUNT_BYTES, size, 'a storage');
  }

  function open(id: StorageId): Storage {
    const { key, type, size, view } = id;
    const whole =
      unplaced.get(key) ??
      new Storage(
        type,
        foundRegion(file, size, () => find(id)),
      );
    unplaced.set(key, whole);
    if (!Array.isArray(view)) return whole;
    const [, first, count] = view;
    if (!isCount(first) || !isCount(count)) refuseFile(`the view of the storage ${quote(key)} is damaged`);
    return new Storage(type, subregion(whole.bytes, first * widthOf(type), count * widthOf(type), 'a view'));
  }

  const unpickler = unpicklerOf(bytes, header, open);
  const [, , , value, keys] = Array.from({ length: 5 }, () => unpickler.load());
  let at = unpickler.position;
  for (const key of Array.isArray(keys) ? keys : []) {
    const { size } = unplaced.get(key)?.bytes ?? refuseFile('the file lists a storage that its pickle lacks');
    records.set(key, subregion(file, at, COUNT_BYTES + size, `the storage ${quote(key)}`));
    unplaced.delete(key);
    at += COUNT_BYTES + size;
  }
  for (const key of unplaced.keys()) refuseFile(`the storage ${quote(key as string)} is missing`);
  return value;
}

/** Nothing says where the pickles end, so more is read until they do. */
export async function readLegacy(header: Header): Promise<Saved> {
  const { size } = header.file;
  for (let length = FIRST_READ_BYTES; ; length *= 4) {
    checkLimit(Math.min(length, size), MAX_HEADER_BYTES, 'the length of the pickle');
    try {
      const bytes = await header.exactly(0, Math.min(length, size));
      return { roots: [[[], loadLegacy(bytes, header)]], isBigEndian: false };
    } catch (error) {
      if (!(error instanceof CutShort) || length >= size) refuseCut(error);
    }
  }
}
