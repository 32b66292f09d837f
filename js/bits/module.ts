// Stands in for js/core/module.ts in `tensorbits/bits`, whose instance is its own.
import type { Host } from '../core/exports.js';
import type { ModuleState } from '../core/shared.js';

interface Options {
  compiled: WebAssembly.Module;
  /** The module calls out only during a call, when there is a host. */
  link: { host: Host };
  wasmMemory: WebAssembly.Memory;
}

/** Does the little that this module needs of Emscripten's glue and of bindings/imports.js. */
export function createModule({ compiled, link, wasmMemory: memory }: Options): WebAssembly.Exports {
  const env = {
    memory,
    emscripten_notify_memory_growth() {},
    hostRead: (input: number, offset: number, length: number, to: number) => link.host.read(input, offset, length, to),
    hostWrite: (output: number, offset: number, length: number, from: number) =>
      link.host.write(output, offset, length, from),
    hostTransfer: (...args: Parameters<Host['transfer']>) => link.host.transfer(...args),
    hostAllocate: (...args: Parameters<Host['allocate']>) => link.host.allocate(...args),
    hostFormat: (number: number, to: number) =>
      new Uint8Array(memory.buffer).set(
        [...`${number}`].map((letter) => letter.charCodeAt(0)),
        to,
      ),
    // No arena's arrays lie in this instance.
    hostInputAddress: () => 0,
    hostOutAddress: () => 0,
  };
  const { exports } = new WebAssembly.Instance(compiled, { env });
  (exports._initialize as () => void)();
  return exports;
}

export const state: ModuleState = {};
