// Runs every suite that this machine can, or those that are named: npm test -- js models
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname, join } from 'node:path';
import { buildPackage } from './lib/bundle.mjs';
import { build } from './lib/cmake.mjs';
import { adviceFor, NEEDS } from './lib/needs.mjs';
import { answers, root, run, stop } from './lib/shell.mjs';

const AREAS = ['packing', 'convert', 'quantize', 'ggml', 'sparse', 'shape', 'operators', 'compute'];
const REPORT = join(root, 'build/tests.tap');

/** What did not run, for the closing list. */
const omissions = /** @type {string[]} */ ([]);

/**
 * Gives the tests' report.
 * @param {string[]} folders
 * @param {string[]} [flags]
 */
function nodeTests(folders, flags = []) {
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, 'tests', folder), { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.test.mjs'))
      .map((name) => join('tests', folder, name)),
  );
  const reporters = Object.entries({ spec: 'stdout', tap: REPORT }).flatMap(([reporter, destination]) => [
    `--test-reporter=${reporter}`,
    `--test-reporter-destination=${destination}`,
  ]);
  mkdirSync(dirname(REPORT), { recursive: true });
  run(process.execPath, [...flags, '--test', `--test-concurrency=${availableParallelism()}`, ...reporters, ...files]);
  const report = readFileSync(REPORT, 'utf8');
  for (const [, name, reason] of report.matchAll(/ok \d+ - (.*) # SKIP ?(.*)/g))
    omissions.push(`Skipped the test "${name}": ${reason}`);
  return report;
}

function arenaTests() {
  const report = nodeTests(
    AREAS.map((area) => `js/${area}`),
    ['--import', './tests/js/support/in-arena.mjs'],
  );
  const tallies = [...report.matchAll(/arena: (\w+) repeated (\d+), passed over (\d+)/g)];
  const total = (/** @type {number} */ column, /** @type {string | undefined} */ only = undefined) =>
    tallies.reduce((sum, tally) => sum + (only && tally[1] !== only ? 0 : Number(tally[column])), 0);
  const missed = tallies.find(([, name]) => total(2, name) < total(3, name));
  if (missed || tallies.length === 0)
    stop(`Most calls of ${missed?.[1] ?? 'the library'} were not repeated in an arena.`);
  omissions.push(`The arena suite repeated ${total(2)} calls, and passed over ${total(3)} that it cannot copy.`);
}

/** @param {string} preset */
function googleTests(preset) {
  run('ctest', ['--test-dir', join('build', preset), '--output-on-failure', '--no-tests=error'], {
    env: build(preset),
  });
}

function wasmTests() {
  googleTests('wasm');
  // Another machine's Emscripten need not give the same bytes, so only CI insists.
  if (process.env.CI) run(process.execPath, ['scripts/build-wasm.mjs', '--check']);
}

/** Answers from other implementations. They are no part of the project, so nothing can install them. */
function conformance() {
  for (const [runner, entry, ...folders] of /** @type {[string, string, ...string[]][]} */ ([
    ['vectors/run.mjs', 'index.js'],
    ['release/run.mjs', 'index.js'],
    ['models/run.mjs', 'models.js'],
    ['check-files.mjs', 'node.js', 'checkpoints'],
    ['check-files.mjs', 'node.js', 'formats'],
    ['check-files.mjs', 'node.js', 'frameworks'],
    ['check-files.mjs', 'node.js', 'release/4b367a1'],
  ])) {
    const [script = '', ...paths] = [runner, ...folders].map((path) => join(answers, path));
    if ([script, ...paths].every(existsSync)) run(process.execPath, [script, join(root, 'dist', entry), ...paths]);
    else omissions.push(`There are no answers in ${paths[0] ?? script} to check against.`);
  }
}

const { git, cmake, compiler, emscripten, highway, googleTest, chromium, libFuzzer, arm, conda } = NEEDS;

/** @type {Record<string, { run(): void, needs?: import('./lib/needs.mjs').Need[], isOptional?: boolean }>} */
const suites = {
  js: { run: () => nodeTests(['js']) },
  arena: { run: arenaTests },
  models: { run: () => nodeTests(['models']) },
  cli: { run: () => nodeTests(['cli']) },
  release: { run: () => nodeTests(['release']) },
  conformance: { run: conformance },
  package: { run: () => nodeTests(['package']), needs: [git] },
  browser: { run: () => nodeTests(['browser']), needs: [chromium] },
  interop: { run: () => nodeTests(['interop']), needs: [conda] },
  native: { run: () => googleTests('sanitize'), needs: [cmake, compiler, highway] },
  wasm: { run: wasmTests, needs: [cmake, emscripten, highway, googleTest] },
  fuzz: { run: () => run(process.execPath, ['scripts/fuzz.mjs', '--seconds=3']), needs: [cmake, libFuzzer, highway] },
  aarch64: { run: () => googleTests('aarch64'), needs: [cmake, arm, highway, googleTest], isOptional: true },
};

const named = process.argv.slice(2);
const chosen = (named.length > 0 ? named : Object.keys(suites).filter((name) => !suites[name]?.isOptional)).map(
  (name) => ({
    name,
    ...(suites[name] ?? stop(`Unknown suite ${name}. The suites are: ${Object.keys(suites).join(', ')}`)),
  }),
);
await buildPackage();
const skips = [];
for (const suite of chosen) {
  const advice = adviceFor(suite.needs ?? []);
  if (advice) {
    skips.push(`Skipped ${suite.name}: ${advice}`);
    continue;
  }
  console.log(`\n== ${suite.name}`);
  suite.run();
}
console.log(['', ...omissions, ...skips].join('\n'));
if (skips.length > 0 && process.env.CI) stop('With CI set, a skipped suite is a failure.');
