// Finds the instance in whose memory a call's arrays lie.
import type { Bytes } from './bytes.js';
import { discardEngine, MOST_PAGES, newEngine, PAGE_BYTES } from './engine.js';
import type { ArenaEngine } from './exports.js';
import { state } from './module.js';

/**
 * The module's own data and working memory, which grows with the arena. Untouched pages take no memory, but V8 counts them,
 * and collects garbage for each 64 MiB.
 */
const LEAST_RESERVE = 2 ** 24;
const MOST_RESERVE = 2 ** 26;
export const LARGEST_ARENA = MOST_PAGES * PAGE_BYTES - 2 * MOST_RESERVE;

/** Lies at address 0, where a write to an array's whole `buffer` begins before it runs over the module's data. */
const CANARY = Math.PI;

export function newArenaEngine(byteLength: number): ArenaEngine {
  const reserve = Math.min(LEAST_RESERVE + byteLength, MOST_RESERVE);
  const pages = Math.ceil((byteLength + reserve) / PAGE_BYTES);
  const engine = newEngine({ initial: pages, maximum: pages });
  const start = engine.exports.becomeArena(byteLength);
  const arena = Object.assign(engine, { start, end: start + byteLength });
  arena.heap.doubles[0] = CANARY;
  state.arenas ??= new WeakMap();
  state.arenas.set(arena.heap.buffer, arena);
  return arena;
}

/** The arena of `out`, or else of the first input that has one, if the call can run there. */
export function arenaFor(inputs: readonly Bytes[], out: Bytes | undefined): ArenaEngine | undefined {
  const { arenas } = state;
  if (!arenas) return undefined;
  let arena = out && arenas.get(out.buffer);
  for (const input of inputs) arena ??= arenas.get(input.buffer);
  if (!arena) return undefined;
  if (arena.heap.doubles[0] !== CANARY) {
    discardEngine(arena);
    return undefined;
  }
  for (const input of inputs) if (strays(input, arena)) return undefined;
  return out && strays(out, arena) ? undefined : arena;
}

/** Whether the bytes reach into the module's own part of an arena's memory. */
function strays({ buffer, byteOffset, byteLength }: Bytes, { heap, start, end }: ArenaEngine): boolean {
  return (byteOffset < start || byteOffset + byteLength > end) && buffer === heap.buffer;
}
