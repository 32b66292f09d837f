// npm run bench -- [section...] [--filter regex] [--rounds n] [--chart file.svg]; docs/performance.md lists the sections.
import { join } from 'node:path';
import { buildPackage, bundleProgram } from './lib/bundle.mjs';
import { build } from './lib/cmake.mjs';
import { installPackages } from './lib/packages.mjs';
import { root, run } from './lib/shell.mjs';

const args = process.argv.slice(2);
if (args[0] === 'native') {
  build('bench');
  run(join(root, 'build/bench/bench/native/tensorbits_bench'), args.slice(1));
} else {
  await buildPackage();
  installPackages(join(root, 'bench/peers'));
  await bundleProgram('bench/in-process.ts');
  run(process.execPath, [await bundleProgram('bench/main.ts'), ...args]);
}
