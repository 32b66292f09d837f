// Serves the demo on localhost, or with --build writes it to web-demo/dist as a static site.
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildPackage } from './lib/bundle.mjs';
import { root, stop } from './lib/shell.mjs';

const { values } = parseArgs({ options: { build: { type: 'boolean' }, port: { type: 'string', default: '5173' } } });
const port = Number(values.port);
if (!/^\d+$/.test(values.port) || port > 65535) stop(`--port is ${values.port}; expected a number up to 65535`);

await buildPackage();
const { build, createServer } = await import('vite');
const site = { root: join(root, 'web-demo') };
if (values.build) {
  await build(site);
  console.log('Wrote web-demo/dist. Any static host can serve it, from any path.');
} else {
  const server = await createServer({ ...site, server: { port } });
  await server.listen();
  console.log(`The demo is at ${server.resolvedUrls?.local[0]} (Ctrl+C stops it)`);
}
