import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { truncateSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { modelOf, op, outside } from '../models/converting/onnx-graphs.mjs';
import { writeNpy } from '../models/writers/numpy.mjs';
import { COMMAND, workspace } from './support.mjs';

/** Threads load it too, and end first. */
const REPORT_PEAK = "process.on('exit', () => console.log(process.resourceUsage().maxRSS))";
const ELEMENTS = 2 ** 23;

const CASES = {
  'an array in Fortran order': [(count) => ({ shape: [count / 4096, 4096], fortran: true }), 'b.npy'],
  'a big-endian array with one long row': [(count) => ({ descr: '>f4', shape: [1, count] }), 'b.npy'],
  'one long row that takes many scales': [
    (count) => ({ shape: [1, count + 1] }),
    'b.safetensors',
    '--to',
    'uint4',
    '--block-size',
    '8',
    '--threads',
    '2',
  ],
};

/** `headOf` gives the start of a file of so many float32, whose zeros are a hole in it. */
function testGrowth(name, file, headOf, args) {
  test(`at ten times the size, converting ${name} takes at most twice the memory`, async (context) => {
    const { folder, path } = await workspace(context);
    writeFileSync(path('peak.cjs'), REPORT_PEAK);
    const [small, large] = [ELEMENTS, 10 * ELEMENTS].map((count) => {
      const head = headOf(count, path);
      writeFileSync(path(file), head);
      truncateSync(path(file), head.length + 4 * (count + 1));
      const command = ['--require', path('peak.cjs'), COMMAND, 'convert', ...args, '--force'];
      return Number(/\d+\n$/.exec(execFileSync(process.execPath, command, { cwd: folder })));
    });
    context.diagnostic(`peaks of ${small} and ${large} KiB`);
    assert.ok(small > 0 && large <= 2 * small);
  });
}

for (const [name, [arrayOf, ...args]] of Object.entries(CASES))
  testGrowth(name, 'a.npy', (count) => writeNpy(arrayOf(count)), ['a.npy', ...args]);

function writeProduct(count, path) {
  const initializer = [outside('w', [2048, count / 2048], 'float32', 'a.bin')];
  writeFileSync(path('a.onnx'), modelOf({ node: [op('MatMul', ['x', 'w'], 'y')], initializer }));
  return '';
}

for (const to of ['int8', 'int4'])
  testGrowth(`an ONNX weight to ${to}`, 'a.bin', writeProduct, ['a.onnx', 'b.onnx', '--to', to]);
