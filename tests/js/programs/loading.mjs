// Loads the package in the named way, in a process that has not loaded it yet, and prints what happened.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';

const require = createRequire(import.meta.url);
const wasmPath = require.resolve('tensorbits/tensorbits.wasm');
const wasm = readFileSync(wasmPath);

async function outcomeOf(action) {
  try {
    return await action();
  } catch ({ name, code, message }) {
    return { name, code, message };
  }
}

const tryPack = (entry) => outcomeOf(() => entry.pack([7, 8], 'uint4').data[0]);

async function afterInit(source) {
  const core = await import('tensorbits/core');
  return (await outcomeOf(() => core.init(source))) ?? tryPack(core);
}

async function fromServer(path) {
  const server = createServer(({ url }, response) => response.writeHead(url === '/module' ? 200 : 404).end(wasm));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const outcome = await afterInit(new URL(path, `http://127.0.0.1:${server.address().port}`));
  server.closeAllConnections();
  server.close();
  return outcome;
}

const scenarios = {
  bytes: () => afterInit(wasm),
  buffer: () => afterInit(Uint8Array.from(wasm).buffer),
  module: () => afterInit(new WebAssembly.Module(wasm)),
  response: () => afterInit(Promise.resolve(new Response(wasm))),
  fileUrl: () => afterInit(pathToFileURL(wasmPath)),
  httpUrl: () => fromServer('/module'),
  missingUrl: () => fromServer('/missing'),
  html: () => afterInit(new Response('<!doctype html>')),
  emptyModule: () => afterInit(wasm.subarray(0, 8)),
  number: () => afterInit(7),
  noInit: async () => tryPack(await import('tensorbits/core')),

  async noWebAssembly() {
    delete globalThis.WebAssembly;
    return tryPack(await import('tensorbits'));
  },

  async compilingForbidden() {
    const compiled = new WebAssembly.Module(wasm);
    WebAssembly.Module = class {
      constructor() {
        throw new WebAssembly.CompileError('Wasm code generation disallowed by embedder');
      }
    };
    const entry = await import('tensorbits');
    return [await tryPack(entry), await afterInit(compiled), await tryPack(entry)];
  },

  async embeddedEqualsFile() {
    let last;
    WebAssembly.Module = class extends WebAssembly.Module {
      constructor(bytes) {
        super(bytes);
        last = Buffer.from(bytes);
      }
    };
    await tryPack(await import('tensorbits'));
    return wasm.equals(last);
  },

  async instances() {
    let count = 0;
    WebAssembly.Instance = class extends WebAssembly.Instance {
      constructor(...args) {
        super(...args);
        count += Number(!this.exports.expand);
      }
    };
    const entries = [
      await import('tensorbits'),
      require('tensorbits'),
      await import('tensorbits/core'),
      require('tensorbits/core'),
    ];
    const onImport = count;
    return { onImport, results: await Promise.all(entries.map(tryPack)), afterCalls: count };
  },

  async modelsAroundInit() {
    const header = Buffer.from(JSON.stringify({ w: { dtype: 'F16', shape: [1], data_offsets: [0, 2] } }));
    const file = Buffer.concat([Buffer.of(header.length, 0, 0, 0, 0, 0, 0, 0), header, Buffer.of(0, 0x3c)]);
    const readWith = ({ openModel }) =>
      outcomeOf(async () => (await (await openModel(file)).tensors[0].readFloat32()).data[0]);
    const entries = [await import('tensorbits/models/core'), require('tensorbits/models/core')];
    const before = await readWith(entries[0]);
    await afterInit(wasm);
    return [before, ...(await Promise.all(entries.map(readWith)))];
  },
};

console.log(JSON.stringify(await scenarios[process.argv[2]]()));
