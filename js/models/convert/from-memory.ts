// Takes apart a tensor that is in memory. Its arrays are not copied until they are written.
import {
  dequantize,
  type GgmlTensor,
  type IntArray,
  type Quantization,
  type SparseTensor,
  type Tensor,
  type TensorLike,
  tensor,
  toCoo,
  transpose,
} from '../../api.js';
import { bytesOf } from '../../core/bytes.js';
import { isRecord, readIntegers, readOptionalIntegers } from '../../core/options.js';
import { refuse, refuseValue } from '../../core/refuse.js';
import { ggufTypeNamed } from '../formats/gguf/types.js';
import { type Item, type ItemArray, itemArrayOf, itemArrayOver } from '../formats/item.js';
import { checkShape } from '../tensors/limits.js';
import { countOf } from '../tensors/stored-array.js';
import { mapArrays, type Structure, textOfFill } from '../tensors/structure.js';

function blocksOf({ ggmlType, shape: sizes, data }: GgmlTensor): ItemArray {
  const type = ggufTypeNamed(ggmlType);
  if (!type?.blockType) refuseValue('DTYPE', 'ggmlType', ggmlType, 'a GGML block type, such as Q4_K');
  const bytes = bytesOf(data, 'data') ?? refuseValue('ARGUMENT', 'data', data, 'a Uint8Array');
  const shape = readIntegers(sizes, 'shape');
  const expected = (countOf(shape) / type.blockValues) * type.blockBytes;
  if (shape.some((size) => size < 0) || (shape.at(-1) ?? 1) % type.blockValues !== 0 || bytes.byteLength !== expected)
    refuse(
      'SHAPE',
      `${bytes.byteLength} bytes are not whole rows of ${ggmlType} blocks in the shape [${shape.join(', ')}]`,
    );
  return itemArrayOver(bytes, expected, { dtype: ggmlType, shape: checkShape('shape', shape) });
}

function parametersOf({
  scale,
  zeroPoint,
  offset,
  codebook,
  groupIndex,
  axis,
  blockSize,
}: Partial<Quantization>): Omit<Structure<Tensor>, 'values'> {
  return { scale, zeroPoint, offset, codebook, groupIndex, axis, blockSize };
}

function structureOf(given: TensorLike): Structure<Tensor> {
  const checked: Tensor & Partial<Quantization> = tensor(given);
  return { values: checked, ...parametersOf(checked) };
}

const indexTensorOf = (array: IntArray, shape: readonly number[]): Tensor =>
  tensor(array, Array.isArray(array) ? { dtype: Math.max(...shape) > 2 ** 32 ? 'int64' : 'uint32' } : {}) as Tensor;

export function sparseStructureOf(sparse: SparseTensor): Structure<Tensor> {
  const { values, levels, traversalOrder, blockMap, fill } = sparse;
  const own = structureOf(values);
  // This checks all of it, in memory for the entries alone.
  const { shape } = toCoo<TensorLike>(own.scale || sparse.scale !== undefined ? dequantize(sparse) : sparse);
  const groupsShape = sparse.scale !== undefined || undefined;
  return {
    ...own,
    // A transposition that moves nothing gives the parameters as tensors.
    ...(groupsShape && parametersOf(transpose(sparse, [...shape.keys()]) as object)),
    sparse: {
      shape,
      levels: levels.map((level) => ({
        format: level.format,
        size: level.size === undefined ? undefined : Number(level.size),
        ...(level.format === 'csr' && {
          segments: indexTensorOf(level.segments, shape),
          indices: indexTensorOf(level.indices, shape),
        }),
      })),
      traversalOrder: readOptionalIntegers(traversalOrder, 'traversalOrder'),
      blockMap: readOptionalIntegers(blockMap, 'blockMap'),
      groupsShape,
      fill: fill === undefined ? undefined : textOfFill(fill),
    },
  };
}

export function itemFromMemory(name: string, given: unknown): Item {
  if (isRecord(given) && 'ggmlType' in given) return { name, values: blocksOf(given as unknown as GgmlTensor) };
  if (!isRecord(given) || !('levels' in given))
    return { name, ...mapArrays(structureOf(given as TensorLike), itemArrayOf) };
  const sparse = given as unknown as SparseTensor;
  return { name, ...mapArrays(sparseStructureOf(sparse), itemArrayOf), readSparse: async () => sparse };
}
