import { closeSync, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { open, stat } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { refuseRead } from '../models/io/devices.js';
import { Lanes } from '../models/io/lanes.js';
import type { Device } from '../models/io/plan.js';
import type { Meter } from '../models/io/progress.js';
import { deviceRegion, type Region } from '../models/io/region.js';

/** For all files together, so it bounds the open descriptors too. */
const lanes = new Lanes(16);

/** A read that holds the thread this long did not come from the system's cache. */
const SLOW_READ_MILLISECONDS = 20;
/** The pool then reads for this many times as long, so a slow disk holds the thread for a tenth of the time. */
const SLOW_SPELL = 10;
/** How long reads may go on before timers and sockets get a turn. */
const TURN_MILLISECONDS = 4;

let turn: Promise<void> | undefined;
let lastTurn = 0;

function letOthersRun(): Promise<void> | undefined {
  if (performance.now() - lastTurn < TURN_MILLISECONDS) return undefined;
  turn ??= nextTurn().then(() => {
    lastTurn = performance.now();
    turn = undefined;
  });
  return turn;
}

/**
 * The file is open only during a read, so that the caller has nothing to close. Cached bytes are read on this thread,
 * since handing them to another costs half as much again. A file that proves slow goes to the thread pool for a spell.
 */
class DiskFile implements Device {
  readonly lanes = lanes;
  readonly isRemote = false;
  /** The system reads whole pages anyway. */
  readonly widestGap = 2 ** 14;
  readonly size: number;
  #slowUntil = 0;

  constructor(
    private readonly path: string,
    private readonly opened: Stats,
    private readonly meter: Meter | undefined,
  ) {
    this.size = opened.size;
  }

  async fill(target: Uint8Array, offset: number): Promise<void> {
    await letOthersRun();
    try {
      for (let filled = 0; filled < target.length; ) {
        const [rest, at] = [target.subarray(filled), offset + filled];
        const [length, now] =
          performance.now() < this.#slowUntil ? await this.#readInPool(rest, at) : this.#readHere(rest, at);
        const { ino, size, mtimeMs } = this.opened;
        if (length === 0 || now.ino !== ino || now.size !== size || now.mtimeMs !== mtimeMs)
          throw new Error('the file has changed since it was opened');
        filled += length;
      }
    } catch (error) {
      refuseRead(offset, target.length, error);
    }
    this.meter?.read(target.length);
  }

  #readHere(target: Uint8Array, offset: number): [length: number, Stats] {
    const start = performance.now();
    const descriptor = openSync(this.path, 'r');
    try {
      return [readSync(descriptor, target, 0, target.length, offset), fstatSync(descriptor)];
    } finally {
      closeSync(descriptor);
      const end = performance.now();
      if (end - start > SLOW_READ_MILLISECONDS) this.#slowUntil = end + SLOW_SPELL * (end - start);
    }
  }

  async #readInPool(target: Uint8Array, offset: number): Promise<[length: number, Stats]> {
    const file = await open(this.path);
    try {
      return [(await file.read(target, 0, target.length, offset)).bytesRead, await file.stat()];
    } finally {
      await file.close();
    }
  }
}

/** Fails with the system's own error, which the caller words. */
export async function openOnDisk(path: string, meter: Meter | undefined): Promise<Region> {
  const opened = await stat(path);
  if (!opened.isFile()) throw new Error(opened.isDirectory() ? 'it is a folder' : 'it is not a regular file');
  meter?.opened(opened.size);
  return deviceRegion(new DiskFile(path, opened, meter));
}
