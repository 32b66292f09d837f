// Base64 spreads a byte over its neighbours' digits, which hides a module's repeats from gzip. So each byte is one
// character, and the commonest get those that a string literal needs no escape for.
import { readFileSync } from 'node:fs';

const BYTES = [...Array(256).keys()];

/** @param {number} code */
const needsEscape = (code) => /[^ -~]|["'`\\$<]/.test(String.fromCharCode(code));

/**
 * @param {Uint8Array} module
 * @returns {import('../../js/core/embedded.js').Embedded}
 */
function encode(module) {
  const counts = BYTES.map(() => 0);
  for (const byte of module) counts[byte] = (counts[byte] ?? 0) + 1;
  const commonest = BYTES.toSorted((a, b) => (counts[b] ?? 0) - (counts[a] ?? 0));
  const shortest = BYTES.toSorted((a, b) => Number(needsEscape(a)) - Number(needsEscape(b)));
  const codeOfByte = BYTES.map((byte) => shortest[commonest.indexOf(byte)] ?? 0);
  return {
    byteOfCode: BYTES.map((code) => codeOfByte.indexOf(code)),
    text: Buffer.from(module.map((byte) => codeOfByte[byte] ?? 0)).toString('latin1'),
  };
}

/**
 * Makes an imported .wasm file an `Embedded`.
 * @type {import('esbuild').Plugin}
 */
export const embedModules = {
  name: 'embed-modules',
  setup(build) {
    build.onLoad({ filter: /\.wasm$/ }, ({ path }) => ({
      contents: `export default ${JSON.stringify(encode(readFileSync(path)))}`,
    }));
  },
};
