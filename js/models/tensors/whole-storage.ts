import type { Job } from '../io/job.js';
import { once } from '../io/once.js';
import type { SparseRows, SparseStorage } from './listing.js';

/** For a sparse layout that can only be read whole. Reads of some of its rows share that work. */
export function wholeStorage(
  shape: readonly number[],
  read: (job?: Job) => Promise<SparseRows['sparse']>,
  makeSliceable = (sparse: SparseRows['sparse']) => sparse,
): SparseStorage {
  const readShared = once(async () => makeSliceable(await read()));
  return {
    isWhole: true,
    async read([begin, end], job) {
      // A read of all rows may be for `readStored`, whose caller owns the result.
      const isAll = end - begin === (shape[0] ?? 1);
      return { sparse: await (isAll ? read(job) : readShared(job)), firstRow: 0 };
    },
  };
}
