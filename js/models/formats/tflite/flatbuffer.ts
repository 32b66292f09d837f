// The flatbuffers package needs the whole file in memory, and reads zeros past its end. This reads slices, and checks.
import { refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { type Region, subregion } from '../../io/region.js';
import { MAX_RANK } from '../../tensors/limits.js';

/** A vtable starts with its own length and its table's. */
const VTABLE_PREFIX = 4;
/** No table that is read has more fields than this. */
const MAX_FIELDS = 16;

async function follow(header: Header, position: number): Promise<number> {
  return position + (await header.view(position, 4, 'a FlatBuffer offset')).getUint32(0, true);
}

/** A vector of tables, which are read when they are asked for. */
export class Tables {
  constructor(
    private readonly header: Header,
    private readonly start: number,
    readonly length: number,
  ) {}

  async at(index: number, what: string): Promise<Table> {
    if (index < 0 || index >= this.length) refuseFile(`${what} has the index ${index}, but there are ${this.length}`);
    return Table.pointedAt(this.header, this.start + 4 * index);
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Table> {
    for (let i = 0; i < this.length; i++) yield await this.at(i, 'a table');
  }
}

/** A FlatBuffer table, read by slices with every offset checked. Fields are given by their number in the schema. */
export class Table {
  private constructor(
    private readonly header: Header,
    private readonly position: number,
    private readonly vtable: DataView,
  ) {}

  static async pointedAt(header: Header, pointer: number): Promise<Table> {
    const position = await follow(header, pointer);
    const vtableAt = position - (await header.view(position, 4, 'a FlatBuffer table')).getInt32(0, true);
    const length = (await header.view(vtableAt, 2, 'a FlatBuffer vtable')).getUint16(0, true);
    if (length < VTABLE_PREFIX || length % 2 !== 0)
      refuseFile(`the FlatBuffer vtable at offset ${vtableAt} has the length ${length}; the file is damaged`);
    const used = Math.min(length, VTABLE_PREFIX + 2 * MAX_FIELDS);
    return new Table(header, position, await header.view(vtableAt, used, 'a FlatBuffer vtable'));
  }

  async uint8(field: number): Promise<number> {
    return (await this.#scalar(field, 1))?.getUint8(0) ?? 0;
  }

  async int32(field: number, absent = 0): Promise<number> {
    return (await this.#scalar(field, 4))?.getInt32(0, true) ?? absent;
  }

  async uint64(field: number): Promise<number> {
    return Number((await this.#scalar(field, 8))?.getBigUint64(0, true) ?? 0);
  }

  async table(field: number): Promise<Table | undefined> {
    const position = this.#find(field);
    return position === undefined ? undefined : Table.pointedAt(this.header, position);
  }

  async tables(field: number, what: string): Promise<Tables> {
    const { start, bytes } = await this.vector(field, 4, what);
    return new Tables(this.header, start, bytes.size / 4);
  }

  /** Finds a vector without reading its elements. An absent one is empty. */
  async vector(field: number, elementBytes: number, what: string): Promise<{ start: number; bytes: Region }> {
    const { header } = this;
    const position = this.#find(field);
    if (position === undefined) return { start: 0, bytes: subregion(header.file, 0, 0, what) };
    const start = (await follow(header, position)) + 4;
    const length = (await header.view(start - 4, 4, what)).getUint32(0, true);
    return { start, bytes: subregion(header.file, start, length * elementBytes, what) };
  }

  async text(field: number, what: string): Promise<string> {
    const { start, bytes } = await this.vector(field, 1, what);
    return this.header.text({ start, end: start + bytes.size }, what);
  }

  async int32s(field: number, what: string, limit = Number.POSITIVE_INFINITY): Promise<number[]> {
    const { start, bytes } = await this.vector(field, 4, what);
    const length = bytes.size / 4;
    checkLimit(length, limit, `the length of ${what}`);
    const view = await this.header.view(start, bytes.size, what);
    return Array.from({ length }, (_, i) => view.getInt32(4 * i, true));
  }

  /** A short vector, with an entry for each axis or sparse level. */
  sizes(field: number, what: string): Promise<number[]> {
    return this.int32s(field, what, 2 * MAX_RANK);
  }

  #find(field: number): number | undefined {
    const slot = VTABLE_PREFIX + 2 * field;
    const offset = slot < this.vtable.byteLength ? this.vtable.getUint16(slot, true) : 0;
    return offset === 0 ? undefined : this.position + offset;
  }

  #scalar(field: number, bytes: number): Promise<DataView> | undefined {
    const position = this.#find(field);
    return position === undefined ? undefined : this.header.view(position, bytes, 'a FlatBuffer field');
  }
}
