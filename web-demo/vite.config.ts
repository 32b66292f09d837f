import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  logLevel: 'warn',
  clearScreen: false,
  build: { target: 'es2022', assetsInlineLimit: 0 },
  worker: { format: 'es' },
  optimizeDeps: { noDiscovery: true },
});
