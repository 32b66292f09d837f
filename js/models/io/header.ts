import { refuse } from '../../core/refuse.js';
import type { Job } from './job.js';
import { checkLimit, MAX_HEADER_BYTES } from './limits.js';
import { PIECE_BYTES } from './plan.js';
import { checkRange, type Region } from './region.js';
import { HEAD_BYTES } from './remote-file.js';

const PAGE_BYTES = 4096;
/** A read that continues an earlier one is this many times as long. */
const GROWTH = 8;
/** Over a network, a hop this short still continues it. */
const REMOTE_HOP_PAGES = 32;
/** A file this small is read whole once its header has proved to lie all over it. */
const SMALL_FILE_BYTES = 2 * PIECE_BYTES;
const SCATTERED_LOADS = { local: 10, remote: 4 };
/** What any header may unfold to, and a small heap holds. A large file may have more. */
const FREE_BYTES = 2 ** 26;
const MAX_CACHED_BYTES = 2 ** 24;
/** About what a string costs beyond its characters. */
const TEXT_OVERHEAD = 32;
/** Parts of a header may be shared, so it may unfold to more than the file's size, but not without bound. */
const MAX_UNFOLDING = 32;

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

export interface Span {
  readonly start: number;
  readonly end: number;
}

interface Chunk {
  readonly start: number;
  readonly bytes: Uint8Array;
}

/** Serves the many small reads of a header from few reads of the file, and bounds how much is made of them. */
export class Header {
  readonly #pages = new Map<number, Chunk>();
  #cachedBytes = 0;
  #spent = 0;
  #loads = 0;

  constructor(
    readonly file: Region,
    readonly job: Job,
  ) {}

  /** Accounts for memory or work that the header asks for. */
  spend(bytes: number): void {
    const { size } = this.file;
    const limit = Math.min(MAX_HEADER_BYTES, FREE_BYTES + size, PAGE_BYTES + MAX_UNFOLDING * size);
    this.#spent += bytes;
    if (this.#spent > limit)
      refuse('LIMIT', `the header unfolds to more than ${limit} bytes, the limit for a file of this size`);
  }

  /** At least `length` bytes from `offset`, and what else is at hand. They belong to the cache. */
  async atLeast(offset: number, length: number, what: string): Promise<Uint8Array> {
    checkRange(this.file.size, offset, length, what);
    const { start, bytes } = this.#cached(offset, length) ?? (await this.#load(offset, length));
    return bytes.subarray(offset - start);
  }

  /** A long run of known length, which is neither cached nor read beyond. It must not be changed. */
  async exactly(offset: number, length: number): Promise<Uint8Array> {
    const chunk = this.#cached(offset, length);
    return (
      chunk?.bytes.subarray(offset - chunk.start, offset - chunk.start + length) ??
      this.file.read(offset, length, this.job)
    );
  }

  async view(offset: number, length: number, what: string): Promise<DataView> {
    const bytes = await this.atLeast(offset, length, what);
    this.spend(length);
    return new DataView(bytes.buffer, bytes.byteOffset, length);
  }

  async text({ start, end }: Span, what: string): Promise<string> {
    checkRange(this.file.size, start, end - start, what);
    checkLimit(end - start, MAX_HEADER_BYTES, `the length of ${what}`);
    return this.decode((await this.atLeast(start, end - start, what)).subarray(0, end - start));
  }

  decode(bytes: Uint8Array): string {
    this.spend(bytes.length + TEXT_OVERHEAD);
    return utf8.decode(bytes);
  }

  #cached(offset: number, length: number): Chunk | undefined {
    const chunk = this.#pages.get(Math.floor(offset / PAGE_BYTES));
    return chunk && offset + length <= chunk.start + chunk.bytes.length ? chunk : undefined;
  }

  /** The nearest chunk from `page` on, in the direction of `step`, that a read there would continue. */
  #neighbour(page: number, step: number): Chunk | undefined {
    const reach = this.file.isRemote ? REMOTE_HOP_PAGES : 1;
    for (let i = 0; i <= reach; i++) {
      const chunk = this.#pages.get(page + i * step);
      if (chunk) return chunk;
    }
    return undefined;
  }

  /** What to read for the sake of some bytes. */
  #plan(offset: number, length: number): Span {
    const { size, isRemote } = this.file;
    if (size <= SMALL_FILE_BYTES && this.#loads >= SCATTERED_LOADS[isRemote ? 'remote' : 'local'])
      return { start: 0, end: size };
    let firstPage = Math.floor(offset / PAGE_BYTES);
    let endPage = Math.ceil((offset + length) / PAGE_BYTES);
    const before = this.#neighbour(firstPage, -1);
    // A FlatBuffer is continued backwards.
    const after = before ? undefined : this.#neighbour(endPage - 1, 1);
    const wanted = Math.max(isRemote ? HEAD_BYTES : 0, GROWTH * ((before ?? after)?.bytes.length ?? 0));
    for (let left = Math.min(PIECE_BYTES, wanted) / PAGE_BYTES - (endPage - firstPage); left > 0; left--) {
      if (!after && !this.#pages.has(endPage)) endPage++;
      if (after && firstPage > 0 && !this.#pages.has(firstPage - 1)) firstPage--;
    }
    return { start: firstPage * PAGE_BYTES, end: Math.min(endPage * PAGE_BYTES, size) };
  }

  async #load(offset: number, length: number): Promise<Chunk> {
    if (length === 0) return { start: offset, bytes: new Uint8Array(0) };
    const { start, end } = this.#plan(offset, length);
    this.#loads++;
    const chunk = { start, bytes: await this.file.read(start, end - start, this.job) };
    if (this.#cachedBytes > MAX_CACHED_BYTES) {
      this.#pages.clear();
      this.#cachedBytes = 0;
    }
    this.#cachedBytes += end - start;
    for (let at = start; at < end; at += PAGE_BYTES) this.#pages.set(at / PAGE_BYTES, chunk);
    return chunk;
  }
}
