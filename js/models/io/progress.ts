import { reasonOf, refuse, refuseValue } from '../../core/refuse.js';

export interface Progress {
  /** The bytes read so far, by the opening and by every read since. It stops at `total`. */
  loaded: number;
  /** The size of the files opened so far. */
  total: number;
}

/** Counts what one model reads, for its `onProgress`. */
export interface Meter {
  opened(size: number): void;
  read(length: number): void;
}

export function readOnProgress(onProgress: unknown): Meter | undefined {
  if (onProgress === undefined) return undefined;
  if (typeof onProgress !== 'function') refuseValue('ARGUMENT', 'onProgress', onProgress, 'a function');
  let loaded = 0;
  let total = 0;
  return {
    opened(size) {
      total += size;
    },
    read(length) {
      loaded = Math.min(loaded + length, total);
      try {
        onProgress({ loaded, total });
      } catch (error) {
        refuse('ARGUMENT', `onProgress threw: ${reasonOf(error)}`, error);
      }
    },
  };
}
