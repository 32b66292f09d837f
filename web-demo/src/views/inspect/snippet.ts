import { importLine, literal, logLine } from '../../text/snippet.js';
import { indexDTypeFor, isCast, type Recipe } from './recipe.js';
import type { Slice } from './slice.js';
import type { CompressionResult } from './types.js';

function pruningLines(threshold: number, columns: number, [height, width]: Recipe['blockShape']): string[] {
  if (height * width === 1) {
    return [`const pruned = { ...matrix, data: matrix.data.map((x) => (Math.abs(x) > ${threshold} ? x : 0)) };`];
  }
  return [
    `// Keep the ${height} x ${width} blocks that hold a large enough value.`,
    `const blockOf = (i) => Math.floor(i / ${columns * height}) * ${Math.ceil(columns / width)} + Math.floor((i % ${columns}) / ${width});`,
    'const kept = new Uint8Array(matrix.data.length);',
    `matrix.data.forEach((x, i) => { if (Math.abs(x) > ${threshold}) kept[blockOf(i)] = 1; });`,
    'const pruned = { ...matrix, data: matrix.data.map((x, i) => (kept[blockOf(i)] ? x : 0)) };',
  ];
}

function storingLines(input: string, columns: number, { dtype, scaling, isSparse, blockShape }: Recipe): string[] {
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
    `const indexBytes = 4 * segments.length + pack(indices, '${indexDTypeFor(columns / blockShape[1])}').data.length;`,
    `const bytes = indexBytes + ${sizes.join(' + ')};`,
  ];
}

/** A Node program that reads the slice and repeats the compression. */
export function compressionSnippet(slice: Slice, recipe: Recipe, result: CompressionResult): string[] {
  const { rows, index } = slice.address;
  const { matrixShape } = slice.picture;
  const { threshold } = result;
  const functions = [
    ...(isCast(recipe.dtype) ? ['cast'] : ['quantize', 'dequantize']),
    ...(recipe.isSparse ? ['sparsify', 'densify', 'pack'] : []),
  ];
  return [
    importLine('reshape', ...functions),
    "import { openModelFile } from 'tensorbits/node'; // In a page: openModel(file) of 'tensorbits/models'",
    '',
    `const model = await openModelFile(${literal(slice.fileName)});`,
    `const weights = await model.tensors[${index}].readFloat32(${rows ? literal({ rows }) : ''});`,
    `const matrix = reshape(weights, ${literal(matrixShape)});`,
    '',
    ...(threshold === undefined ? [] : [...pruningLines(threshold, matrixShape[1], recipe.blockShape), '']),
    ...storingLines(threshold === undefined ? 'matrix' : 'pruned', matrixShape[1], recipe),
    'const squares = restored.data.reduce((sum, x, i) => sum + (x - matrix.data[i]) ** 2, 0);',
    logLine('bytes', result.bytes),
    logLine('Math.sqrt(squares / matrix.data.length)', result.rmsError),
  ];
}
