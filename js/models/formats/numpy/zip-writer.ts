// A zip archive of stored members, in one pass: a member's CRC follows its bytes.
import { crc32Final, crc32Init, crc32Update } from '@foxglove/crc';
import { ByteBuilder, utf8 } from '../byte-builder.js';
import {
  DIRECTORY_END,
  DIRECTORY_ENTRY,
  IN_ZIP64,
  LOCAL_HEADER,
  STORED,
  ZIP64_END,
  ZIP64_FIELD,
  ZIP64_LOCATOR,
} from '../zip/records.js';

const DATA_DESCRIPTOR = 0x08074b50;
/** The name is UTF-8, and a data descriptor follows. */
const FLAGS = 0x808;
/** 1980-01-01, so that the same tensors give the same bytes. */
const DATE = 0x21;
const MOST_MEMBERS = 0xffff;
const VERSION = 20;
const ZIP64_VERSION = 45;

export interface Member {
  readonly name: string;
  readonly size: number;
  chunks(): AsyncGenerator<Uint8Array>;
}

function zip64Field(...values: number[]): Uint8Array {
  const field = new ByteBuilder();
  if (values.length > 0) field.uint16(ZIP64_FIELD, 8 * values.length).uint64(...values);
  return field.finish();
}

const narrowed = (value: number): number => Math.min(value, IN_ZIP64);

function addEnd(directory: ByteBuilder, count: number, start: number): void {
  const size = directory.length;
  if (count >= MOST_MEMBERS || start + size >= IN_ZIP64) {
    // The record's length leaves out its signature and the length itself.
    directory
      .uint32(ZIP64_END.signature)
      .uint64(ZIP64_END.length - 12)
      .uint16(ZIP64_VERSION, ZIP64_VERSION);
    directory.uint32(0, 0).uint64(count, count, size, start);
    directory
      .uint32(ZIP64_LOCATOR.signature, 0)
      .uint64(start + size)
      .uint32(1);
  }
  const shortCount = Math.min(count, MOST_MEMBERS);
  directory
    .uint32(DIRECTORY_END.signature)
    .uint16(0, 0, shortCount, shortCount)
    .uint32(narrowed(size), narrowed(start))
    .uint16(0);
}

export async function* zip(members: readonly Member[]): AsyncGenerator<Uint8Array> {
  const directory = new ByteBuilder();
  let offset = 0;
  for (const { name: text, size, chunks } of members) {
    const name = utf8(text);
    const isLarge = size >= IN_ZIP64;
    const version = isLarge || offset >= IN_ZIP64 ? ZIP64_VERSION : VERSION;
    const addFields = (record: ByteBuilder, crc: number, extra: Uint8Array): ByteBuilder =>
      record
        .uint16(version, FLAGS, STORED, 0, DATE)
        .uint32(crc, narrowed(size), narrowed(size))
        .uint16(name.length, extra.length);

    const sizes = isLarge ? [size, size] : [];
    const header = addFields(new ByteBuilder().uint32(LOCAL_HEADER.signature), 0, zip64Field(...sizes));
    yield header
      .bytes(name)
      .bytes(zip64Field(...sizes))
      .finish();
    let crc = crc32Init();
    for await (const chunk of chunks()) {
      crc = crc32Update(crc, chunk);
      yield chunk;
    }
    crc = crc32Final(crc);
    const descriptor = new ByteBuilder().uint32(DATA_DESCRIPTOR, crc)[isLarge ? 'uint64' : 'uint32'](size, size);
    yield descriptor.finish();

    const extra = zip64Field(...sizes, ...(offset >= IN_ZIP64 ? [offset] : []));
    addFields(directory.uint32(DIRECTORY_ENTRY.signature).uint16(version), crc, extra);
    directory.uint16(0, 0, 0).uint32(0, narrowed(offset)).bytes(name).bytes(extra);
    offset += header.length + size + descriptor.length;
  }
  addEnd(directory, members.length, offset);
  yield directory.finish();
}
