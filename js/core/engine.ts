import { BUILD_ID } from '../generated/build.js';
import type { Engine, Exports } from './exports.js';
import { Heap } from './heap.js';
import { createModule, state } from './module.js';
import { reasonOf, refuse } from './refuse.js';

export const LOADING_ADVICE =
  "It needs WebAssembly SIMD and, under a Content Security Policy, 'wasm-unsafe-eval'. " +
  "Where compiling is forbidden, pass the compiled 'tensorbits/tensorbits.wasm' to init() of 'tensorbits/core'";

export const PAGE_BYTES = 2 ** 16;
export const MOST_PAGES = 2 ** 16;
const FIRST_PAGES = 128;
/** A larger heap is dropped at once, since a weak reference holds its target until the program next waits. */
const LARGEST_REUSED_HEAP = 2 ** 28;

export function instantiate(
  compiled: WebAssembly.Module,
  pages: WebAssembly.MemoryDescriptor = { initial: FIRST_PAGES, maximum: MOST_PAGES },
): Engine {
  const link = { host: undefined };
  const wasmMemory = new WebAssembly.Memory(pages);
  const module = createModule({ compiled, link, wasmMemory, printErr: () => {} }) as Exports;
  // A copy with the functions alone is quicker to call through.
  const exports = Object.fromEntries(
    Object.entries(module).filter(([, value]) => typeof value === 'function'),
  ) as unknown as Exports;
  if (exports.buildId() !== BUILD_ID) throw new Error('the module is from another version of tensorbits');
  return { exports, link, heap: new Heap(wasmMemory), frameStart: 0, frameCapacity: 0 };
}

/** A further instance of the module, which is compiled on first use. */
export function newEngine(pages?: WebAssembly.MemoryDescriptor): Engine {
  const bytes = state.embeddedBytes;
  if (!state.compiled && !bytes) {
    refuse('STATE', "the module is not loaded; await init(source) first, or import 'tensorbits', which needs no init");
  }
  try {
    state.compiled ??= bytes && new WebAssembly.Module(bytes());
    return instantiate(state.compiled as WebAssembly.Module, pages);
  } catch (error) {
    if (state.compiled && error instanceof RangeError) refuse('LIMIT', `out of memory: ${error.message}`, error);
    return refuse('STATE', `the WebAssembly module could not be loaded (${reasonOf(error)}). ${LOADING_ADVICE}`, error);
  }
}

/** The instance that all entries share, made on first use and again after one was let go. */
export function currentEngine(): Engine {
  const engine = state.engine ?? state.grownEngine?.deref();
  if (engine) return engine;
  state.engine = newEngine();
  return state.engine;
}

/** For an instance whose state is in doubt. An arena's arrays live on as ordinary ones. */
export function discardEngine(engine: Engine): void {
  if (state.arenas?.delete(engine.heap.buffer)) return;
  state.engine = undefined;
  state.grownEngine = undefined;
}

/** A heap cannot shrink, so only the collector can give its memory back. Until it does, the next call may reuse it. */
export function loosenEngine(engine: Engine): void {
  state.engine = undefined;
  const isReused = engine.heap.bytes.length <= LARGEST_REUSED_HEAP;
  state.grownEngine = isReused ? new WeakRef(engine) : undefined;
}
