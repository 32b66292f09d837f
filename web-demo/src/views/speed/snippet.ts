import { importLine } from '../../text/snippet.js';

/** Times an unpacking, a product and a search, on ordinary arrays. */
export function timingSnippet(side: number, isFresh: boolean): string[] {
  const out = (name: string): string => (isFresh ? '' : `, { out: ${name} }`);
  return [
    importLine('linear', 'nearest', 'quantize', 'unpack'),
    '',
    `const side = ${side};`,
    'const random = (length) => new Float32Array(length).map(() => Math.random() - 0.5);',
    "const weights = quantize({ data: random(side * side), shape: [side, side] }, 'int4', { blockSize: 32 });",
    'const x = random(side);',
    ...(isFresh ? [] : ['const [products, codes] = [new Float32Array(side), new Int8Array(side * side)];']),
    'function time(name, call) {',
    '  const times = Array.from({ length: 15 }, () => {',
    '    const start = performance.now();',
    '    call();',
    '    return performance.now() - start;',
    '  });',
    "  console.log(name, times.sort((a, b) => a - b)[7], 'ms');",
    '}',
    `time('linear', () => linear(x, weights${out('products')}));`,
    "time('nearest', () => nearest(x, weights, { k: 10 }));",
    `time('unpack', () => unpack(weights${out('codes')}));`,
  ];
}
