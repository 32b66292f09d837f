import { openingLines } from '../../model/snippet.js';
import { importLine, literal, logLine, roundedLogLine } from '../../text/snippet.js';
import { ggmlShapeOf, indexDTypeFor, isCast, isGgml, type Recipe } from './recipe.js';
import type { Slice } from './slice.js';
import type { CompressionResult } from './types.js';

function pruningLines(
  count: number,
  [rows, columns]: [number, number],
  [height, width]: Recipe['blockShape'],
): string[] {
  const blocksPerRow = Math.ceil(columns / width);
  const blockOf = `Math.floor(i / ${columns * height}) * ${blocksPerRow} + Math.floor((i % ${columns}) / ${width})`;
  return [
    `// Zero the ${count} smallest non-zero ${height} x ${width} blocks. Of equal ones, the earliest go first.`,
    `const blockOf = (i) => ${height * width === 1 ? 'i' : blockOf};`,
    `const peaks = new Float32Array(${Math.ceil(rows / height) * blocksPerRow});`,
    'matrix.data.forEach((x, i) => { peaks[blockOf(i)] = Math.max(peaks[blockOf(i)], Math.abs(x)); });',
    'const ascending = [...peaks.keys()].filter((b) => peaks[b] > 0).sort((a, b) => peaks[a] - peaks[b]);',
    `const dropped = new Set(ascending.slice(0, ${count}));`,
    'const pruned = { ...matrix, data: matrix.data.map((x, i) => (dropped.has(blockOf(i)) ? 0 : x)) };',
    '',
  ];
}

function storingLines(
  input: string,
  shape: [number, number],
  { dtype, scaling, isSparse, blockShape }: Recipe,
): string[] {
  if (isGgml(dtype)) {
    return [
      `const stored = quantizeGgml({ ...${input}, shape: ${literal(ggmlShapeOf(shape, dtype))} }, '${dtype}');`,
      'const restored = dequantizeGgml(stored);',
      'const bytes = stored.data.byteLength;',
    ];
  }
  const values = isSparse ? 'sparse.values' : input;
  const [store, restore, parts] = isCast(dtype)
    ? [`cast(${values}, '${dtype}')`, "cast(stored, 'float32')", ['stored']]
    : [`quantize(${values}, '${dtype}', ${literal(scaling)})`, 'dequantize(stored)', ['stored', 'stored.scale']];
  if (dtype.startsWith('uint')) parts.push('stored.zeroPoint');
  const sizes = parts.map((part) => `${part}.data.byteLength`);
  if (!isSparse)
    return [`const stored = ${store};`, `const restored = ${restore};`, `const bytes = ${sizes.join(' + ')};`];
  return [
    `const sparse = sparsify(${input}, ${literal({ blockShape })});`,
    `const stored = ${store};`,
    `const restored = densify({ ...sparse, values: ${restore} });`,
    'const { segments, indices } = sparse.levels[1];',
    `const indexBytes = 4 * segments.length + pack(indices, '${indexDTypeFor(shape[1] / blockShape[1])}').data.length;`,
    `const bytes = indexBytes + ${sizes.join(' + ')};`,
  ];
}

function functionsFor({ dtype, isSparse }: Recipe): string[] {
  if (isGgml(dtype)) return ['quantizeGgml', 'dequantizeGgml'];
  return [
    ...(isCast(dtype) ? ['cast'] : ['quantize', 'dequantize']),
    ...(isSparse ? ['sparsify', 'densify', 'pack'] : []),
  ];
}

/** A Node program that reads the slice and repeats the compression. */
export function compressionSnippet(
  { model, address, picture }: Slice,
  recipe: Recipe,
  result: CompressionResult,
): string[] {
  const { rows, elements } = address.cut;
  const { matrixShape } = picture;
  const { pruned } = result;
  return [
    importLine(...functionsFor(recipe)),
    ...openingLines(model),
    `const { data } = await model.tensors[${address.index}].readFloat32(${rows ? literal({ rows }) : ''});`,
    `const matrix = { data${elements ? `: data.subarray(${elements.join(', ')})` : ''}, shape: ${literal(matrixShape)} };`,
    '',
    ...(pruned ? pruningLines(pruned.count, matrixShape, recipe.blockShape) : []),
    ...storingLines(pruned ? 'pruned' : 'matrix', matrixShape, recipe),
    'const squares = restored.data.reduce((sum, x, i) => sum + (x - matrix.data[i]) ** 2, 0);',
    logLine('bytes', result.bytes),
    roundedLogLine('Math.sqrt(squares / matrix.data.length)', result.rmsError),
  ];
}
