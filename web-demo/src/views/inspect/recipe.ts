import type { EncodableGgmlType, QuantizedDType, QuantizeOptions } from 'tensorbits';

const CAST_DTYPES = ['float16', 'bfloat16', 'float32'] as const;
const SMALL_FLOATS = ['nf4', 'float4e2m1', 'float8e4m3fn', 'float8e5m2'] as const;
export const FLOAT_DTYPES = [...SMALL_FLOATS, ...CAST_DTYPES];

/** The values in a block of each. */
export const GGML_BLOCKS: Record<EncodableGgmlType, number> = {
  MXFP4: 32,
  Q4_0: 32,
  Q4_1: 32,
  Q4_K: 256,
  Q5_0: 32,
  Q5_1: 32,
  Q5_K: 256,
  Q6_K: 256,
  Q8_0: 32,
};

export const USUAL_BLOCK_SIZE = 32;

export type CastDType = (typeof CAST_DTYPES)[number];
export type NumberType = QuantizedDType | CastDType | EncodableGgmlType;

/** How to compress a matrix. */
export interface Recipe {
  dtype: NumberType;
  scaling: Pick<QuantizeOptions, 'axis' | 'blockSize'>;
  /** The percentage of the non-zero blocks to zero, smallest first. */
  pruning: number;
  blockShape: [number, number];
  isSparse: boolean;
}

/** A number type with nothing else done, as the chart compares them. */
export function plainRecipe(dtype: NumberType): Recipe {
  return { dtype, scaling: { blockSize: USUAL_BLOCK_SIZE }, pruning: 0, blockShape: [1, 1], isSparse: false };
}

export function isPlain({ dtype, scaling, pruning, isSparse }: Recipe): boolean {
  return !isSparse && pruning === 0 && (isCast(dtype) || isGgml(dtype) || scaling.blockSize === USUAL_BLOCK_SIZE);
}

/** These have range enough to need no scale. */
export function isCast(dtype: string): dtype is CastDType {
  return CAST_DTYPES.includes(dtype as CastDType);
}

export function isGgml(dtype: string): dtype is EncodableGgmlType {
  return Object.hasOwn(GGML_BLOCKS, dtype);
}

export function fileFormatOf({ dtype }: Recipe): 'gguf' | 'safetensors' {
  return isGgml(dtype) ? 'gguf' : 'safetensors';
}

/** The end of a file's name, which tells this recipe from every other. */
export function fileEndingOf(recipe: Recipe): string {
  const { dtype, scaling, pruning, blockShape, isSparse } = recipe;
  const group = scaling.blockSize ?? (scaling.axis === undefined ? 'tensor' : 'row');
  const words = [
    dtype,
    !isCast(dtype) && !isGgml(dtype) && `per-${group}`,
    pruning > 0 && `pruned-${pruning}`,
    isSparse && 'sparse',
    (isSparse || pruning > 0) && blockShape.some((size) => size > 1) && blockShape.join('x'),
    fileFormatOf(recipe),
  ];
  return words.filter(Boolean).join('.');
}

/** GGML's rows are whole blocks. A matrix whose rows are not is stored with one block in a row. */
export function ggmlShapeOf([rows, columns]: readonly [number, number], type: EncodableGgmlType): [number, number] {
  const block = GGML_BLOCKS[type];
  if (columns % block === 0) return [rows, columns];
  if ((rows * columns) % block === 0) return [(rows * columns) / block, block];
  throw new Error(`${type} has blocks of ${block} values, which do not divide ${rows * columns}. Choose another type.`);
}

/** The narrowest dtype of indices that can number the blocks of a row. */
export function indexDTypeFor(blocksPerRow: number): 'uint8' | 'uint16' | 'uint32' {
  return blocksPerRow <= 2 ** 8 ? 'uint8' : blocksPerRow <= 2 ** 16 ? 'uint16' : 'uint32';
}
