// The format knows nothing of quantization, so a scheme is told by the names that its tool gives to tensors.

import type { Job } from '../io/job.js';
import type { Codes } from '../tensors/codes.js';
import type { DenseForm, ElementForm, Label } from '../tensors/listing.js';
import type { Rows } from '../tensors/rows.js';
import type { Config } from './config.js';
import type { Checkpoint, Entry } from './entries.js';

/** The tensors of one weight, by the roles that its scheme gives them. */
export type WeightEntries<Needed extends string, Optional extends string = never> = Record<'codes' | Needed, Entry> &
  Partial<Record<Optional, Entry | undefined>>;

export interface Context extends Checkpoint {
  /** Undefined where no config states any. It is refused where the config is damaged. */
  config(): Promise<Config | undefined>;
}

export type Weight = Pick<Label, 'shape' | 'encoding' | 'indexBytes' | 'isRowMajor'> & ElementForm;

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
  /** Whether its tensors name their tool, so that a damaged config does not count against them. */
  readonly isSelfDescribed?: boolean;
  /** Tells the scheme from others that use the same names. */
  matches?(weight: WeightEntries<Needed, Optional>): boolean;
  /** Refuses what does not fit, and what is left open without a config. */
  describe(weight: WeightEntries<Needed, Optional>, context: Context): Weight | Promise<Weight>;
}

/** A weight whose codes or parameters have to be rearranged or computed first. */
export function readingBy(read: (rows: Rows, job?: Job) => Promise<Codes>): DenseForm {
  return { form: 'quantized', storage: { read } };
}
