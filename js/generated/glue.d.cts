declare function createModule(settings: { compiled: WebAssembly.Module; printErr(text: string): void }): unknown;
export = createModule;
