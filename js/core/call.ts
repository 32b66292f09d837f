import { OUTPUT_NAMES, OUTPUTS_PER_LEVEL, REPLIES, STATUS_CODES } from '../generated/tables.js';
import type { Tensor } from '../types.js';
import { arenaFor } from './arenas.js';
import { type Bytes, bytesOf, overlaps } from './bytes.js';
import { currentEngine, discardEngine, loosenEngine } from './engine.js';
import { type ErrorCode, TensorError } from './errors.js';
import type { Engine, Exports } from './exports.js';
import { Frame } from './frame.js';
import { describe, reasonOf, refusal, refuse } from './refuse.js';
import { Transfer } from './transfer.js';

export type OutputName = (typeof OUTPUT_NAMES)[number];
export type ReplyName = (typeof REPLIES)[number];

const LIMIT = STATUS_CODES.indexOf('LIMIT');

const numbered = <Name extends string>(names: readonly Name[]) =>
  Object.fromEntries(names.map((name, number) => [name, number])) as Record<Name, number>;
const OUTPUT_NUMBERS = numbered(OUTPUT_NAMES);
const REPLY_NUMBERS = numbered(REPLIES);

/** One call into the module: its frame is written, it is run, and then what came back is read by name. */
export class Call extends Frame {
  private readonly out: Bytes | undefined;
  private transfer!: Transfer;

  constructor(out?: unknown) {
    super();
    this.out = out === undefined ? undefined : bytesOf(out, 'out');
    if (out !== undefined && !this.out) refuse('ARGUMENT', `out is ${describe(out)}; expected a TypedArray`);
  }

  /** Makes the call, and throws if it is refused. */
  run(operation: (exports: Exports) => number): this {
    const { inputs, out } = this;
    if (out && inputs.some((input) => overlaps(out, input)))
      refuse('ARGUMENT', 'out overlaps an input; expected an array of its own');
    let engine: Engine | undefined = arenaFor(inputs, out);
    let status = engine ? this.runOn(engine, operation) : LIMIT;
    // An arena cannot grow, so a call that its reserve is too small for goes through windows.
    if (!engine || status === LIMIT) {
      engine = currentEngine();
      status = this.runOn(engine, operation);
    }
    const { failure } = this.transfer;
    if (failure instanceof TensorError) throw failure;
    if (failure) refuse('ARGUMENT', `a buffer was detached or shrunk during the call (${reasonOf(failure)})`, failure);
    if (status !== 0) refuse(STATUS_CODES[status] as ErrorCode, messageOf(engine));
    return this;
  }

  private runOn(engine: Engine, operation: (exports: Exports) => number): number {
    const { exports, heap, link } = engine;
    const transfer = new Transfer(heap, this.inputs, this.out);
    this.transfer = transfer;
    link.host = transfer;
    try {
      this.sendTo(engine);
      const status = operation(exports);
      if (heap.refresh().hasGrown) loosenEngine(engine);
      return status;
    } catch (error) {
      discardEngine(engine);
      transfer.failure = refusal(
        'LIMIT',
        `the module stopped, most likely for lack of memory (${reasonOf(error)})`,
        error,
      );
      return LIMIT;
    } finally {
      link.host = undefined;
    }
  }

  /** The output that `out` stands for: the whole of a plain result. */
  get result(): Tensor {
    return this.transfer.outputs[0] as Tensor;
  }

  /** Whether nothing came back but `result`. */
  get isPlain(): boolean {
    const { outputs, replies, sharedShapes } = this.transfer;
    return outputs.length === 1 && !replies && !sharedShapes;
  }

  output(name: OutputName, level = 0): Tensor | undefined {
    return this.transfer.outputs[level * OUTPUTS_PER_LEVEL + OUTPUT_NUMBERS[name]];
  }

  /** If the module answered with the argument's own array in place of an output: the shape to read it in. */
  sharedShape(name: OutputName, level = 0): number[] | undefined {
    return this.transfer.sharedShapes?.[level * OUTPUTS_PER_LEVEL + OUTPUT_NUMBERS[name]];
  }

  reply(name: ReplyName): number[] | undefined {
    return this.transfer.replies?.[REPLY_NUMBERS[name]];
  }
}

function messageOf({ exports, heap: { bytes } }: Engine): string {
  const start = exports.messageAddress();
  return String.fromCharCode(...bytes.subarray(start, bytes.indexOf(0, start)));
}
