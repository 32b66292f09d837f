import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { bundleProgram } from '../../scripts/lib/bundle.mjs';

const { parseBytes, parseMatrix, parseNumbers, parseShape } = await import(
  pathToFileURL(await bundleProgram('web-demo/src/text/parse.ts'))
);

test('numbers are read however they are separated', () => {
  const spellings = [
    '1,-2,3',
    '1,-2,3,',
    '[np.float32(1.0), np.int64(-2), tensor(3.)]',
    ' 1\t-2\r\n3\n',
    '[1, −2, 3,]',
    '(1; –2; 3)',
    '\ufeff+1\u00a0-2.\u202f0x3',
    '1\t-2\t3\t',
    '[\n\t1,\n\t-2,\n\t3\n]',
  ];
  for (const text of spellings) assert.deepEqual(parseNumbers(text), [1, -2, 3], text);
  assert.deepEqual(parseNumbers('.5 1e3 -0b11 NaN -inf'), [0.5, 1000, -3, Number.NaN, Number.NEGATIVE_INFINITY]);
});

test('text that could be misread is refused', () => {
  const refusals = {
    '[1, 2 3]': /comma between them and some only a space/,
    '1, 2 3': /one kind of separator/,
    '1,5 2,5': /one number or two/,
    '1,5; 2,5': /one number or two/,
    '1,234.50, 2,345.00, 999.00': /“1,234.50” could be one number or two/,
    '[0,5, 1,5, 2]': /one number or two/,
    '(1,234)\n(2,345)': /“\(1,234\)” may be a negative number/,
    '(1,50)\t(2,25)': /may be a negative number/,
    '( 1.50 )': /may be a negative number/,
    '1;;2': /empty cell/,
    'sqrt(2)': /does not run sqrt/,
    '1,000': /one number or two/,
    '1, 000': /starts with a zero/,
    '0,5\n1,5\n2,25': /one number or two/,
    '1,234.50\n999.00': /one number or two/,
    '1,234.50\t2,345.00\t999.00': /“1,234.50” could be one number or two/,
    '1 234\t5': /“1 234” has a separator/,
    '1\u202f234': /has a separator/,
    '2\t(1.50)\t3': /may be a negative number/,
    '(1.50)\t3': /may be a negative number/,
    '2\n(1.50)': /may be a negative number/,
    '1\t\t3': /Row 1 has an empty cell/,
    '1\t2\n\t4': /Row 2 has an empty cell/,
    '1\n\n3': /Row 2 has an empty cell/,
    '[1, 2': /not closed/,
    '[1, 2)': /cannot read “\)”/,
    '[1,, 2]': /a number is missing/,
    '[1, 2] * 3': /“\*” is not a number/,
    '[1, 2][0]': /cannot read “\[0\]”/,
    'np.zeros([2,3])': /does not run np.zeros/,
    'np.arange(5)': /does not run np.arange/,
    'new Uint8Array(4)': /gives a length/,
    'np.array([1.5, 2], dtype=int)': /int would change 1.5/,
    'np.array([2, 0], dtype=bool)': /bool would change 2/,
    'np.uint8([-1])': /would change -1/,
    'np.array([1, 2], ndmin=2)': /cannot read “, ndmin=2\)”/,
    'Uint8Array(3) [ 1, 2 ]': /its shape is \(3\)/,
    "b'a' + b'b'": /not a number/,
    [`${'['.repeat(9000)}1`]: /deep/,
    '[1 2 ... 9]': /not a number/,
    '9007199254740993': /too large/,
    '"1,234.50",2': /“1,234.50” could be one number or two/,
    '1e999': /too large/,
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
  assert.throws(() => parseMatrix('[1, 2] 3'), /3 is in no row/);
});

test('a call that would change a matrix is refused, and never passed over', () => {
  for (const call of ['.T', '.reshape(1, 4)', '[::-1]', '.astype(bool)'])
    assert.throws(() => parseMatrix(`np.array([[1,2],[3,4]], dtype=int)${call}`), /runs no code/, call);
  assert.throws(() => parseMatrix('tf.constant([1, 2, 3, 4], shape=[2, 2])'), /its shape is \[2, 2\]/);
});

test('booleans are ones and zeros', () => {
  for (const text of ['[[true, false], [false, true]]', 'TRUE\tFALSE\nFALSE\tTRUE'])
    assert.equal(JSON.stringify(parseMatrix(text)), '[[1,0],[0,1]]', text);
  assert.deepEqual(parseMatrix('array([ True, False])'), [[1, 0]]);
});

test('brackets alone end rows, so printed arrays may wrap', () => {
  assert.deepEqual(parseMatrix('[0.5 1.  1.5\n 2.  2.5 3. ]'), [[0.5, 1, 1.5, 2, 2.5, 3]]);
  for (const text of [
    '[[1 2\n  3]\n [4 5\n  6]]',
    'array([[1, 2, 3],\n       [4, 5, 6]],\n      dtype=uint8)',
    "tensor([[1., 2., 3.],\n        [4., 5., 6.]], device='cuda:0', grad_fn=<AddBackward0>)",
    'tf.Tensor(\n[[1 2 3]\n [4 5 6]], shape=(2, 3), dtype=int32)',
    'Parameter containing:\ntensor([[1., 2., 3.],\n        [4., 5., 6.]], requires_grad=True)',
    '((1,2,3),(4,5,6))',
    '1,2,3\n4,5,6',
    '"1","2","3"\n"4","5","6"\n,,\n',
  ]) {
    assert.equal(JSON.stringify(parseMatrix(text)), '[[1,2,3],[4,5,6]]', text);
  }
  for (const text of ['[[[1], [2]], [[3], [4]]]', '[[(1, 2), (3, 4)], [(5, 6), (7, 8)]]'])
    assert.throws(() => parseMatrix(text), /three deep/, text);
});

test('shapes take multiplication signs', () => {
  for (const text of ['2x3x-1', '2 × 3 × −1', '(2, 3, -1)', 'torch.Size([2, 3, -1])'])
    assert.deepEqual(parseShape(text), [2, 3, -1], text);
  assert.deepEqual(['2,3', '(2,128)', '(6,)', '(6)'].map(parseShape), [[2, 3], [2, 128], [6], [6]]);
});

test('bytes are hex, or as a program prints them', () => {
  for (const text of [
    '87 0a',
    '870A',
    '[0x87, 0xa]',
    '\\x87\\x0a',
    '87:a',
    '[135, 10]',
    "b'\\x87\\x0a'",
    "bytearray(b'\\x87\\n')",
    '<Buffer 87 0a>',
    '0b10000111 0b1010',
    '00000000  87 0a',
    '00000010  87 0a                                             |..|\n00000012',
    '00000000: 870a                                     ..',
    'new Uint8Array([135, 10])',
    'Uint8Array(2) [ 135, 10 ]',
    'array([135,  10], dtype=uint8)',
  ]) {
    assert.deepEqual([...parseBytes(text)], [0x87, 0x0a], text);
  }
  for (const text of ['00000000  78 9a bc', '00000000: 789a bc', '00000000: 789a bc     x..'])
    assert.deepEqual([...parseBytes(text)], [0x78, 0x9a, 0xbc], text);
  assert.deepEqual([...parseBytes('0b1010 0b11')], [10, 3]);
  for (const text of ['135', '0x870a', 'g0', '0000 78 9a', '00: 78 9a', '0000000 9a78 00bc', '0b1010 ff', '0x10 10'])
    assert.throws(() => parseBytes(text), /not one hex byte/, text);
  assert.throws(() => parseBytes(`00000000 ${' 00'.repeat(16)}\n*\n00000040  01`), /Line 2 of this dump/);
  for (const text of ['7, 77, 24', '7\t77\t24', '7;77;24', '7\n77\n24'])
    assert.throws(() => parseBytes(text), /decimal or hex/, text);
  for (const text of ['00000111 01001101', '00000111']) assert.throws(() => parseBytes(text), /binary or hex/, text);
  assert.throws(() => parseBytes('[256]'), /not a byte/);
  assert.deepEqual(parseNumbers("b'A\\x00'"), [65, 0]);
});
