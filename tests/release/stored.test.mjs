import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as bits from 'tensorbits';

const exported = { ...bits };
const revive = (_, value) =>
  value?.array ? globalThis[value.array].from(value.of, /Big/.test(value.array) ? BigInt : Number) : value;

const path = new URL('6433d03/tensors.json', import.meta.url);
for (const { name, calls, stored, shape, numbers } of JSON.parse(readFileSync(path, 'utf8'), revive)) {
  test(`a stored ${name} gives its numbers`, () => {
    const opened = calls.reduce((tensor, call) => exported[call](tensor), stored);
    assert.deepEqual([opened.shape, [...bits.cast(opened, 'float64').data]], [shape, numbers]);
  });
}
