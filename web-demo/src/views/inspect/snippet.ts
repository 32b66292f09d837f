import { openingLines } from '../../model/snippet.js';
import { countOf } from '../../numeric.js';
import { importLine, literal, logLine, roundedLogLine } from '../../text/snippet.js';
import { ggmlShapeOf, indexDTypeFor, isCast, isGgml, type Recipe } from './recipe.js';
import type { Slice } from './slice.js';
import type { CompressionResult, SliceAddress } from './types.js';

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
    `const smallest = topK(peaks, summarize(peaks).zeros + ${count}, { largest: false });`,
    'for (const block of smallest.indices.data) peaks[block] = 0;',
    'const pruned = { ...matrix, data: matrix.data.map((x, i) => (peaks[blockOf(i)] === 0 ? 0 : x)) };',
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
      'const restored = dequantize(stored);',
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
    `const indexBytes = segments.byteLength + cast(indices, '${indexDTypeFor(shape[1] / blockShape[1])}').data.byteLength;`,
    `const bytes = indexBytes + ${sizes.join(' + ')};`,
  ];
}

function functionsFor({ dtype, isSparse }: Recipe): string[] {
  if (isGgml(dtype)) return ['quantizeGgml', 'dequantize'];
  return [
    ...(isCast(dtype) ? ['cast'] : ['quantize', 'dequantize']),
    ...(isSparse ? ['sparsify', 'densify', 'cast'] : []),
  ];
}

function readingLines({ index, cut: { rows, elements, start, shape } }: SliceAddress): string[] {
  if (!elements)
    return [`const { data } = await model.tensors[${index}].readFloat32(${rows ? literal({ rows }) : ''});`];
  return [
    `const data = new Float32Array(${countOf(shape)});`,
    `let at = ${-start}; // Where the next piece starts in data`,
    `for await (const piece of model.tensors[${index}].pieces()) {`,
    '  if (at + piece.length > 0) data.set(piece.subarray(Math.max(0, -at), data.length - at), Math.max(0, at));',
    '  if ((at += piece.length) >= data.length) break;',
    '}',
  ];
}

/** A Node program that reads the slice and repeats the compression. */
export function compressionSnippet(
  { model, address, picture }: Slice,
  recipe: Recipe,
  result: CompressionResult,
): string[] {
  const { matrixShape } = picture;
  const { pruned } = result;
  return [
    importLine('summarize', ...functionsFor(recipe), ...(pruned ? ['topK'] : [])),
    ...openingLines(model),
    ...readingLines(address),
    `const matrix = { data, shape: ${literal(matrixShape)} };`,
    '',
    ...(pruned ? pruningLines(pruned.count, matrixShape, recipe.blockShape) : []),
    ...storingLines(pruned ? 'pruned' : 'matrix', matrixShape, recipe),
    'const error = summarize(restored.data.map((x, i) => x - data[i]));',
    logLine('bytes', result.bytes),
    ...(Number.isFinite(result.rmsError)
      ? [roundedLogLine('Math.hypot(error.mean, error.deviation)', result.rmsError)]
      : []),
  ];
}
