import { spawnSync } from 'node:child_process';
import { buildPackage, bundleProgram } from './lib/bundle.mjs';

await buildPackage();
const program = await bundleProgram('examples/model-report.ts');
// npm moves to the project's root; file arguments are relative to where the user was.
const { status } = spawnSync(process.execPath, [program, ...process.argv.slice(2)], {
  cwd: process.env.INIT_CWD,
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
