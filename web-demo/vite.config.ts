import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  logLevel: 'warn',
  clearScreen: false,
  // Each script holds the library's WebAssembly, which cannot be split.
  build: { target: 'es2022', assetsInlineLimit: 0, chunkSizeWarningLimit: 1000 },
  worker: { format: 'es' },
  optimizeDeps: { noDiscovery: true },
});
