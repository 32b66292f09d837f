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
import { isRecord, readOptionalIntegers } from '../../core/options.js';
import { refuse } from '../../core/refuse.js';
import { GGML_TYPES } from '../../generated/tables.js';
import { type Item, type ItemArray, itemArrayOf, itemArrayOver } from '../formats/item.js';
import { checkAxes } from '../tensors/limits.js';
import { mapArrays, type Structure, textOfFill } from '../tensors/structure.js';

function blocksOf(given: GgmlTensor): ItemArray {
  const { ggmlType, shape, data } = tensor(given);
  if ((shape.at(-1) ?? 1) % GGML_TYPES[ggmlType].blockValues !== 0)
    refuse('SHAPE', `the rows of the shape [${shape.join(', ')}] are not whole ${ggmlType} blocks`);
  return itemArrayOver(data, data.byteLength, { dtype: ggmlType, shape });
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
  checkAxes('it', shape);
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
