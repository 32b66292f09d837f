import { TensorError } from '../../core/errors.js';
import { publicCall, refuse } from '../../core/refuse.js';

const LONGEST_QUOTE = 200;

export function refuseFile(message: string, cause?: unknown): never {
  return refuse('FORMAT', message, cause);
}

export const isFileRefusal = (error: unknown): error is TensorError =>
  error instanceof TensorError && error.code === 'FORMAT';

/** Text from a file, kept short and to one line. */
export function quote(text: string): string {
  return JSON.stringify(text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}…` : text);
}

/** Puts `context` before the message of a refusal. */
export async function within<Result>(context: string, run: () => Promise<Result>): Promise<Result> {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof TensorError)) throw error;
    throw new TensorError(error.code, `${context}: ${error.message}`, 'cause' in error ? error : undefined);
  }
}

/** A public function that waits. Its arguments are all read before it does, as any other function's are. */
export async function asyncCall<Given extends { readonly signal?: AbortSignal | undefined }, Result>(
  name: string,
  readArguments: () => Given,
  run: (given: Given) => Promise<Result>,
): Promise<Result> {
  const given = publicCall(name, readArguments);
  given.signal?.throwIfAborted();
  try {
    return await within(name, () => run(given));
  } finally {
    // Whatever became of the work, an abort rejects with the signal's own reason.
    given.signal?.throwIfAborted();
  }
}

/** Once the caller's arguments are checked, whatever a kernel refuses came from the file. */
export async function blamingFile<Result>(run: () => Promise<Result>): Promise<Result> {
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof TensorError) || ['FORMAT', 'IO', 'LIMIT', 'STATE'].includes(error.code)) throw error;
    return refuseFile(error.message, error.cause);
  }
}

export function allocate<Data>(type: { new (length: number): Data; name: string }, length: number): Data {
  try {
    return new type(length);
  } catch (error) {
    return refuse('LIMIT', `${type.name}(${length}) cannot be allocated; read it in parts, with rows`, error);
  }
}
