export * from './api.js';
export { type InitSource, init } from './runtime/init.js';
