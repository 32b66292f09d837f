import { isRecord } from '../../core/options.js';
import { refuseValue } from '../../core/refuse.js';

// One listener serves all who wait on a signal, as Node warns of more than ten.
const waiters = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

function waitersOn(signal: AbortSignal): Set<(reason: unknown) => void> {
  const known = waiters.get(signal);
  if (known) return known;
  const rejects = new Set<(reason: unknown) => void>();
  waiters.set(signal, rejects);
  signal.addEventListener('abort', () => {
    for (const reject of rejects) reject(signal.reason);
  });
  return rejects;
}

/** Stops waiting for `work` when the signal aborts, and rejects with its reason. */
export function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const rejects = waitersOn(signal).add(reject);
    if (signal.aborted) reject(signal.reason);
    work.then(resolve, reject).finally(() => rejects.delete(reject));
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
