// Base64 spreads a byte over its neighbours' digits, which hides a module's repeats from gzip. So the commonest bytes
// are one character each and the others two, from those that no string literal or script element has to escape.
import { readFileSync } from 'node:fs';

const BYTES = [...Array(256).keys()];
const PREFIXES = ['', ' ', '!'];
const CHARACTERS = BYTES.map((code) => String.fromCharCode(code)).filter((each) => /(?![$'<\\`])[#-~]/.test(each));
/** Shortest first. */
const WORDS = PREFIXES.flatMap((prefix, page) =>
  CHARACTERS.map((last) => ({ text: prefix + last, code: 128 * page + last.charCodeAt(0) })),
);

/**
 * @param {Uint8Array} module
 * @returns {import('../../js/core/embedded.js').Embedded}
 */
function encode(module) {
  const counts = BYTES.map(() => 0);
  for (const byte of module) counts[byte] = (counts[byte] ?? 0) + 1;
  const commonest = BYTES.toSorted((a, b) => (counts[b] ?? 0) - (counts[a] ?? 0));
  const words = BYTES.map((byte) => WORDS[commonest.indexOf(byte)]);
  return {
    byteOfCode: Array.from({ length: 128 * PREFIXES.length }, (_, code) =>
      words.findIndex((word) => word?.code === code),
    ),
    text: Array.from(module, (byte) => words[byte]?.text).join(''),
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
