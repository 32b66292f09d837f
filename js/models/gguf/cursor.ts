import { refuseFile } from '../errors.js';
import type { Header } from '../header.js';

/** Reads a GGUF header from front to back. */
export class Cursor {
  position = 0;

  constructor(readonly header: Header) {}

  take(length: number, what: string): Promise<DataView> {
    this.position += length;
    return this.header.view(this.position - length, length, what);
  }

  async uint32(what: string): Promise<number> {
    return (await this.take(4, what)).getUint32(0, true);
  }

  /** Rounded above 2^53, where it is too large for any use. */
  async uint64(what: string): Promise<number> {
    const view = await this.take(8, what);
    return view.getUint32(0, true) + view.getUint32(4, true) * 2 ** 32;
  }

  /** A count of things that each take at least `entryBytes` of what is left. */
  async count(entryBytes: number, what: string): Promise<number> {
    const count = await this.uint64(what);
    const left = this.header.file.size - this.position;
    if (count * entryBytes > left)
      refuseFile(`${what} is ${count}, more than the ${left} bytes left can hold; the file is truncated or damaged`);
    return count;
  }

  async text(what: string): Promise<string> {
    const length = await this.uint64(what);
    const start = this.position;
    this.position += length;
    return this.header.text({ start, end: this.position }, what);
  }
}
