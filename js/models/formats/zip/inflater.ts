import { TensorError } from '../../../api.js';
import { reasonOf } from '../../../core/refuse.js';
import { quote, refuseFile } from '../../io/errors.js';
import type { Region } from '../../io/region.js';
import type { ZipMember } from './directory.js';

const GZIP_HEADER = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0];
const FIRST_READ_BYTES = 2 ** 12;
const MAX_READ_BYTES = 2 ** 21;
/** A stream inflates all that it is given, asked or not, and that can be a thousand times as much. */
const FEED_BYTES = 2 ** 15;

/** Frames a member as gzip, whose trailer makes the platform check its CRC. */
async function* asGzip(deflated: Region, { crc, size }: ZipMember): AsyncGenerator<Uint8Array> {
  yield Uint8Array.from(GZIP_HEADER);
  for (let at = 0; at < deflated.size; ) {
    const length = Math.min(deflated.size - at, FIRST_READ_BYTES + 4 * at, MAX_READ_BYTES);
    const bytes = await deflated.read(at, length);
    for (let fed = 0; fed < length; fed += FEED_BYTES) yield bytes.subarray(fed, fed + FEED_BYTES);
    at += length;
  }
  yield new Uint8Array(Uint32Array.of(crc, size).buffer);
}

/** One pass over a deflated member, which goes no further than it is asked to. */
export class Inflater {
  readonly #member: ZipMember;
  readonly #input: AsyncGenerator<Uint8Array>;
  readonly #writer: WritableStreamDefaultWriter;
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;
  /** Resolves when the stream has taken all that it was given. Absent once there is nothing more to give. */
  #hungry: Promise<void> | undefined = Promise.resolve();
  #chunk: Uint8Array = new Uint8Array();
  #chunkStart = 0;
  #failure: unknown;

  constructor(deflated: Region, member: ZipMember) {
    const { readable, writable } = new DecompressionStream('gzip');
    this.#member = member;
    this.#input = asGzip(deflated, member);
    this.#writer = writable.getWriter();
    this.#reader = readable.getReader();
  }

  /** Calls must not overlap, and `offset` must not go back. The call that reaches the end checks the whole member. */
  async fill(bytes: Uint8Array, offset: number, signal?: AbortSignal): Promise<Uint8Array> {
    for (let filled = 0; filled < bytes.length; ) {
      signal?.throwIfAborted();
      const from = offset + filled - this.#chunkStart;
      const part = this.#chunk.subarray(from, from + bytes.length - filled);
      bytes.set(part, filled);
      filled += part.length;
      if (filled === bytes.length) break;
      const next = (await this.#next()) ?? this.#refuse('inflates to less than its stated size');
      this.#chunkStart += this.#chunk.length;
      this.#chunk = next;
    }
    const { size } = this.#member;
    if (offset + bytes.length === size && (this.#chunkStart + this.#chunk.length > size || (await this.#next())))
      this.#refuse('inflates to more than its stated size');
    return bytes;
  }

  close(): void {
    this.#reader.cancel().catch(() => undefined);
  }

  async #next(): Promise<Uint8Array | undefined> {
    if (this.#failure) throw this.#failure;
    const next = this.#reader.read();
    try {
      while (this.#hungry && !(await Promise.race([next, this.#hungry]))) {
        const { done, value } = await this.#input.next();
        // A failure of the stream shows in `next`.
        const taken = (done ? this.#writer.close() : this.#writer.write(value)).catch(() => undefined);
        this.#hungry = done ? undefined : taken;
      }
      return (await next).value;
    } catch (error) {
      if (error instanceof TensorError) {
        this.#failure = error;
        throw error;
      }
      return this.#refuse(`cannot be inflated: ${reasonOf(error)}`, error);
    }
  }

  #refuse(fault: string, cause?: unknown): never {
    return refuseFile(`the member ${quote(this.#member.name)} ${fault}; the file is damaged`, cause);
  }
}
