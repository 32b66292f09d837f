import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { type Job, type Region, subregion } from '../../io/region.js';
import { mostTensors } from '../../tensors/limits.js';
import {
  DEFLATED,
  DIRECTORY_END,
  DIRECTORY_ENTRY,
  ENCRYPTED_FLAG,
  IN_ZIP64,
  LOCAL_HEADER,
  STORED,
  ZIP64_END,
  ZIP64_FIELD,
  ZIP64_LOCATOR,
  type ZipRecord,
} from './records.js';

const LONGEST_COMMENT = 0xffff;

export interface ZipMember {
  readonly name: string;
  readonly flags: number;
  readonly method: number;
  readonly crc: number;
  readonly size: number;
  readonly compressedSize: number;
  /** Of its local header. */
  readonly offset: number;
}

const refuseZip = (fault: string): never => refuseFile(`the zip archive ${fault}; it is truncated or damaged`);
const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
const uint64 = (view: DataView, at: number): number => Number(view.getBigUint64(at, true));

function asRecord(bytes: Uint8Array, record: ZipRecord, offset: number): DataView {
  const view = viewOf(bytes);
  return view.getUint32(0, true) === record.signature ? view : refuseZip(`lacks a record at offset ${offset}`);
}

async function readRecord(header: Header, record: ZipRecord, offset: number): Promise<DataView> {
  return asRecord(await header.atLeast(offset, record.length, 'a record of the zip archive'), record, offset);
}

async function findDirectory({ file, job }: Header): Promise<{ start: number; size: number }> {
  const length = Math.min(file.size, ZIP64_LOCATOR.length + DIRECTORY_END.length + LONGEST_COMMENT);
  const tail = viewOf(await file.read(file.size - length, length, job));
  const has = (record: ZipRecord, at: number): boolean => at >= 0 && tail.getUint32(at, true) === record.signature;
  let end = length - DIRECTORY_END.length;
  while (!has(DIRECTORY_END, end))
    if (--end < 0)
      refuseFile(
        'the file is a zip archive, as PyTorch checkpoints and .npz files are, but truncated: it has no directory',
      );

  const locator = end - ZIP64_LOCATOR.length;
  if (!has(ZIP64_LOCATOR, locator))
    return { start: tail.getUint32(end + 16, true), size: tail.getUint32(end + 12, true) };
  const offset = uint64(tail, locator + 8);
  const wideEnd = asRecord(await file.read(offset, ZIP64_END.length, job), ZIP64_END, offset);
  return { start: uint64(wideEnd, 48), size: uint64(wideEnd, 40) };
}

/** Returns a function to call on each size and offset in turn, which widens those that stand in `extra`. */
function widening(extra: DataView): (value: number) => number {
  let at = 0;
  while (at + 4 <= extra.byteLength && extra.getUint16(at, true) !== ZIP64_FIELD)
    at += 4 + extra.getUint16(at + 2, true);
  at += 4;
  return (value) => {
    if (value !== IN_ZIP64) return value;
    at += 8;
    return at <= extra.byteLength ? uint64(extra, at - 8) : refuseZip('lacks a ZIP64 field');
  };
}

/** The central directory is read, since a local header need not have the sizes. */
async function listMembers(header: Header): Promise<ZipMember[]> {
  const { start, size } = await findDirectory(header);
  const members: ZipMember[] = [];
  for (let at = start; at < start + size; ) {
    const entry = await readRecord(header, DIRECTORY_ENTRY, at);
    const [nameLength, extraLength] = [entry.getUint16(28, true), entry.getUint16(30, true)];
    at += DIRECTORY_ENTRY.length;
    const rest = await header.atLeast(at, nameLength + extraLength, 'a name in the zip archive');
    at += nameLength + extraLength + entry.getUint16(32, true);
    const widen = widening(viewOf(rest.subarray(nameLength, nameLength + extraLength)));
    members.push({
      name: header.decode(rest.subarray(0, nameLength)),
      flags: entry.getUint16(8, true),
      method: entry.getUint16(10, true),
      crc: entry.getUint32(16, true),
      size: widen(entry.getUint32(24, true)),
      compressedSize: widen(entry.getUint32(20, true)),
      offset: widen(entry.getUint32(42, true)),
    });
    checkLimit(members.length, mostTensors(header.file.size), 'the number of members');
  }
  // Members that share their bytes could inflate to any multiple of the file.
  if (members.reduce((sum, member) => sum + member.compressedSize, 0) > header.file.size)
    refuseZip('is smaller than its members');
  return members;
}

/** Its members tell an archive's format, and then serve that format's reader. */
const directories = new WeakMap<Header, Promise<ZipMember[]>>();

export function readZipDirectory(header: Header): Promise<ZipMember[]> {
  const directory = directories.get(header) ?? listMembers(header);
  directories.set(header, directory);
  return directory;
}

/** A member's bytes as the archive has them, stored or deflated. */
export async function findMemberBytes(file: Region, member: ZipMember, job?: Job): Promise<Region> {
  const { flags, method, offset, compressedSize } = member;
  const name = `the member ${quote(member.name)}`;
  if (flags & ENCRYPTED_FLAG) refuseFile(`${name} is encrypted`);
  if (method !== STORED && method !== DEFLATED)
    refuseFile(`${name} has the compression method ${method}; expected it stored or deflated`);
  if (method === STORED && member.size !== compressedSize) refuseZip(`states two sizes for ${name}`);
  const local = asRecord(await file.read(offset, LOCAL_HEADER.length, job), LOCAL_HEADER, offset);
  const start = offset + LOCAL_HEADER.length + local.getUint16(26, true) + local.getUint16(28, true);
  return subregion(file, start, compressedSize, name);
}
