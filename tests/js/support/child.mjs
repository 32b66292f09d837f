import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

/** Runs a file of programs/ in a fresh process. It must print one line of JSON, which is returned, and nothing else. */
export function runProgram(name, args = [], flags = []) {
  const path = fileURLToPath(new URL(`../programs/${name}.mjs`, import.meta.url));
  const { status, stdout, stderr } = spawnSync(process.execPath, [...flags, path, ...args], { encoding: 'utf8' });
  assert.equal(stderr, '');
  assert.equal(status, 0);
  return JSON.parse(stdout);
}
