// The format knows nothing of quantization, so a scheme is told by the names that its tool gives to tensors.

import { dequantize, type Quantized, type Tensor, type TensorLike } from '../../api.js';
import type { Job } from '../io/job.js';
import type { Listing } from '../tensors/listing.js';
import type { Rows } from '../tensors/rows.js';
import type { Checkpoint, Entry } from './entries.js';
import type { Settings } from './settings.js';

/** The tensors of one weight, by the roles that its scheme gives them. */
export type Parts<Needed extends string, Optional extends string = never> = Record<'codes' | Needed, Entry> &
  Partial<Record<Optional, Entry | undefined>>;

export interface Context extends Checkpoint {
  /** Undefined where no config states any. It is refused where the config is damaged. */
  settings(): Promise<Settings | undefined>;
}

export type Weight = Pick<Listing, 'shape' | 'encoding' | 'layout' | 'decoder' | 'indexBytes' | 'isRowMajor'>;

/** The names of a weight's tensors share a stem, and differ in the endings given here. */
export interface Scheme<Needed extends string = never, Optional extends string = never> {
  readonly name: string;
  /** The element types that the codes may be stored as. */
  readonly types: RegExp;
  readonly ending: string;
  /** The weight's ending where it is not quantized, if that differs. */
  readonly plainEnding?: string;
  readonly needed: Record<Needed, string>;
  readonly optional?: Record<Optional, string>;
  /** Tells the scheme from others that use the same names. */
  matches?(parts: Parts<Needed, Optional>): boolean;
  /** Refuses what does not fit, and what is left open without a config. */
  describe(parts: Parts<Needed, Optional>, context: Context): Weight | Promise<Weight>;
}

/** `groupIndex` gives the group of each position of the last axis, in place of `blockSize`. */
export type Codes = Quantized & { groupIndex?: TensorLike | undefined };

export function toFloats({ data, dtype, shape, bitOrder, rowBytes, ...parameters }: Codes, out?: Float32Array): Tensor {
  return dequantize({ data, dtype, shape, bitOrder, rowBytes }, { ...parameters, out });
}

/** How to read a weight whose codes or parameters have to be rearranged or computed first. */
export function readingBy(read: (rows: Rows, job?: Job) => Promise<Codes>): Pick<Weight, 'layout' | 'decoder'> {
  async function readQuantized(rows: Rows, job?: Job): Promise<Tensor> {
    const codes = await read(rows, job);
    // A `Quantized` cannot carry a group index.
    return codes.groupIndex ? toFloats(codes) : codes;
  }
  return {
    layout: { storage: { kind: 'dense', read: readQuantized } },
    decoder: { decode: async (rows, out, job) => void toFloats(await read(rows, job), out) },
  };
}
