declare function createModule(settings: { compiled: WebAssembly.Module; link: object; printErr(text: string): void }): unknown;
export = createModule;
