import { isRecord } from '../../core/options.js';
import { refuseValue } from '../../core/refuse.js';

/** Stops waiting for `work` when the signal aborts, and rejects with its reason. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return work;
  // Node warns of more than ten listeners on one signal. Old browsers, which lack `any`, do not.
  const own = AbortSignal.any?.([signal]) ?? signal;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    own.addEventListener('abort', abort);
    if (signal.aborted) abort();
    work.then(resolve, reject).finally(() => own.removeEventListener('abort', abort));
  });
}

export async function pause(milliseconds: number, signal: AbortSignal | undefined): Promise<void> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  try {
    await unlessAborted(new Promise((resolve) => (timer = setTimeout(resolve, milliseconds))), signal);
  } finally {
    clearTimeout(timer);
  }
}

export function readSignal(value: unknown): AbortSignal | undefined {
  if (value === undefined || (isRecord(value) && typeof value.throwIfAborted === 'function'))
    return value as AbortSignal | undefined;
  return refuseValue('ARGUMENT', 'signal', value, 'an AbortSignal');
}
