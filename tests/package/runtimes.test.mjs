import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { findProgram } from '../../scripts/lib/shell.mjs';
import { output, packTarball, projectWith, REPORT } from './support/project.mjs';

const project = projectWith(packTarball());

/** A test that runs where `program` is on PATH. */
function testWith(program, name, body) {
  const path = findProgram(program);
  test(name, { skip: !path && `${program} is not on PATH` }, (t) => {
    t.diagnostic(output(path, ['--version'], project).split('\n')[0]);
    body(path);
  });
}

function runsEveryEntry(program, ...args) {
  for (const file of ['import.mjs', 'require.cjs', 'core.mjs'])
    assert.equal(output(program, [...args, file], project), REPORT, file);
}

test('this Node runs import, require and core', () => runsEveryEntry(process.execPath));
// A link with this name selects a second Node, to try the newest beside the oldest.
testWith('node-latest', 'another Node runs import, require and core', (node) => runsEveryEntry(node));
testWith('bun', 'Bun runs import, require and core', (bun) => runsEveryEntry(bun));
testWith('deno', 'Deno runs import, require and core', (deno) =>
  runsEveryEntry(deno, 'run', '--allow-read', '--allow-write'),
);

testWith('workerd', 'workerd runs core with a compiled module', (workerd) => {
  const { status, stdout, stderr } = spawnSync(workerd, ['test', 'worker.capnp'], { cwd: project, encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  assert.ok(`${stdout}${stderr}`.includes(REPORT), `${stdout}${stderr}`);
});
