import type { Bytes } from './bytes.js';
import type { DTypeInfo } from './dtypes.js';

/**
 * A tensor argument of any form, read once. Whether its bytes fit its shape is for the module to say. They are its
 * elements, its codes, its GGML blocks, or the values of a sparse tensor.
 */
export interface Operand {
  readonly bytes: Bytes;
  readonly dtype: DTypeInfo;
  readonly shape: number[] | undefined;
  /** An index into `BIT_ORDERS`. */
  readonly bitOrder: number | undefined;
  readonly rowBytes: number | undefined;
  readonly bitOffset?: number | undefined;
  /** An index into `BYTE_ORDERS`. */
  readonly byteOrder?: number | undefined;
  readonly parameters: Parameters | undefined;
  /** The type's number in GGUF. `shape` is then that of the numbers. */
  readonly ggmlType?: number | undefined;
  readonly sparsity?: Sparsity | undefined;
}

export interface Grouping {
  readonly axis?: number | undefined;
  readonly blockSize?: number | number[] | undefined;
}

export interface Parameters extends Grouping {
  readonly scale: Operand;
  readonly zeroPoint?: Operand | undefined;
  readonly offset?: Operand | undefined;
  readonly codebook?: Operand | undefined;
  readonly groupIndex?: Operand | undefined;
}

export interface Level {
  readonly size: number | undefined;
  /** Both are absent on a dense level. */
  readonly segments: Operand | undefined;
  readonly indices: Operand | undefined;
}

export interface Sparsity {
  readonly levels: readonly Level[];
  readonly traversalOrder: number[] | undefined;
  readonly blockMap: number[] | undefined;
  readonly shape: number[] | undefined;
  readonly fill: number | bigint | undefined;
  /** Whether the operand's parameters are those of its values, and not of the dense shape. */
  readonly groupsFollowEntries: boolean;
}

/** An operand with the array of `stored`. Naming every key keeps all operands alike to the engine. */
export function operandOf(
  stored: Operand,
  parameters: Parameters | undefined,
  ggmlType?: number,
  sparsity?: Sparsity,
): Operand {
  const { bytes, dtype, shape, bitOrder, rowBytes, bitOffset, byteOrder } = stored;
  return { bytes, dtype, shape, bitOrder, rowBytes, bitOffset, byteOrder, parameters, ggmlType, sparsity };
}
