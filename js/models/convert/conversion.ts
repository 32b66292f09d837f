// What a conversion is asked for, and what it comes to: some files, and an account of each tensor.
import type { EncodeAll } from './encoding.js';
import type { Target } from './target.js';
import { WRITABLE_FORMATS } from './write.js';

export const CONVERTIBLE_FORMATS = [...WRITABLE_FORMATS, 'onnx'] as const;
export type ConvertibleFormat = (typeof CONVERTIBLE_FORMATS)[number];

export interface ConvertedTensor {
  /** In the new file. */
  readonly name: string;
  /** Its `encoding` in the model. */
  readonly from: string;
  /** Its type in the new file. */
  readonly to: string;
  /** Why it is not as was asked. */
  readonly reason?: string;
}

export interface TensorAccount extends ConvertedTensor {
  /** Its name in the model. */
  readonly source: string;
  readonly shape: readonly number[];
  /** False if it is copied as stored. */
  readonly isChanged: boolean;
  /** In the new file, with its scales. */
  readonly byteLength: number;
}

export interface OutputFile {
  /** The request's `fileName`, or one that is made from it. */
  readonly name: string;
  readonly chunks: AsyncGenerator<Uint8Array>;
}

/** Its files are to be read once each, in order. */
export interface Conversion {
  readonly files: readonly OutputFile[];
  readonly tensors: readonly TensorAccount[];
  /** What else the user should know, a line each. */
  readonly notes: readonly string[];
}

export interface ConversionRequest {
  readonly format: ConvertibleFormat;
  readonly target: Target | undefined;
  readonly keep: readonly RegExp[];
  readonly signal: AbortSignal | undefined;
  /** Only the tensors that match one of these, if there are any. */
  readonly match?: readonly RegExp[];
  /** Without one, the result has to be one file. */
  readonly fileName?: string;
  /** The most bytes in a part of a GGUF model. */
  readonly splitSize?: number | undefined;
  /**
   * Skips the pass that finds the tensors whose numbers the new type does not hold. If there is one, a file ends in a
   * `VALUE` error, so this is for a caller who can start again.
   */
  readonly isHasty?: boolean;
  readonly encodeAll?: EncodeAll;
  /** What a refusal adds on how to do without a tensor. */
  readonly advise?: (name: string) => string;
}
