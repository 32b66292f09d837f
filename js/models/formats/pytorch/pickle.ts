// Reads Python's pickle format as data, by the opcodes of pickletools. Nothing that a pickle names is called.
import { refuse } from '../../../core/refuse.js';
import { refuseFile } from '../../io/errors.js';

/** A class, a function or a constant, by its module and name. */
export class Global {
  constructor(readonly path: string) {}
}

/** What a call would have made, and what was then put into it. */
export class Instance {
  state: unknown;
  elements?: unknown[];
  items?: Map<unknown, unknown>;

  constructor(
    readonly maker: string,
    readonly args: readonly unknown[],
  ) {}
}

/** The bytes end before the pickle does. */
export class CutShort extends Error {}

export interface Unpickling {
  /** About the heap that it may take. */
  readonly mostBytes: number;
  /** Gives what a persistent id stands for. */
  resolve(id: unknown): unknown;
}

/** About the heap that each takes. */
const COSTS = { opcode: 8, container: 64, map: 192, entry: 32 };
const NEWLINE = 0x0a;
const LONGEST_INTEGER = 8;
const LONGEST_NAME = 1024;

export const isName = (value: unknown): value is string => typeof value === 'string' && value.length <= LONGEST_NAME;

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** Lists, tuples and sets are arrays, and dictionaries are Maps. */
export class Unpickler {
  position = 0;
  readonly #view: DataView;
  readonly #memo = new Map<number, unknown>();
  readonly #stack: unknown[] = [];
  readonly #marks: number[] = [];
  #spent = 0;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly unpickling: Unpickling,
  ) {
    this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Reads the next of the pickles that the bytes hold. */
  load(): unknown {
    this.#memo.clear();
    for (;;) {
      const opcode = String.fromCharCode(this.#unsigned(1));
      this.#spend(COSTS.opcode);
      if (opcode === '.') return this.#pop();
      if (!this.#rearrange(opcode)) this.#stack.push(this.#literal(opcode));
    }
  }

  #literal(opcode: string): unknown {
    switch (opcode) {
      case 'N':
        return null;
      case '\x88':
        return true;
      case '\x89':
        return false;
      case 'K':
        return this.#unsigned(1);
      case 'M':
        return this.#unsigned(2);
      case 'J':
        return this.#view.getInt32(this.#skip(4), true);
      case 'G':
        return this.#view.getFloat64(this.#skip(8));
      case 'I':
      case 'L':
        return Number.parseInt(this.#line(), 10);
      case '\x8a':
        return this.#integer(this.#counted(1));
      case '\x8b':
        return this.#integer(this.#counted(4));
      // 'U' and 'T' are the strings of Python 2.
      case 'U':
      case '\x8c':
        return this.#text(this.#counted(1));
      case 'T':
      case 'X':
        return this.#text(this.#counted(4));
      case '\x8d':
        return this.#text(this.#counted(8));
      case 'C':
        return this.#counted(1);
      case 'B':
        return this.#counted(4);
      case '\x8e':
      case '\x96':
        return this.#counted(8);
      case 'h':
        return this.#recall(this.#unsigned(1));
      case 'j':
        return this.#recall(this.#unsigned(4));
      default:
        this.#spend(COSTS.container);
        return this.#compound(opcode);
    }
  }

  #compound(opcode: string): unknown {
    switch (opcode) {
      case ')':
      case ']':
      case '\x8f':
        return [];
      case '\x85':
      case '\x86':
      case '\x87':
        return this.#last(opcode.charCodeAt(0) - 0x84);
      case 't':
      case 'l':
      case '\x91':
        return this.#marked();
      case '}':
        return this.#newMap();
      case 'd':
        return this.#setItems(this.#marked(), this.#newMap());
      case 'c':
        return this.#global([this.#line(), this.#line()]);
      case '\x93':
        return this.#global(this.#last(2));
      case 'R':
      case '\x81':
        return this.#instance(this.#last(2));
      case '\x92':
        return this.#instance(this.#last(3));
      case 'o': {
        const [maker, ...args] = this.#marked();
        return this.#instance([maker, args]);
      }
      case 'Q':
        return this.unpickling.resolve(this.#pop());
      default:
        return this.#refuse(`the opcode 0x${opcode.charCodeAt(0).toString(16)} is not supported`);
    }
  }

  /** Runs an opcode that makes no value. For any other it gives false. */
  #rearrange(opcode: string): boolean {
    if (opcode === '\x80') this.#skip(1);
    else if (opcode === '\x95') this.#skip(8);
    else if (opcode === '(') this.#marks.push(this.#stack.length);
    else if (opcode === '0' && this.#marks.at(-1) !== this.#stack.length) this.#pop();
    else if (opcode === '0' || opcode === '1') this.#marked();
    else if (opcode === '2') this.#stack.push(this.#top());
    else if (opcode === 'q') this.#remember(this.#unsigned(1));
    else if (opcode === 'r') this.#remember(this.#unsigned(4));
    else if (opcode === '\x94') this.#remember(this.#memo.size);
    else if (opcode === 'a') this.#append(this.#last(1), this.#top());
    else if (opcode === 'e' || opcode === '\x90') this.#append(this.#marked(), this.#top());
    else if (opcode === 's') this.#setItems(this.#last(2), this.#top());
    else if (opcode === 'u') this.#setItems(this.#marked(), this.#top());
    else if (opcode === 'b') this.#build(this.#pop(), this.#top());
    else return false;
    return true;
  }

  #global(names: unknown[]): Global {
    if (!names.every(isName)) this.#refuse('a class has no name');
    const path = names.join('.');
    this.#spend(path.length);
    return new Global(path);
  }

  #instance([maker, args]: unknown[]): Instance {
    if (!Array.isArray(args)) this.#refuse('a call has no tuple of arguments');
    return new Instance(maker instanceof Global ? maker.path : '', args);
  }

  #append(values: unknown[], target: unknown): void {
    if (target instanceof Instance) target.elements ??= [];
    const list = target instanceof Instance ? target.elements : target;
    if (!Array.isArray(list)) this.#refuse('elements are added to what is not a list');
    this.#spend(COSTS.container);
    for (const value of values) list.push(value);
  }

  #setItems(pairs: unknown[], target: unknown): unknown {
    if (target instanceof Instance) target.items ??= this.#newMap();
    const map = target instanceof Instance ? target.items : target;
    if (!(map instanceof Map) || pairs.length % 2 !== 0) this.#refuse('items are set on what is not a dictionary');
    this.#spend(COSTS.entry * pairs.length);
    for (let i = 0; i < pairs.length; i += 2) map.set(pairs[i], pairs[i + 1]);
    return target;
  }

  #build(state: unknown, target: unknown): void {
    if (!(target instanceof Instance)) this.#refuse('a state is given to what is not an object');
    target.state = state;
  }

  #newMap(): Map<unknown, unknown> {
    this.#spend(COSTS.map);
    return new Map();
  }

  #remember(key: number): void {
    this.#spend(COSTS.entry);
    this.#memo.set(key, this.#top());
  }

  #recall(key: number): unknown {
    return this.#memo.has(key) ? this.#memo.get(key) : this.#refuse(`the memo has no entry ${key}`);
  }

  #need(count: number): void {
    if (this.#stack.length - count < (this.#marks.at(-1) ?? 0)) this.#refuse('the stack is empty');
  }

  #top(): unknown {
    this.#need(1);
    return this.#stack.at(-1);
  }

  #pop(): unknown {
    this.#need(1);
    return this.#stack.pop();
  }

  #last(count: number): unknown[] {
    this.#need(count);
    return this.#stack.splice(-count);
  }

  #marked(): unknown[] {
    return this.#stack.splice(this.#marks.pop() ?? this.#refuse('there is no mark'));
  }

  /** Gives the position of what it skips. */
  #skip(length: number): number {
    if (this.position + length > this.bytes.length) throw new CutShort();
    this.position += length;
    return this.position - length;
  }

  #unsigned(length: number): number {
    const start = this.#skip(length);
    let value = 0;
    for (let at = this.position - 1; at >= start; at--) value = 256 * value + (this.bytes[at] as number);
    return value;
  }

  #counted(lengthBytes: number): Uint8Array {
    this.#spend(2 * COSTS.container);
    return this.bytes.subarray(this.#skip(this.#unsigned(lengthBytes)), this.position);
  }

  #line(): string {
    const end = this.bytes.indexOf(NEWLINE, this.position);
    if (end < 0) throw new CutShort();
    return this.#text(this.bytes.subarray(this.#skip(end + 1 - this.position), end));
  }

  #text(bytes: Uint8Array): string {
    this.#spend(bytes.length);
    return utf8.decode(bytes);
  }

  /** One that is too long to be a size or a position stays bytes. */
  #integer(bytes: Uint8Array): number | Uint8Array {
    if (bytes.length > LONGEST_INTEGER) return bytes;
    const unsigned = bytes.reduceRight((value, byte) => 256n * value + BigInt(byte), 0n);
    return Number(BigInt.asIntN(8 * bytes.length, unsigned));
  }

  #spend(bytes: number): void {
    const { mostBytes } = this.unpickling;
    this.#spent += bytes;
    if (this.#spent > mostBytes)
      refuse('LIMIT', `the pickle unfolds to more than ${mostBytes} bytes, the limit for a file of this size`);
  }

  #refuse(fault: string): never {
    return refuseFile(`${fault}, at offset ${this.position} of the pickle; the file is damaged`);
  }
}
