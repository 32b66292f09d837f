import { closeSync, fstatSync, openSync, read, readSync, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import { refuseRead } from '../models/io/devices.js';
import { Lanes } from '../models/io/lanes.js';
import type { Meter } from '../models/io/progress.js';
import { deviceRegion, type Region } from '../models/io/region.js';

/** For all files together, so it bounds the open descriptors too. */
const lanes = new Lanes(16);
/** The system reads whole pages anyway. */
const WIDEST_GAP = 2 ** 14;

/** Handing a shorter read to the system's threads costs several times what the read does. */
const LONG_READ_BYTES = 2 ** 16;

const readInPool = promisify(read);

async function readSome(descriptor: number, target: Uint8Array, offset: number): Promise<number> {
  if (target.length >= LONG_READ_BYTES)
    return (await readInPool(descriptor, target, 0, target.length, offset)).bytesRead;
  await nextTurn();
  return readSync(descriptor, target, 0, target.length, offset);
}

/** A writer can put the time of modification back, but not that of the last change, which chmod and ln move too. */
function isSame(before: Stats, now: Stats): boolean {
  const agrees = (key: keyof Stats): boolean => before[key] === now[key];
  const isRewritten = !agrees('ctimeMs') && agrees('mode') && agrees('nlink');
  return agrees('ino') && agrees('size') && agrees('mtimeMs') && !isRewritten;
}

/** The file is open only during a read, so that the caller has nothing to close. */
async function fillFrom(path: string, opened: Stats, target: Uint8Array, offset: number): Promise<void> {
  const descriptor = openSync(path, 'r');
  try {
    for (let filled = 0; filled < target.length; ) {
      const bytesRead = await readSome(descriptor, target.subarray(filled), offset + filled);
      if (bytesRead === 0 || !isSame(opened, fstatSync(descriptor)))
        throw new Error('the file has changed since it was opened');
      filled += bytesRead;
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Fails with the system's own error, which the caller words. */
export async function openOnDisk(path: string, meter: Meter | undefined): Promise<Region> {
  const opened = await stat(path);
  if (!opened.isFile()) throw new Error(opened.isDirectory() ? 'it is a folder' : 'it is not a regular file');
  meter?.opened(opened.size);
  async function fill(target: Uint8Array, offset: number): Promise<void> {
    await fillFrom(path, opened, target, offset).catch((error) => refuseRead(offset, target.length, error));
    meter?.read(target.length);
  }
  return deviceRegion({ size: opened.size, lanes, isRemote: false, widestGap: WIDEST_GAP, fill });
}
