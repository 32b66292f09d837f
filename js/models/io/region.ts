import { refuseValue } from '../../core/refuse.js';
import { unlessAborted } from './abort.js';
import { deviceOf, refuseRead, viewBytes } from './devices.js';
import { allocate, refuseFile } from './errors.js';
import type { Job } from './job.js';
import { once } from './once.js';
import { type Device, plannedFill } from './plan.js';
import type { Meter } from './progress.js';

export type { Job };

/** A run of bytes. What `read` gives is aligned and free to change. Its memory is the job's, or else fresh. */
export interface Region {
  readonly size: number;
  read(offset: number, length: number, job?: Job): Promise<Uint8Array>;
  /** The memory that it is read from, where that is the caller's. */
  readonly memory?: Uint8Array | undefined;
  /** Reads it through to compare it with its checksum, for a reader that does not go in order. */
  check?(job: Job): Promise<void>;
  /** Set on a whole file, where a request costs a round trip. */
  readonly isRemote?: boolean | undefined;
}

export function checkRange(size: number, offset: number, length: number, what: string): void {
  if (offset >= 0 && length >= 0 && offset + length <= size) return;
  refuseFile(
    `${what} (${length} bytes at offset ${offset}) lies past the end of the ${size} bytes there are; the file is truncated or damaged`,
  );
}

// A class, as there is one for each tensor and a closure weighs three times as much.
class Subregion implements Region {
  constructor(
    private readonly whole: Region,
    private readonly start: number,
    readonly size: number,
  ) {}

  get memory(): Uint8Array | undefined {
    return this.whole.memory;
  }

  read(offset: number, length: number, job?: Job): Promise<Uint8Array> {
    return this.whole.read(this.start + offset, length, job);
  }
}

export function subregion(whole: Region, start: number, size: number, what: string): Region {
  checkRange(whole.size, start, size, what);
  return new Subregion(whole, start, size);
}

/** A region of a known size, whose bytes are found, or found to be missing, when they are read. */
export function deferredRegion(size: number, find: (job?: Job) => Region | Promise<Region>): Region {
  return {
    size,
    read: async (offset, length, job) =>
      (await unlessAborted(Promise.resolve(find(job)), job?.signal)).read(offset, length, job),
  };
}

/** The same for some bytes of `file` that are looked for once. A failure is not kept. */
export function foundRegion(file: Region, size: number, find: () => Promise<Region>): Region {
  let found: Region | undefined;
  const finding = deferredRegion(
    size,
    once(async () => (found = await find())),
  );
  return { size, memory: file.memory, read: (...request) => (found ?? finding).read(...request) };
}

/** A region whose bytes have to be made all at once, as by inflating. */
export function computedRegion(size: number, compute: () => Promise<Uint8Array>): Region {
  return deferredRegion(
    size,
    once(async () => memoryRegion(await compute())),
  );
}

export function readAll(region: Region, job?: Job): Promise<Uint8Array> {
  return region.read(0, region.size, job);
}

/** Fills `target`, without a copy where the region takes its memory from the job. */
export async function readInto(region: Region, offset: number, target: Uint8Array, job: Job): Promise<void> {
  let spare: Uint8Array | undefined = target;
  function lend(length: number): Uint8Array {
    if (length !== spare?.length) return job.allocate(length);
    spare = undefined;
    return target;
  }
  const bytes = await region.read(offset, target.length, { ...job, allocate: lend });
  if (bytes !== target) target.set(bytes);
}

function filledRegion(size: number, fill: Device['fill']): Region {
  return {
    size,
    async read(offset, length, job) {
      job?.signal?.throwIfAborted();
      checkRange(size, offset, length, 'a read');
      const bytes = job?.allocate(length) ?? allocate<Uint8Array>(Uint8Array, length);
      if (length > 0) await fill(bytes, offset, job?.signal);
      // A disk finishes its read regardless, and nothing may be made of it.
      job?.signal?.throwIfAborted();
      return bytes;
    },
  };
}

export function deviceRegion(device: Device): Region {
  return { ...filledRegion(device.size, plannedFill(device)), isRemote: device.isRemote };
}

export function memoryRegion(memory: Uint8Array, meter?: Meter): Region {
  const { length: size } = memory;
  async function fill(target: Uint8Array, offset: number): Promise<void> {
    if (memory.length !== size) refuseRead(offset, target.length, new Error('the bytes were detached or cut short'));
    target.set(memory.subarray(offset, offset + target.length));
    meter?.read(target.length);
  }
  return { ...filledRegion(size, fill), memory };
}

/** Reads a `Source`. */
export function regionOf(source: unknown, name: string, meter?: Meter): Region {
  const bytes = viewBytes(source, name);
  const device = bytes ? undefined : deviceOf(source, name, meter);
  const region = bytes ? memoryRegion(bytes, meter) : device && deviceRegion(device);
  if (!region) refuseValue('ARGUMENT', name, source, 'a Uint8Array, an ArrayBuffer, a Blob, or { size, read }');
  meter?.opened(region.size);
  return region;
}
