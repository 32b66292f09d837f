// Builds the module into js/generated. With --check it compares the build with what is there instead.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from './lib/cmake.mjs';
import { root, run, stop } from './lib/shell.mjs';
import { buildIdOf, sourceHash } from './lib/source-hash.mjs';

build('wasm', { target: 'tensorbits_generated' });
const hash = sourceHash();
const files = {
  'tensorbits.wasm': readFileSync(join(root, 'build/wasm/bindings/tensorbits.wasm')),
  'bits.wasm': readFileSync(join(root, 'build/wasm/bindings/bits.wasm')),
  'glue.cjs': readFileSync(join(root, 'build/wasm/bindings/tensorbits.js')),
  'exports.d.ts': readFileSync(join(root, 'build/wasm/bindings/tensorbits.d.ts')),
  'tables.ts': Buffer.from(run(process.execPath, ['build/wasm/bindings/tables.cjs'], { quiet: true })),
  'build.ts': Buffer.from(`export const SOURCE_HASH = '${hash}';\nexport const BUILD_ID = ${buildIdOf(hash)};\n`),
};
for (const [name, bytes] of Object.entries(files)) {
  const path = join(root, 'js/generated', name);
  if (!process.argv.includes('--check')) writeFileSync(path, bytes);
  else if (!bytes.equals(readFileSync(path)))
    stop(`js/generated/${name} differs from a rebuild. Run: npm run build:wasm`);
}
