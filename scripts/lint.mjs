// Runs Biome, the check of layers, tsc, clang-format and clang-tidy, or those that are named. With --fix it formats instead.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { buildPackage } from './lib/bundle.mjs';
import { configure } from './lib/cmake.mjs';
import { layerFaults } from './lib/layers.mjs';
import { installPackages, runPackage } from './lib/packages.mjs';
import { root, run, stop } from './lib/shell.mjs';
import { clangTool, emscripten } from './lib/toolchain.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { fix: { type: 'boolean' } } });

/** @param {string[]} patterns */
function filesLike(...patterns) {
  const listed = run('git', ['ls-files', '--cached', '--others', '--exclude-standard', ...patterns], { quiet: true });
  return listed.split('\n').filter((path) => path && existsSync(join(root, path)));
}

const cppFiles = () => filesLike('*.cpp', '*.h');

function checkLayers() {
  const faults = filesLike('src/*.cpp', 'src/*.h', 'js/*.ts').flatMap((path) =>
    layerFaults(path, readFileSync(join(root, path), 'utf8')),
  );
  if (faults.length > 0) stop(faults.join('\n'));
}

/** What em++ tells Clang, which clang-tidy needs spelt out. Its built-in headers serve too, as conda's has none. */
function compilerFlags() {
  const { bin, env } = emscripten();
  const ask = (/** @type {string} */ program, /** @type {string} */ question) =>
    run(program, [question], { env, quiet: true }).trim();
  const resources = ask(join(ask(join(bin, 'em-config'), 'LLVM_ROOT'), 'clang'), '-print-resource-dir');
  const common = [`-resource-dir=${resources}`, '-Wno-unused-command-line-argument'];
  const asExtra = (/** @type {string[]} */ flags) => flags.map((flag) => `--extra-arg=${flag}`);
  return { native: asExtra(common), wasm: asExtra([...ask(join(bin, 'em++'), '--cflags').split(' '), ...common]) };
}

async function clangTidy() {
  configure('wasm');
  configure('lint');
  const { native, wasm } = compilerFlags();
  const commands = JSON.parse(readFileSync(join(root, 'build/lint/compile_commands.json'), 'utf8'));
  const isBuilt = (/** @type {string} */ path) =>
    commands.some((/** @type {{ file: string }} */ entry) => entry.file.endsWith(`/${path}`));
  const queue = cppFiles().filter((path) => path.endsWith('.cpp'));
  let failures = 0;
  const work = async () => {
    for (let path = queue.pop(); path; path = queue.pop()) {
      const flags = path.startsWith('bindings/')
        ? ['-p', 'build/wasm', ...wasm]
        : isBuilt(path)
          ? ['-p', 'build/lint', ...native]
          : [...native, '--', '-std=c++20', '-Isrc'];
      await promisify(execFile)(clangTool('clang-tidy'), ['--quiet', path, ...flags], { cwd: root }).catch((error) => {
        console.error(error.stdout || error.message);
        failures++;
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  if (failures > 0) stop(`clang-tidy failed on ${failures} files`);
}

/** @type {Record<string, () => unknown>} */
const steps = {
  biome: () =>
    runPackage('@biomejs/biome/bin/biome', ['check', '--error-on-warnings', ...(values.fix ? ['--write'] : [])]),
  layers: checkLayers,
  'clang-format': () =>
    run(clangTool('clang-format'), [...(values.fix ? ['-i'] : ['--dry-run', '--Werror']), ...cppFiles()]),
  tsc: async () => {
    await buildPackage();
    for (const project of ['.', 'web-demo']) runPackage('typescript/bin/tsc', ['--project', project]);
  },
  'clang-tidy': clangTidy,
};

installPackages();
for (const name of positionals.length > 0 ? positionals : values.fix ? ['clang-format', 'biome'] : Object.keys(steps)) {
  console.log(`== ${name}`);
  await (steps[name] ?? stop(`Unknown step ${name}. The steps are: ${Object.keys(steps).join(', ')}`))();
}
