import { refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { withStrayBytes } from './text.js';

/** Rounded above 2^53, where it is too large for any use. */
const uint64At = (view: DataView, at: number): number =>
  view.getUint32(at, true) + view.getUint32(at + 4, true) * 2 ** 32;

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

  async uint64(what: string): Promise<number> {
    return uint64At(await this.take(8, what), 0);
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
    const text = await this.header.text({ start, end: this.position }, what);
    return withStrayBytes(text, (await this.header.atLeast(start, length, what)).subarray(0, length));
  }

  /** A vocabulary has too many strings to wait for each, so all that are at hand are decoded at once. */
  async texts(count: number, what: string): Promise<string[]> {
    const texts: string[] = [];
    while (texts.length < count) {
      texts.push(await this.text(what));
      const bytes = await this.header.atLeast(this.position, 0, what);
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      let at = 0;
      while (texts.length < count && at + 8 <= bytes.length) {
        const end = at + 8 + uint64At(view, at);
        if (end > bytes.length) break;
        const encoded = bytes.subarray(at + 8, end);
        texts.push(withStrayBytes(this.header.decode(encoded), encoded));
        at = end;
      }
      this.position += at;
    }
    return texts;
  }
}
