import assert from 'node:assert/strict';
import { test } from 'node:test';
import { layerFaults } from '../../../scripts/lib/layers.mjs';

test('a folder may use itself and those before it', () => {
  assert.deepEqual(layerFaults('src/shape/a.cpp', '#include "shape/a.h"\n#include "core/b.h"\n#include "hwy/c.h"'), []);
  assert.deepEqual(layerFaults('js/models/formats/gguf/a.ts', "import { b } from '../../io/b.js';"), []);
  assert.deepEqual(layerFaults('js/cli.ts', "import './cli/main.js';"), []);
});

test('using a later folder, or lying in an unknown one, is a fault', () => {
  for (const [path, text] of [
    ['src/core/a.cpp', '#include "packing/b.h"'],
    ['js/models/io/a.ts', "import type { B } from '../formats/b.js';"],
    ['js/ops/a.ts', "export * from '../api.js';"],
    ['js/core/a.ts', "type A = import('../ops/b.js').B;"],
    ['js/models/misc/a.ts', ''],
    ['src/misc/a.h', ''],
  ])
    assert.equal(layerFaults(path, text).length, 1, path);
});
