// Each encoder lays random codes out one at a time, as its tool does, and works out the numbers that they stand for.
// It gives `{ tensors, shape, values }`, where the first tensor holds the codes.
import { writeBits } from '../../js/support/bits.mjs';
import { decodeFloat, NF4 } from '../../js/support/floats.mjs';
import { bytesOf, concat } from '../writers/bytes.mjs';

const range = (length, at = (i) => i) => Array.from({ length }, (_, i) => at(i));
const product = (sizes) => sizes.reduce((count, size) => count * size, 1);
const { ceil, floor, fround } = Math;

let state = 1;
function below(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return floor((state / 2 ** 32) * bound);
}

const matrix = (height, width, at) => range(height, (row) => range(width, (column) => at(row, column)));
const turned = (rows) => matrix(rows[0].length, rows.length, (column, row) => rows[row][column]);
const randomCodes = (height, width, bits) => matrix(height, width, () => below(2 ** bits));
/** Patterns of float16 from 1/8 to 2. */
const randomHalves = (height, width) => matrix(height, width, () => 0x3000 + below(0x1000));
const half = (pattern) => decodeFloat(pattern, 'float16');

const ARRAYS = {
  U8: Uint8Array,
  I8: Int8Array,
  F16: Uint16Array,
  I32: Int32Array,
  U32: Uint32Array,
  F32: Float32Array,
};

/** Floats narrower than F32 are given as their patterns. */
export function entry(name, dtype, shape, values) {
  const flat = values.flat(3);
  const data = dtype === 'I64' ? BigInt64Array.from(flat, BigInt) : (ARRAYS[dtype] ?? Uint8Array).from(flat);
  return { name, dtype, shape, data };
}
const grid = (name, dtype, rows) => entry(name, dtype, [rows.length, rows[0].length], rows);
export const jsonEntry = (name, value) =>
  entry(name, 'U8', [JSON.stringify(value).length], [...bytesOf(JSON.stringify(value))]);

/** A bit stream, padded to whole 32-bit words. */
function words(fields, bits) {
  const bytes = concat([writeBits(fields, bits, 'lsb'), [0, 0, 0]]);
  return [...new Int32Array(bytes.buffer, 0, floor(bytes.length / 4))];
}

function shuffledGroups(inputs, size) {
  const index = range(inputs, (k) => floor(k / size));
  for (let k = inputs - 1; k > 0; k--) {
    const other = below(k + 1);
    [index[k], index[other]] = [index[other], index[k]];
  }
  return index;
}

const GPTQ_ZEROS = {
  v2: (zeros, bits) => words(zeros, bits),
  fields: (zeros, bits) =>
    words(
      zeros.map((zero) => (zero + 2 ** bits - 1) % 2 ** bits),
      bits,
    ),
  // AutoRound has no way to store 0, and has one for the code after the last.
  unwrapped: (zeros, bits) =>
    words(
      zeros.map((zero) => zero - 1),
      bits,
    ),
  words(zeros, bits) {
    const ones = bits === 3 ? [0x24924924, 0x92492492, 0x49249249] : words(Array(32 / bits).fill(1), bits);
    return words(zeros, bits).map((word, i) => word - ones[i % ones.length]);
  },
};

/** `zeros` names how zero points are stored, and `index` is 'ordered', 'shuffled' or 'none'. */
export function gptq({ shape, bits = 4, size = 32, zeros = 'words', index = 'ordered', symmetric = false }) {
  const [outputs, inputs] = shape;
  const groups = ceil(inputs / size);
  const groupOf = index === 'shuffled' ? shuffledGroups(inputs, size) : range(inputs, (k) => floor(k / size));
  const codes = randomCodes(outputs, inputs, bits);
  const points = symmetric ? matrix(groups, outputs, () => 2 ** (bits - 1)) : randomCodes(groups, outputs, bits);
  if (!symmetric) points[0][1] = 0;
  if (zeros === 'unwrapped') for (const row of points) row.splice(0, outputs, ...row.map((zero) => zero || 2 ** bits));
  const scales = randomHalves(groups, outputs);
  const tensors = [
    grid('x.qweight', 'I32', turned(codes.map((row) => words(row, bits)))),
    grid(
      'x.qzeros',
      'I32',
      points.map((row) => GPTQ_ZEROS[zeros](row, bits)),
    ),
    grid('x.scales', 'F16', scales),
  ];
  if (index !== 'none') tensors.push(entry('x.g_idx', 'I32', [inputs], groupOf));
  const values = matrix(outputs, inputs, (n, k) => (codes[n][k] - points[groupOf[k]][n]) * half(scales[groupOf[k]][n]));
  return { tensors, shape, values: values.flat() };
}

/** With `zeroWords`, the layout is GEMV, and the rows of its parameters are padded to that many words. */
export function awq({ shape, size = 32, zeroWords }) {
  const [outputs, inputs] = shape;
  const groups = ceil(inputs / size);
  const [codes, points] = [randomCodes(outputs, inputs, 4), randomCodes(outputs, groups, 4)];
  const scales = randomHalves(outputs, groups);
  const interleaved = (row) =>
    words(
      row.map((_, i) => row[i - (i % 8) + [0, 2, 4, 6, 1, 3, 5, 7][i % 8]]),
      4,
    );
  const padded = (row) => range(8 * zeroWords, (i) => row[i] ?? 0);
  const stored = zeroWords
    ? [codes.map((row) => words(row, 4)), points.map((row) => words(padded(row), 4)), scales.map(padded)]
    : [turned(codes).map(interleaved), turned(points).map(interleaved), turned(scales)];
  const tensors = [
    grid('x.qweight', 'I32', stored[0]),
    grid('x.qzeros', 'I32', stored[1]),
    grid('x.scales', 'F16', stored[2]),
  ];
  const values = matrix(
    outputs,
    inputs,
    (n, k) => (codes[n][k] - points[n][floor(k / size)]) * half(scales[n][floor(k / size)]),
  );
  return { tensors, shape, values: values.flat() };
}

/** `nested` is the block size of double quantization. */
export function bitsandbytes4({ shape, size = 64, type = 'nf4', nested, storage = 'U8' }) {
  const count = product(shape);
  const codes = range(count, () => below(16));
  const map =
    type === 'nf4'
      ? NF4
      : [0, 0.0625, 8, 12, 4, 6, 2, 3, 0, -0.0625, -8, -12, -4, -6, -2, -3].map((x) => fround(x / 12));
  const data = writeBits(codes, 4, 'msb');
  const described = { quant_type: type, blocksize: size, dtype: 'float16', shape };
  let scales = range(ceil(count / size), () => fround((1 + below(999)) / 700));
  const tensors = [
    { name: 'x.weight', dtype: storage, shape: [data.length / (storage === 'U8' ? 1 : 2), 1], data },
    entry('x.weight.quant_map', 'F32', [16], map),
  ];
  if (nested) {
    const scaleCodes = scales.map(() => below(256));
    const scaleMap = range(256, (code) => fround((code / 128 - 1) ** 3));
    const outer = scales.slice(0, ceil(scales.length / nested));
    Object.assign(described, { nested_blocksize: nested, nested_dtype: 'float32', nested_offset: 1.625 });
    scales = scaleCodes.map((code, j) => fround(fround(scaleMap[code] * outer[floor(j / nested)]) + 1.625));
    tensors.push(
      entry('x.weight.absmax', 'U8', [scales.length], scaleCodes),
      entry('x.weight.nested_quant_map', 'F32', [256], scaleMap),
      entry('x.weight.nested_absmax', 'F32', [outer.length], outer),
    );
  } else tensors.push(entry('x.weight.absmax', 'F32', [scales.length], scales));
  tensors.push(jsonEntry(`x.weight.quant_state.bitsandbytes__${type}`, described));
  return { tensors, shape, values: codes.map((code, i) => map[code] * scales[floor(i / size)]) };
}

export function bitsandbytes8({ shape, format = 0 }) {
  const codes = matrix(...shape, () => below(255) - 127);
  const largest = range(shape[0], () => fround((1 + below(99)) / 70));
  const tensors = [
    grid('x.weight', 'I8', codes),
    entry('x.SCB', 'F32', [shape[0]], largest),
    entry('x.weight_format', 'U8', [], [format]),
  ];
  return {
    tensors,
    shape,
    values: codes.flatMap((row, n) => row.map((code) => (code * largest[n]) / 127)),
    isRounded: true,
  };
}

/** An entry whose rows are those of a tensor of `shape`. */
const stacked = (name, dtype, shape, rows) => entry(name, dtype, [...shape.slice(0, -1), rows[0].length], rows);

export function mlxAffine({ shape, bits = 4, size = 32 }) {
  const [height, inputs] = [product(shape.slice(0, -1)), shape.at(-1)];
  const codes = randomCodes(height, inputs, bits);
  const [scales, biases] = [randomHalves(height, inputs / size), randomHalves(height, inputs / size)];
  scales[0][0] |= 0x8000;
  const tensors = [
    stacked(
      'x.weight',
      'U32',
      shape,
      codes.map((row) => words(row, bits)),
    ),
    stacked('x.scales', 'F16', shape, scales),
    stacked('x.biases', 'F16', shape, biases),
  ];
  const values = matrix(
    height,
    inputs,
    (n, k) => codes[n][k] * half(scales[n][floor(k / size)]) + half(biases[n][floor(k / size)]),
  );
  return { tensors, shape, values: values.flat() };
}

const MICROSCALED = {
  mxfp4: { bits: 4, type: 'float4e2m1', size: 32, scaleType: 'float8e8m0' },
  mxfp8: { bits: 8, type: 'float8e4m3fn', size: 32, scaleType: 'float8e8m0' },
  nvfp4: { bits: 4, type: 'float4e2m1', size: 16, scaleType: 'float8e4m3fn' },
};

/** `codes` and `scales` are each a name and a dtype. */
export function microscaled({ shape, mode, codes: [codeName, codeType], scales: [scaleName, scaleDtype], ...rest }) {
  const { bits, type, size, scaleType } = { ...MICROSCALED[mode], ...rest };
  const [height, inputs] = [product(shape.slice(0, -1)), shape.at(-1)];
  const codes = matrix(height, inputs, () => (bits === 4 ? below(16) : below(0x7f) + 0x80 * below(2)));
  const scales = matrix(height, inputs / size, () => 100 + below(26));
  const rows = codes.map((row) => (codeType === 'U32' ? words(row, bits) : [...writeBits(row, bits, 'lsb')]));
  const values = matrix(
    height,
    inputs,
    (n, k) => decodeFloat(codes[n][k], type) * decodeFloat(scales[n][floor(k / size)], scaleType),
  );
  return {
    tensors: [stacked(codeName, codeType, shape, rows), stacked(scaleName, scaleDtype, shape, scales)],
    shape,
    values: values.flat(),
  };
}

export function gptOss({ shape, separator = '_' }) {
  const weight = microscaled({
    shape,
    mode: 'mxfp4',
    codes: [`x${separator}blocks`, 'U8'],
    scales: [`x${separator}scales`, 'U8'],
  });
  weight.tensors[0].shape = [...weight.tensors[1].shape, 16];
  return weight;
}

/** `second` has one scale, or one for each index of the first axis. */
export function nvfp4({ shape, names: [codes, scales, secondName], second, divides = false, size = 16 }) {
  const weight = microscaled({ shape, size, mode: 'nvfp4', codes: [codes, 'U8'], scales: [scales, 'F8_E4M3'] });
  weight.tensors.push(entry(secondName, 'F32', second.length > 1 ? [second.length] : [], second));
  const factorAt = (i) => fround(second[floor((i * second.length) / weight.values.length)]);
  return {
    ...weight,
    values: weight.values.map((x, i) => (divides ? x / factorAt(i) : x * factorAt(i))),
    isRounded: true,
  };
}

function swapped([experts, height, width], values) {
  return range(experts, (e) =>
    matrix(width, height, (column, row) => values[(e * height + row) * width + column]),
  ).flat(2);
}

/** Swaps the last two axes of stacked experts, and of their tensors as they are stored. */
export function withInputsFirst({ tensors, shape, values, isRounded }) {
  const swap = ([experts, height, width]) => [experts, width, height];
  const turn = (each) =>
    each.shape.length < 3 ? each : entry(each.name, each.dtype, swap(each.shape), swapped(each.shape, each.data));
  return { tensors: tensors.map(turn), shape: swap(shape), values: swapped(shape, values), isRounded };
}

/** `zeros` is 'none', 'packed' or 'bytes', and `index` is 'none', 'shuffled' or 'unset'. */
export function packedIntegers({ shape, bits = 4, size = 32, zeros = 'none', index = 'none' }) {
  const [height, outputs, inputs] = [product(shape.slice(0, -1)), ...shape.slice(-2)];
  const [groups, middle] = [ceil(inputs / size), 2 ** (bits - 1)];
  const signed = (width) => matrix(height, width, () => below(2 ** bits) - middle);
  const packed = (row) =>
    words(
      row.map((code) => code + middle),
      bits,
    );
  const [codes, scales] = [signed(inputs), randomHalves(height, groups)];
  const points = zeros === 'none' ? matrix(height, groups, () => 0) : signed(groups);
  const groupOf = index === 'shuffled' ? shuffledGroups(inputs, size) : range(inputs, (k) => floor(k / size));
  const tensors = [
    stacked('x.weight_packed', 'I32', shape, codes.map(packed)),
    stacked('x.weight_scale', 'F16', shape, scales),
    entry('x.weight_shape', 'I64', [shape.length], shape),
  ];
  if (zeros === 'bytes') tensors.push(stacked('x.weight_zero_point', 'I8', shape, points));
  if (zeros === 'packed') {
    const columns = range(height / outputs, (e) =>
      turned(turned(points.slice(e * outputs, (e + 1) * outputs)).map(packed)),
    );
    tensors.push(entry('x.weight_zero_point', 'I32', [...shape.slice(0, -2), columns[0].length, groups], columns));
  }
  if (index !== 'none')
    tensors.push(entry('x.weight_g_idx', 'I32', [inputs], index === 'unset' ? groupOf.map(() => -1) : groupOf));
  const values = matrix(height, inputs, (n, k) => (codes[n][k] - points[n][groupOf[k]]) * half(scales[n][groupOf[k]]));
  return { tensors, shape, values: values.flat() };
}

export function bitmask({ shape, twoOfFour = false, float8 = false }) {
  const [height, width] = shape;
  const fours = () =>
    range(
      width / 4,
      () =>
        [
          [1, 1, 0, 0],
          [0, 1, 0, 1],
          [1, 0, 0, 1],
        ][below(3)],
    ).flat();
  const mask = range(height, (n) => (twoOfFour ? fours() : range(width, () => (n === 1 ? 0 : below(2)))));
  const codes = float8 ? randomCodes(height, width, 6) : randomHalves(height, width);
  const scales = range(height, (n) => (float8 ? (n + 1) / 8 : 1));
  const kept = codes.map((row, n) => row.filter((_, k) => mask[n][k]));
  const tensors = [
    entry('x.compressed', float8 ? 'F8_E4M3' : 'F16', twoOfFour ? [height, width / 2] : [kept.flat().length], kept),
    grid(
      'x.bitmask',
      'U8',
      mask.map((row) => [...writeBits(row, 1, 'lsb')]),
    ),
    entry('x.shape', 'I64', twoOfFour ? [2, 1] : [2], shape),
  ];
  if (!twoOfFour)
    tensors.push(
      entry(
        'x.row_offsets',
        'I64',
        [height],
        range(height, (n) => kept.slice(0, n).reduce((count, row) => count + row.length, 0)),
      ),
    );
  if (float8) tensors.push(entry('x.weight_scale', 'F32', [height, 1], scales));
  const values = matrix(
    height,
    width,
    (n, k) => mask[n][k] * decodeFloat(codes[n][k], float8 ? 'float8e4m3fn' : 'float16') * scales[n],
  );
  return { tensors, shape, values: values.flat() };
}

/** A stored row holds one row from each quarter of the outputs. */
export function bitnet({ shape, scale = 4, divides = true }) {
  const [outputs, inputs] = shape;
  const weights = matrix(outputs, inputs, () => below(3) - 1);
  const bytes = matrix(outputs / 4, inputs, (row, k) =>
    range(4).reduce((byte, i) => byte | ((weights[row + (i * outputs) / 4][k] + 1) << (2 * i)), 0),
  );
  const tensors = [grid('x.weight', 'U8', bytes), entry('x.weight_scale', 'F32', [1], [scale])];
  return { tensors, shape, values: weights.flat().map((weight) => (divides ? weight / scale : weight * scale)) };
}

/** `block` has a size for each axis, and `scaleShape` relabels the grid of scales. */
export function scaledFloat8({ shape, block, names = ['x.weight', 'x.weight_scale'], scaleShape }) {
  const counts = shape.map((size, axis) => ceil(size / block[axis]));
  const codes = range(product(shape), () => below(0x7f));
  const scales = range(product(counts), (i) => (i + 1) / 16);
  const positionOf = (i, axis) => floor(i / product(shape.slice(axis + 1))) % shape[axis];
  const groupOf = (i) =>
    counts.reduce((group, count, axis) => group * count + floor(positionOf(i, axis) / block[axis]), 0);
  const tensors = [entry(names[0], 'F8_E4M3', shape, codes), entry(names[1], 'F32', scaleShape ?? counts, scales)];
  return { tensors, shape, values: codes.map((code, i) => decodeFloat(code, 'float8e4m3fn') * scales[groupOf(i)]) };
}
