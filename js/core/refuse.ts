import { type ErrorCode, TensorError } from './errors.js';

let running: string | undefined;

/** A `TensorError` whose message starts with the public function that is running, if one is. */
export function refusal(code: ErrorCode, message: string, cause?: unknown): TensorError {
  return new TensorError(
    code,
    running ? `${running}: ${message}` : message,
    cause === undefined ? undefined : { cause },
  );
}

export function refuse(code: ErrorCode, message: string, cause?: unknown): never {
  throw refusal(code, message, cause);
}

export function refuseValue(code: ErrorCode, name: string, given: unknown, expected: string): never {
  return refuse(code, `${name} is ${describe(given)}; expected ${expected}`);
}

/** Runs the body of a public function, so that whatever goes wrong in it is a `TensorError` with its name. */
export function publicCall<Result>(name: string, body: () => Result): Result {
  const outer = running;
  running = name;
  try {
    return body();
  } catch (error) {
    if (error instanceof TensorError) throw error;
    // Only the caller's own getters and proxies throw anything else.
    return refuse('ARGUMENT', `an argument could not be read: ${reasonOf(error)}`, error);
  } finally {
    running = outer;
  }
}

/** Runs `body`, and adds to a refusal what only the wrapper knows. */
export function explaining<Result>(context: string, body: () => Result): Result {
  try {
    return body();
  } catch (error) {
    if (!(error instanceof TensorError)) throw error;
    throw new TensorError(error.code, `${error.message} (${context})`, 'cause' in error ? error : undefined);
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : describe(error);
}

/** A short text for any value, which runs as little of the caller's code as it can. */
export function describe(value: unknown): string {
  if (typeof value === 'string') return `'${value.length > 60 ? `${value.slice(0, 60)}...` : value}'`;
  if (typeof value === 'function') return 'a function';
  if (typeof value !== 'object' || value === null) return String(value).slice(0, 60);
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
}
