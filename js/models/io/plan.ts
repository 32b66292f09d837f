// Turns the reads that are asked of a file into requests: near ones merged, long ones cut, and several in flight.
import { allocate } from './errors.js';
import { type Lanes, mapConcurrently } from './lanes.js';

/** The most that is asked of a device at once. */
export const PIECE_BYTES = 2 ** 22;
const PIECES_AT_ONCE = 16;
/** Beyond this many requests for one batch, bytes that nobody wants are read to save some. */
const FEW_REQUESTS = 64;
const WIDEST_GAP = 2 ** 16;
/** About what the headers of a request and its response weigh. */
const REMOTE_FREE_GAP = 2 ** 10;
/** Merging costs a copy, which on a disk is soon more than the request that it saves. */
const LOCAL_MERGED_BYTES = 2 ** 18;

/** Where bytes come from. */
export interface Device {
  readonly size: number;
  readonly lanes: Lanes;
  /** Whether a request costs a round trip. */
  readonly isRemote: boolean;
  /** The most unwanted bytes that are read to save one of many requests. */
  readonly widestGap?: number;
  /** Settles soon after an abort, and writes nothing once it has. */
  fill(target: Uint8Array, offset: number, signal: AbortSignal | undefined): Promise<void>;
}

interface Wanted {
  readonly target: Uint8Array;
  readonly offset: number;
  settle(outcome: Promise<void>): void;
}

interface Request {
  readonly start: number;
  end: number;
  readonly serves: Wanted[];
}

const endOf = ({ offset, target }: Wanted): number => offset + target.length;

function gapToBridge(sorted: readonly Wanted[], { isRemote, widestGap = WIDEST_GAP }: Device): number {
  const free = isRemote ? REMOTE_FREE_GAP : 0;
  if (sorted.length <= FEW_REQUESTS) return free;
  const gaps = Float64Array.from(sorted.slice(1), ({ offset }, i) => offset - endOf(sorted[i] as Wanted)).sort();
  return Math.max(free, Math.min(widestGap, gaps.at(-FEW_REQUESTS) as number));
}

function plan(batch: Wanted[], device: Device): Request[] {
  batch.sort((a, b) => a.offset - b.offset);
  const gap = gapToBridge(batch, device);
  const longest = device.isRemote ? PIECE_BYTES : LOCAL_MERGED_BYTES;
  const requests: Request[] = [];
  for (const wanted of batch) {
    const last = requests.at(-1);
    const end = endOf(wanted);
    if (last && wanted.offset <= last.end + gap && end <= Math.max(last.end, last.start + longest)) {
      last.end = Math.max(last.end, end);
      last.serves.push(wanted);
    } else requests.push({ start: wanted.offset, end, serves: [wanted] });
  }
  return requests;
}

async function serve(device: Device, { start, end, serves }: Request, signal: AbortSignal | undefined): Promise<void> {
  if (serves.length === 1) return device.fill((serves[0] as Wanted).target, start, signal);
  const bytes = allocate<Uint8Array>(Uint8Array, end - start);
  await device.fill(bytes, start, signal);
  for (const wanted of serves) wanted.target.set(bytes.subarray(wanted.offset - start, endOf(wanted) - start));
}

/** Gives a `fill` for any length. Calls in the same tick, and under the same signal, are planned together. */
export function plannedFill(device: Device): Device['fill'] {
  const batches = new Map<AbortSignal | undefined, Wanted[]>();

  function flush(): void {
    for (const [signal, batch] of batches) {
      const requests = plan(batch, device);
      const tasks = requests.map((request) => () => serve(device, request, signal));
      for (const [i, outcome] of device.lanes.run(tasks, signal).entries())
        for (const wanted of requests[i]?.serves ?? []) wanted.settle(outcome);
    }
    batches.clear();
  }

  const enqueue: Device['fill'] = (target, offset, signal) =>
    new Promise((settle) => {
      if (batches.size === 0) Promise.resolve().then(flush);
      if (!batches.has(signal)) batches.set(signal, []);
      batches.get(signal)?.push({ target, offset, settle });
    });

  return async (target, offset, signal) => {
    if (target.length <= PIECE_BYTES) return enqueue(target, offset, signal);
    const starts = Array.from({ length: Math.ceil(target.length / PIECE_BYTES) }, (_, i) => i * PIECE_BYTES);
    await mapConcurrently(starts, PIECES_AT_ONCE, (at) =>
      enqueue(target.subarray(at, at + PIECE_BYTES), offset + at, signal),
    );
  };
}
