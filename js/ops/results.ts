// Puts together what a call gave to a `HostResult`, in whichever form it has.

import { viewAs } from '../core/bytes.js';
import { Call, type OutputName } from '../core/call.js';
import { arrayTypeOf } from '../core/dtypes.js';
import type { Operand } from '../core/operand.js';
import { BIT_ORDERS, GGML_TYPES, LEVEL_FORMATS } from '../generated/tables.js';
import type {
  AnyTensor,
  CompleteSparseTensor,
  GgmlTensor,
  GgmlType,
  IntArray,
  Quantization,
  Tensor,
} from '../types.js';

const FURTHER_PARAMETERS = ['zeroPoint', 'offset', 'codebook', 'groupIndex'] as const;
const DENSE = LEVEL_FORMATS.indexOf('dense');
const GGML_NAMES = new Map(Object.entries(GGML_TYPES).map(([name, { id }]) => [id as number, name as GgmlType]));

/** Arrays that the call shared are over the memory of `source`. */
export function readResult(call: Call, source?: Operand): AnyTensor {
  if (call.isPlain) return call.result;
  const codes = partOf(call, 'codes', source) as Tensor;
  const ggmlType = call.reply('ggmlType');
  if (ggmlType)
    return {
      ggmlType: GGML_NAMES.get(ggmlType[0] as number),
      shape: call.reply('shape'),
      data: codes.data,
    } as GgmlTensor;
  const tensor = call.reply('sizes') ? readSparseResult(call, codes, source) : codes;
  addParameters(call, call.reply('groupsFollowEntries') ? codes : tensor, source);
  return tensor;
}

function partOf(call: Call, name: OutputName, own: Operand | undefined, level = 0): Tensor | undefined {
  const shape = call.sharedShape(name, level);
  return shape ? wrap(own as Operand, shape) : call.output(name, level);
}

function addParameters(call: Call, tensor: object, source: Operand | undefined): void {
  const scale = partOf(call, 'scale', source?.parameters?.scale);
  if (!scale) return;
  const quantized = tensor as Quantization;
  quantized.scale = scale;
  for (const name of FURTHER_PARAMETERS) {
    const parameter = partOf(call, name, source?.parameters?.[name]);
    if (parameter) quantized[name] = parameter;
  }
  const axis = call.reply('axis')?.[0];
  const blockSize = call.reply('blockShape') ?? call.reply('blockSize')?.[0];
  if (axis !== undefined) quantized.axis = axis;
  if (blockSize !== undefined) quantized.blockSize = blockSize;
}

function readSparseResult(call: Call, values: Tensor, source: Operand | undefined): CompleteSparseTensor {
  const listOf = (name: 'sizes' | 'formats' | 'traversalOrder' | 'blockMap' | 'shape') => call.reply(name) as number[];
  const arrayOf = (name: 'segments' | 'indices', level: number): IntArray => {
    const { data } = partOf(call, name, source?.sparsity?.levels[level]?.[name], level) as Tensor;
    // Plain index arrays were read as float64.
    return data instanceof Float64Array ? Array.from(data) : (data as IntArray);
  };
  const formats = listOf('formats');
  const levels = listOf('sizes').map((size, level): CompleteSparseTensor['levels'][number] =>
    formats[level] === DENSE
      ? { format: 'dense', size }
      : { format: 'csr', size, segments: arrayOf('segments', level), indices: arrayOf('indices', level) },
  );
  return {
    values,
    levels,
    traversalOrder: listOf('traversalOrder'),
    blockMap: listOf('blockMap'),
    shape: listOf('shape'),
    fill: fillOf(call),
  };
}

/** The reply is a double, or the two halves of an integer. */
export function fillOf(call: Call): number | bigint {
  const [first = 0, low] = call.reply('fill') ?? [];
  return low === undefined ? first : (BigInt(first) << 32n) + BigInt(low);
}

/** Checks an operand of any form, and gives the shape of its numbers. */
export function shapeOf(operand: Operand): number[] {
  return new Call()
    .operand(operand)
    .run((wasm) => wasm.shapeOf())
    .reply('shape') as number[];
}

/** A tensor over the operand's own array, which is not big-endian. */
export function wrap(operand: Operand, shape: number[]): Tensor {
  const { dtype, rowBytes, bitOffset } = operand;
  const bitOrder = BIT_ORDERS[operand.bitOrder ?? (dtype.array ? -1 : 0)];
  const tensor: Tensor = {
    data: viewAs(arrayTypeOf(dtype, bitOrder !== undefined), operand.bytes),
    dtype: dtype.name,
    shape,
  };
  if (bitOrder) tensor.bitOrder = bitOrder;
  if (rowBytes !== undefined) tensor.rowBytes = rowBytes;
  if (bitOffset !== undefined) tensor.bitOffset = bitOffset;
  return tensor;
}

/** Checks an operand, and gives it back over its own memory. Only big-endian bytes are copied. */
export function checked(operand: Operand): AnyTensor {
  return readResult(
    new Call().operand(operand).run((wasm) => wasm.wrap()),
    operand,
  );
}
