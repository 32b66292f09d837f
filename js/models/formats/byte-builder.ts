const encoder = /* @__PURE__ */ new TextEncoder();

type Setter = Extract<keyof DataView, `set${string}`>;

/** Collects a header's little-endian fields. */
export class ByteBuilder {
  length = 0;
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);

  /** Adds `size` zeros, and says where they start. */
  skip(size: number): number {
    this.length += size;
    if (this.length > this.#bytes.length) {
      const longer = new Uint8Array(2 * this.length);
      longer.set(this.#bytes);
      this.#bytes = longer;
      this.#view = new DataView(longer.buffer);
    }
    return this.length - size;
  }

  field(setter: Setter, size: number, value: number | bigint): this {
    const at = this.skip(size);
    this.#view[setter](at, (setter.includes('Big') ? BigInt(value) : Number(value)) as never, true);
    return this;
  }

  uint16(...values: number[]): this {
    for (const value of values) this.field('setUint16', 2, value);
    return this;
  }

  uint32(...values: number[]): this {
    for (const value of values) this.field('setUint32', 4, value);
    return this;
  }

  uint64(...values: number[]): this {
    for (const value of values) this.field('setBigUint64', 8, value);
    return this;
  }

  bytes(bytes: Uint8Array): this {
    const at = this.skip(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  /** As UTF-8, with no array in between, since a vocabulary is many short strings. */
  text(text: string): this {
    const at = this.skip(3 * text.length);
    this.length = at + encoder.encodeInto(text, this.#bytes.subarray(at)).written;
    return this;
  }

  /** Puts a uint64 before what `add` adds, with its count of bytes. */
  counted(add: () => void): this {
    const at = this.skip(8);
    add();
    this.#view.setUint32(at, this.length - at - 8, true);
    return this;
  }

  finish(): Uint8Array {
    return this.#bytes.slice(0, this.length);
  }
}

export const utf8 = (text: string): Uint8Array => encoder.encode(text);
