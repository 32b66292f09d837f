import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { text } from 'node:stream/consumers';

const TYPES = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain',
  '.wasm': 'application/wasm',
};

export const STRICT_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";

/**
 * Serves folders under path prefixes on the loopback interface.
 * @param {object} options
 * @param {Record<string, string>} options.folders
 * @param {(url: URL) => string | undefined} options.policyFor The Content Security Policy of a response.
 * @param {(body: string) => void} [options.onPost]
 */
export async function serveFolders({ folders, policyFor, onPost }) {
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') {
      onPost?.(await text(request));
      return response.writeHead(204).end();
    }
    const url = new URL(request.url, 'http://127.0.0.1');
    const path = url.pathname.replace(/\/$/, '/index.html');
    const prefix = Object.keys(folders).find((candidate) => path.startsWith(candidate));
    const body = prefix && (await readFile(join(folders[prefix], path.slice(prefix.length))).catch(() => undefined));
    if (!body) return response.writeHead(404).end();
    const policy = policyFor(url);
    if (policy) response.setHeader('content-security-policy', policy);
    return response.setHeader('content-type', TYPES[extname(path)] ?? 'application/octet-stream').end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close().closeAllConnections() };
}
