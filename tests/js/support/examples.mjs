// Runs a page's examples in a project that has the package and the sample model.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { root } from '../../../scripts/lib/shell.mjs';
import { examplesIn, withAssertions } from './markdown.mjs';

const SAMPLE_MODEL = 'node_modules/@mediapipe/face_detection/face_detection_full_range_sparse.tflite';

const folder = mkdtempSync(join(tmpdir(), 'tensorbits-docs-'));
after(() => rmSync(folder, { recursive: true }));
copyFileSync(join(root, SAMPLE_MODEL), join(folder, 'model.tflite'));
mkdirSync(join(folder, 'node_modules'));
symlinkSync(root, join(folder, 'node_modules/tensorbits'), 'junction');
symlinkSync(join(root, 'node_modules/onnxruntime-web'), join(folder, 'node_modules/onnxruntime-web'), 'junction');

export function tryExample({ code, runs }) {
  writeFileSync(join(folder, 'example.mjs'), runs ? withAssertions(code) : code);
  return spawnSync(process.execPath, [...(runs ? [] : ['--check']), 'example.mjs'], { cwd: folder, encoding: 'utf8' });
}

export function testExamples(page, text) {
  for (const example of examplesIn(text)) {
    test(`${page}:${example.line} ${example.runs ? 'runs' : 'parses'}`, () => {
      const { status, stderr } = tryExample(example);
      assert.equal(status, 0, stderr);
    });
  }
}
