import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { bundleProgram } from '../../scripts/lib/bundle.mjs';

const { parseHexBytes, parseMatrix, parseNumbers, parseShape } = await import(
  pathToFileURL(await bundleProgram('web-demo/src/text/parse.ts'))
);

test('numbers are read however they are separated', () => {
  const spellings = ['1,-2,3', '1, -2,3', ' 1\t-2\r\n3\n', '[1, −2, 3,]', '(1; –2; 3)', '\ufeff+1\u00a0-2.\u202f0x3'];
  for (const text of spellings) assert.deepEqual(parseNumbers(text), [1, -2, 3], text);
  assert.deepEqual(parseNumbers('.5 1e3 -0b11 NaN -inf'), [0.5, 1000, -3, Number.NaN, Number.NEGATIVE_INFINITY]);
});

test('text that could be misread is refused', () => {
  const refusals = {
    '1,5 2,5': /one number or two/,
    '1,5; 2,5': /one number or two/,
    '1,000': /starts with a zero/,
    '1,,2': /missing/,
    '1–3': /not a number/,
    '10²': /not a number/,
    '12px': /not a number/,
    '[ ]': /Type some numbers/,
  };
  for (const [text, message] of Object.entries(refusals)) assert.throws(() => parseNumbers(text), message, text);
});

test('matrices take lines, brackets and semicolons', () => {
  for (const text of ['1 2\n\n3 4', '[[1,2], [3,4]]', '[[1 2]\n [3 4]]', '[1 2; 3 4]', '1;2\r\n3;4']) {
    assert.equal(JSON.stringify(parseMatrix(text)), '[[1,2],[3,4]]', text);
  }
  assert.throws(() => parseMatrix('1 2\n3'), /Row 2 has length 1/);
});

test('shapes take multiplication signs', () => {
  for (const text of ['2x3x-1', '2 × 3 × −1', '(2, 3, -1)']) assert.deepEqual(parseShape(text), [2, 3, -1], text);
});

test('bytes are hex', () => {
  for (const text of ['87 0a', '870A', '[0x87, 0xa]', '\\x87\\x0a', '87:a']) {
    assert.deepEqual([...parseHexBytes(text)], [0x87, 0x0a], text);
  }
  for (const text of ['135', '0x870a', 'g0']) assert.throws(() => parseHexBytes(text), /not hex bytes/, text);
});
