// The sources that a caller can give, other than bytes and URLs.
import { bytesOf } from '../../core/bytes.js';
import { readInteger } from '../../core/options.js';
import { reasonOf, refuse, refuseValue } from '../../core/refuse.js';
import { pause, unlessAborted } from './abort.js';
import { refuseFile } from './errors.js';
import { Lanes } from './lanes.js';
import type { Device } from './plan.js';
import type { Meter } from './progress.js';

const BLOB_LANES = 4;
/** What bytes cost at a caller's own source is not known, so few are wasted. */
const OWN_WIDEST_GAP = 256;
/** How long a read that was abandoned may still hold its source's buffer. */
const GRACE_MILLISECONDS = 1000;

interface Turns {
  readonly lanes: Lanes;
  abandoned?: Promise<unknown>;
}

/** By source, since one may serve several models. */
const turnsOf = new WeakMap<object, Turns>();

export function viewBytes(value: unknown, name: string): Uint8Array | undefined {
  const bytes = bytesOf(value, name);
  return bytes && new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function refuseRead(offset: number, length: number, error: unknown): never {
  return refuse('IO', `reading ${length} bytes at offset ${offset} failed: ${reasonOf(error)}`, error);
}

/** Copies what `read` gives before the lane is free again, as the source may reuse that memory. */
function copyingFill(turns: Turns, read: (offset: number, length: number) => unknown, meter?: Meter): Device['fill'] {
  return async (target, offset, signal) => {
    const { length } = target;
    if (turns.abandoned) await unlessAborted(turns.abandoned, signal);
    const reading = (async () => viewBytes(await read(offset, length), 'what it gave'))();
    const piece = await unlessAborted(reading, signal).catch((error) => {
      if (!signal?.aborted) refuseRead(offset, length, error);
      const grace = new AbortController();
      turns.abandoned = Promise.allSettled([pause(GRACE_MILLISECONDS, grace.signal)]);
      Promise.allSettled([reading]).then(() => grace.abort());
      throw error;
    });
    if (piece?.length !== length)
      refuseFile(`the source gave ${piece?.length ?? 'no'} bytes at offset ${offset}; expected ${length}`);
    target.set(piece);
    meter?.read(length);
  };
}

interface Reader {
  read(offset: number, length: number): unknown;
  readonly concurrency?: unknown;
}

/** Reads a Blob or a `{ size, read }`. Anything else gives undefined. */
export function deviceOf(source: unknown, name: string, meter?: Meter): Device | undefined {
  const object = Object(source) as Blob & Reader;
  const { size } = object;
  if (!Number.isSafeInteger(size) || size < 0) return undefined;
  if (typeof object.read === 'function') {
    const concurrency = readInteger(object.concurrency, `the concurrency of ${name}`, 'ARGUMENT') ?? 1;
    if (concurrency < 1) refuseValue('ARGUMENT', `the concurrency of ${name}`, concurrency, 'at least 1');
    const turns = turnsOf.get(object) ?? { lanes: new Lanes(concurrency) };
    turnsOf.set(object, turns);
    const fill = copyingFill(turns, (offset, length) => object.read(offset, length), meter);
    return { size, lanes: turns.lanes, isRemote: concurrency > 1, widestGap: OWN_WIDEST_GAP, fill };
  }
  if (typeof object.slice !== 'function' || typeof object.arrayBuffer !== 'function') return undefined;
  const lanes = new Lanes(BLOB_LANES);
  const fill = copyingFill({ lanes }, (offset, length) => object.slice(offset, offset + length).arrayBuffer(), meter);
  return { size, lanes, isRemote: false, fill };
}
