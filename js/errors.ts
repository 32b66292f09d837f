import { shared } from './runtime/shared.js';

/** In the order of `ErrorCode` in C++, which starts at 1. */
export const ERROR_CODES = ['ARGUMENT', 'DTYPE', 'SHAPE', 'VALUE', 'INDEX', 'FORMAT', 'STATE', 'LIMIT'] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** Every refusal. The library stays usable after one. */
export interface TensorError extends Error {
  readonly code: ErrorCode;
}

export interface TensorErrorConstructor {
  new (code: ErrorCode, message: string, options?: { cause?: unknown }): TensorError;
  readonly prototype: TensorError;
}

shared.TensorError ??= class TensorError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }

  override get name(): string {
    return 'TensorError';
  }
};
export const TensorError: TensorErrorConstructor = shared.TensorError as TensorErrorConstructor;
