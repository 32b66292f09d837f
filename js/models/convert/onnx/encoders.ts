// The arrays that a weight becomes. It is read a tile at a time, so memory does not follow its size.
import { cast, concat, type DType, pad, quantize, type Tensor, topK, transpose } from '../../../api.js';
import { bytesIn } from '../../formats/item.js';
import type { Constant } from '../../formats/onnx/constants.js';
import type { Job } from '../../io/job.js';
import { bitsOf, countOf } from '../../tensors/stored-array.js';

const TILE_ELEMENTS = 2 ** 19;
/** How much of a matrix is transposed at once, once it has 4 bits for each element. */
const BAND_ELEMENTS = 2 ** 24;

export interface ArrayShape {
  readonly dtype: DType;
  readonly shape: readonly number[];
}

export interface Encoder {
  /** The codes, then the scales and the zero points where there are any. */
  readonly arrays: readonly ArrayShape[];
  /** Each step gives the next bytes of each array, or of the first few. */
  steps(job: Job): AsyncGenerator<Uint8Array[]>;
}

function* cut(length: number, step: number): Generator<[first: number, count: number]> {
  for (let first = 0; first < length; first += step) yield [first, Math.min(step, length - first)];
}

const fitting = (budget: number, size: number): number => Math.max(1, Math.floor(budget / size));

async function readTile({ values, type }: Constant, first: number, shape: number[], job: Job): Promise<Tensor> {
  const dtype = type.dtype as DType;
  const size = bitsOf(dtype) / 8;
  return { data: await values.read(first * size, countOf(shape) * size, job), dtype, shape };
}

/** A part of the weight that begins at the element `first` and has `shape`, cut along its first axis. */
export async function* tilesOf(
  weight: Constant,
  job: Job,
  shape = [countOf(weight.shape)],
  first = 0,
): AsyncGenerator<Tensor> {
  const [length = 1, ...inner] = shape;
  for (const [row, rows] of cut(length, fitting(TILE_ELEMENTS, countOf(inner))))
    yield await readTile(weight, first + row * countOf(inner), [rows, ...inner], job);
}

export function halves(weight: Constant): Encoder {
  return {
    arrays: [{ dtype: 'float16', shape: weight.shape }],
    async *steps(job) {
      for await (const tile of tilesOf(weight, job)) yield [bytesIn(cast(tile, 'float16'))];
    },
  };
}

/** The highest and the lowest along the first axis, which give the scales that all of the tiles would. */
async function extremesOf(tiles: AsyncIterable<Tensor>): Promise<Tensor> {
  let extremes: Tensor[] = [];
  for await (const tile of tiles) {
    const all = concat([...extremes, cast(tile, 'float32')]);
    extremes = [true, false].map((largest) => topK(all, 1, { axis: 0, largest }).values);
  }
  return concat(extremes);
}

/** int8, with a scale for each position of the axes `channels`. */
export function bytesByChannel(weight: Constant, channels: readonly number[]): Encoder {
  const scales = weight.shape.map((size, axis) => (channels.includes(axis) ? size : 1));
  // No scale is shared between the slabs that the leading axes count.
  const slabAxis = [...weight.shape, 0].findIndex((size, axis) => size !== scales[axis]);
  const slab = weight.shape.slice(slabAxis);
  const slabs = countOf(weight.shape.slice(0, slabAxis));
  const blockSize = slab.map((size, axis) => size / (scales[slabAxis + axis] as number));

  async function* manyAtOnce(job: Job): AsyncGenerator<Uint8Array[]> {
    for await (const tile of tilesOf(weight, job, [slabs, ...slab])) {
      const codes = quantize(cast(tile, 'float32'), 'int8', { blockSize: [1, ...blockSize] });
      yield [codes, codes.scale].map(bytesIn);
    }
  }
  async function* inTwoPasses(job: Job): AsyncGenerator<Uint8Array[]> {
    for (let i = 0; i < slabs; i++) {
      const tiles = (): AsyncGenerator<Tensor> => tilesOf(weight, job, slab, i * countOf(slab));
      const { scale } = quantize(await extremesOf(tiles()), 'int8', { blockSize });
      yield [new Uint8Array(), bytesIn(scale)];
      for await (const tile of tiles()) yield [bytesIn(quantize(cast(tile, 'float32'), 'int8', { scale, blockSize }))];
    }
  }
  return {
    arrays: [
      { dtype: 'int8', shape: weight.shape },
      { dtype: 'float32', shape: scales },
    ],
    steps: countOf(slab) > TILE_ELEMENTS ? inTwoPasses : manyAtOnce,
  };
}

/** The inputs of MatMulNBits, from a matrix of `[K, N]` or, with `hasRows`, of `[N, K]`. */
export function nibblesInBlocks(weight: Constant, blockSize: number, hasRows: boolean): Encoder {
  const [depth = 0, width = 0] = hasRows ? [...weight.shape].reverse() : weight.shape;
  const blocks = Math.ceil(depth / blockSize);
  const scaleDtype = weight.type.dtype as 'float32' | 'float16';

  /** Rows of codes are filled to whole blocks, and rows of zero points to whole bytes. */
  function filled(parts: Tensor[][]): Uint8Array[] {
    return [blocks * blockSize - depth, 0, blocks % 2].map((extra, array) => {
      const rows = concat(
        parts.map((arrays) => arrays[array] as Tensor),
        { axis: 1 },
      );
      return bytesIn(pad(rows, [null, [0, extra]]));
    });
  }
  function inBlocks(rows: Tensor): Tensor[] {
    const { data, dtype, shape, scale, zeroPoint } = quantize(rows, 'uint4', { blockSize, scaleDtype });
    return [{ data, dtype, shape }, scale, zeroPoint as Tensor];
  }

  async function* byRows(job: Job): AsyncGenerator<Uint8Array[]> {
    for await (const tile of tilesOf(weight, job, weight.shape)) yield filled([inBlocks(tile)]);
  }
  async function readColumns(row: number, rows: number, column: number, columns: number, job: Job): Promise<Tensor> {
    if (columns === width) return readTile(weight, row * width, [rows, width], job);
    const reads = Array.from({ length: rows }, (_, i) =>
      readTile(weight, (row + i) * width + column, [1, columns], job),
    );
    return concat(await Promise.all(reads));
  }
  async function* byColumns(job: Job): AsyncGenerator<Uint8Array[]> {
    const band = Math.min(fitting(BAND_ELEMENTS, depth), fitting(TILE_ELEMENTS, blockSize));
    for (const [column, columns] of cut(width, band)) {
      const parts: Tensor[][] = [];
      for (const [row, rows] of cut(depth, blockSize * fitting(TILE_ELEMENTS, blockSize * columns)))
        parts.push(inBlocks(transpose(await readColumns(row, rows, column, columns, job))));
      yield filled(parts);
    }
  }
  return {
    arrays: [
      { dtype: 'uint8', shape: [width, blocks, blockSize / 2] },
      { dtype: scaleDtype, shape: [width, blocks] },
      { dtype: 'uint8', shape: [width, Math.ceil(blocks / 2)] },
    ],
    steps: hasRows ? byRows : byColumns,
  };
}
