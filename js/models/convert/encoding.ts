// The type that one tensor is rounded to: what it makes of a batch of numbers, and which numbers it can hold.
import {
  cast,
  dequantize,
  dequantizeGgml,
  type EncodableGgmlType,
  type QuantizedDType,
  quantize,
  quantizeGgml,
  summarize,
  type Tensor,
  TensorError,
} from '../../api.js';
import { GGML_TYPES } from '../../generated/tables.js';
import type { Structure } from '../tensors/structure.js';
import type { Numbers } from './numbers.js';

export type Encoding =
  | { readonly kind: 'float'; readonly type: 'float32' | 'float16' | 'bfloat16' }
  | { readonly kind: 'ggml'; readonly type: EncodableGgmlType }
  | { readonly kind: 'scaled'; readonly type: QuantizedDType; readonly blockSize: number };

export interface Batch {
  readonly numbers: Numbers;
  /** The length of its rows, each of which starts a block. */
  readonly width: number;
  readonly encoding: Encoding;
}

/** Gives each batch's arrays, in order. A batch's numbers last until it asks for the next. */
export type EncodeAll = (batches: AsyncIterable<Batch>) => AsyncIterable<Structure<Tensor>>;

export function encode({ numbers, width, encoding }: Batch): Structure<Tensor> {
  if (encoding.kind === 'float') return { values: cast(numbers, encoding.type) };
  const rows = { data: numbers, shape: [numbers.length / width, width] };
  if (encoding.kind === 'ggml') {
    const { data } = quantizeGgml(rows, encoding.type);
    return { values: { data, dtype: 'uint8', shape: [data.length] } };
  }
  const { data, dtype, shape, bitOrder, scale, zeroPoint } = quantize(rows, encoding.type, {
    blockSize: encoding.blockSize,
  });
  return { values: { data, dtype, shape, ...(bitOrder && { bitOrder }) }, scale, zeroPoint };
}

export async function* encodeHere(batches: AsyncIterable<Batch>): AsyncGenerator<Structure<Tensor>> {
  for await (const batch of batches) yield encode(batch);
}

/** What becomes of a value in a block that also holds its negative. It is not finite where the type overflows. */
function roundTrip(value: number, encoding: Encoding): number {
  const block = new Float64Array(encoding.kind === 'ggml' ? GGML_TYPES[encoding.type].blockValues : 2);
  block.set([value, -value]);
  try {
    if (encoding.kind === 'float') return cast(cast(block, encoding.type), 'float64').data[0] as number;
    if (encoding.kind === 'ggml') return dequantizeGgml(quantizeGgml(block, encoding.type)).data[0] as number;
    return dequantize(quantize(block, encoding.type)).data[0] as number;
  } catch (error) {
    if (error instanceof TensorError && error.code === 'VALUE') return Number.NaN;
    throw error;
  }
}

/** The share of its largest value that a tensor may lose to underflow, beyond the type's usual rounding. */
const MOST_UNDERFLOW = 1 / 16;

/** How far a tensor's numbers reach, which decides whether a type holds them. */
export class Reach {
  #largest = 0;
  #isFinite = true;

  add(numbers: Numbers | Tensor): void {
    const { min, max, nans, infinities } = summarize(numbers);
    this.#largest = Math.max(this.#largest, -min || 0, max || 0);
    this.#isFinite &&= nans + infinities === 0;
  }

  /** Why the type does not hold the numbers, if it does not. */
  misfitIn(encoding: Encoding): string | undefined {
    const largest = this.#largest;
    const rounded = roundTrip(largest, encoding);
    if (!Number.isFinite(rounded) || (!this.#isFinite && encoding.kind !== 'float'))
      return `values that ${encoding.type} cannot hold`;
    if (largest === 0 || largest >= 1) return undefined;
    // A power of two changes no rounding but that of underflow.
    const usual = largest / 2 ** Math.floor(Math.log2(largest));
    const loss = Math.abs(rounded / largest - roundTrip(usual, encoding) / usual);
    return loss > MOST_UNDERFLOW ? `values so small that ${encoding.type} cannot hold them` : undefined;
  }
}
