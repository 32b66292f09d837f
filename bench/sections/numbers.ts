// Times the less usual dtypes and options of cast, quantize and dequantize against the usual form of the same call.
import { cast, type DType, dequantize, quantize, type TypedArray } from 'tensorbits';
import { figure, table, verdict } from '../report.js';
import type { SectionOptions } from '../section.js';
import { randomTensor } from '../shapes/sweep.js';
import { race } from '../timing.js';

const SHAPE = [1024, 1024];
const TARGET = 4;

/** Makes the inputs, and returns a call that gets its first result back as `out`. */
type Prepare = () => (out: never) => TypedArray;

function casting(from: DType, to: DType): Prepare {
  return () => {
    const input = randomTensor(SHAPE, from);
    return (out) => cast(input, to, { out }).data;
  };
}

function dequantizing(dtype: DType, blockSize: number, isIndexed = false): Prepare {
  return () => {
    const groups = [SHAPE[0]!, SHAPE[1]! / blockSize];
    const codes = randomTensor(SHAPE, dtype);
    const groupIndex = Int32Array.from({ length: SHAPE[1]! }, (_, i) => (i * 7) % groups[1]!);
    const options = {
      scale: randomTensor(groups, 'float32'),
      zeroPoint: randomTensor(groups, dtype),
      ...(isIndexed ? { groupIndex } : { blockSize }),
    };
    return (out) => dequantize(codes, { ...options, out }).data;
  };
}

function quantizing(blockSize: number, scaleDtype: 'float32' | 'float16' = 'float32'): Prepare {
  return () => {
    const input = randomTensor(SHAPE, 'float32');
    return (out) => quantize(input, 'int4', { blockSize, scaleDtype, out }).data;
  };
}

/** Coordinates on a grid, with its step and origin in `dtype`. */
function gridding(direction: 'quantize' | 'dequantize', dtype: 'float32' | 'float64'): Prepare {
  return () => {
    const grid = { scale: cast(0.01, dtype), offset: cast(-1, dtype) };
    const input = randomTensor(SHAPE, direction === 'quantize' ? dtype : 'int32');
    return (out) =>
      (direction === 'quantize'
        ? quantize(input, 'int32', { ...grid, out })
        : dequantize(input, { ...grid, dtype, out })
      ).data;
  };
}

function calibrating(hasOffset: boolean): Prepare {
  return () => {
    const input = randomTensor(SHAPE, 'float32');
    const forEachColumn = (value: number): Float32Array => new Float32Array(SHAPE[1]!).fill(value);
    const options = { axis: 1, scale: forEachColumn(2 / 255), offset: hasOffset ? forEachColumn(-1) : undefined };
    return (out) => quantize(input, 'uint8', { ...options, out }).data;
  };
}

const PAIRS: [name: string, over: string, unusual: Prepare, usual: Prepare][] = [
  ...(['float16', 'float8e4m3fn', 'nf4', 'int8'] as const).map((to): [string, string, Prepare, Prepare] => [
    `cast float64 to ${to}`,
    'from float32',
    casting('float64', to),
    casting('float32', to),
  ]),
  [
    'cast float8e4m3fnuz to float32',
    'float8e4m3fn',
    casting('float8e4m3fnuz', 'float32'),
    casting('float8e4m3fn', 'float32'),
  ],
  ['dequantize int32 with zero points', 'int8', dequantizing('int32', 1024), dequantizing('int8', 1024)],
  ['dequantize uint4 with a groupIndex', 'blocks of 128', dequantizing('uint4', 128, true), dequantizing('uint4', 128)],
  ['dequantize uint4 in blocks of 2', 'blocks of 1,024', dequantizing('uint4', 2), dequantizing('uint4', 1024)],
  ['quantize int4 in blocks of 2', 'blocks of 1,024', quantizing(2), quantizing(1024)],
  ['quantize int4 with float16 scales', 'float32 scales', quantizing(32, 'float16'), quantizing(32)],
  ['quantize uint8 with an offset', 'no offset', calibrating(true), calibrating(false)],
  ['quantize int32 in float64', 'float32', gridding('quantize', 'float64'), gridding('quantize', 'float32')],
  ['dequantize int32 in float64', 'float32', gridding('dequantize', 'float64'), gridding('dequantize', 'float32')],
];

function repeatable(prepare: Prepare): () => TypedArray {
  const call = prepare();
  const out = call(undefined as never);
  return () => call(out as never);
}

export async function report({ rounds, filter }: SectionOptions): Promise<void> {
  const row = table('Time over that of the usual form of the call', 'call', 'over', 'ratio', 'target');
  for (const [name, over, unusual, usual] of PAIRS) {
    if (!filter.test(name)) continue;
    const times = await race({ unusual: repeatable(unusual), usual: repeatable(usual) }, rounds);
    const ratio = times.unusual! / times.usual!;
    row(name, over, figure(ratio), verdict(ratio <= TARGET));
  }
}
