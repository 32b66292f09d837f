import { allocateArray, type Bytes } from './bytes.js';
import { FLOAT64, INT64, UINT64 } from './dtypes.js';
import type { Engine } from './exports.js';
import type { Grouping, Operand } from './operand.js';

const FIRST_LENGTH = 1024;

/** The entries of the frame that is being written, after their count. They go to whichever instance runs the call. */
let entries = new Float64Array(FIRST_LENGTH);

/**
 * The tensors and lists of one call, written in the order that bindings/frame.cpp reads them. Arguments are all read
 * before a frame is begun, so none of the caller's code runs while it is in use.
 */
export class Frame {
  /** The bytes of each tensor, by the number that the module knows them by. */
  protected readonly inputs: Bytes[] = [];
  private length = 1;

  /** Makes room for `count` entries, and returns where they start. */
  private reserve(count: number): number {
    const at = this.length;
    this.length += count;
    while (this.length > entries.length) grow();
    return at;
  }

  number(value: number | undefined): this {
    const at = this.reserve(1);
    entries[at] = value ?? Number.NaN;
    return this;
  }

  list(values: readonly number[] | undefined): this {
    if (!values) return this.number(undefined);
    const at = this.reserve(1 + values.length);
    const frame = entries;
    frame[at] = values.length;
    for (let i = 0; i < values.length; i++) frame[at + 1 + i] = values[i] as number;
    return this;
  }

  scalar(value: number | bigint | undefined): this {
    if (value === undefined) return this.number(undefined);
    if (typeof value === 'number') return this.number(FLOAT64.code).number(value).number(0);
    const pattern = BigInt.asUintN(64, value);
    return this.number((value < 0n ? INT64 : UINT64).code)
      .number(Number(pattern & 0xffffffffn))
      .number(Number(pattern >> 32n));
  }

  grouping({ axis, blockSize }: Grouping): this {
    const perAxis = typeof blockSize === 'object';
    return this.number(axis)
      .number(perAxis ? undefined : blockSize)
      .list(perAxis ? blockSize : undefined);
  }

  /** One array, as a `TensorView`. */
  tensor(operand: Operand | undefined): this {
    if (!operand) return this.number(undefined);
    const { bytes } = operand;
    const at = this.reserve(7);
    const frame = entries;
    frame[at] = this.inputs.push(bytes) - 1;
    frame[at + 1] = bytes.byteLength;
    frame[at + 2] = operand.dtype.code;
    frame[at + 3] = operand.bitOrder ?? Number.NaN;
    frame[at + 4] = operand.rowBytes ?? Number.NaN;
    frame[at + 5] = operand.bitOffset ?? Number.NaN;
    frame[at + 6] = operand.byteOrder ?? Number.NaN;
    return this.list(operand.shape);
  }

  /** A tensor of any form, as an `AnyTensor`. */
  operand(operand: Operand | undefined): this {
    const parameters = operand?.parameters;
    const sparsity = operand?.sparsity;
    this.tensor(operand).tensor(parameters?.scale);
    if (parameters) {
      this.tensor(parameters.zeroPoint).tensor(parameters.offset).tensor(parameters.codebook);
      this.grouping(parameters).tensor(parameters.groupIndex);
    }
    this.number(operand?.ggmlType).number(sparsity?.levels.length);
    if (!sparsity) return this;
    for (const level of sparsity.levels) this.number(level.size).tensor(level.segments).tensor(level.indices);
    this.list(sparsity.traversalOrder).list(sparsity.blockMap).list(sparsity.shape);
    return this.scalar(sparsity.fill).number(Number(sparsity.groupsFollowEntries));
  }

  protected sendTo(engine: Engine): void {
    const { length } = this;
    if (length > engine.frameCapacity) {
      engine.frameCapacity = Math.max(FIRST_LENGTH, length);
      engine.frameStart = engine.exports.reserveFrame(engine.frameCapacity) / Float64Array.BYTES_PER_ELEMENT;
      if (engine.frameStart === 0) throw new RangeError('the arguments do not fit');
    }
    const { frameStart } = engine;
    const { doubles } = engine.heap;
    const frame = entries;
    doubles[frameStart] = length;
    for (let i = 1; i < length; i++) doubles[frameStart + i] = frame[i] as number;
  }
}

function grow(): void {
  const longer = allocateArray(Float64Array, 2 * entries.length) as Float64Array<ArrayBuffer>;
  longer.set(entries);
  entries = longer;
}
