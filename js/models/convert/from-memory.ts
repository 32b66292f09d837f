// Takes apart a tensor that is in memory. Its arrays are not copied until they are written.
import {
  type GgmlTensor,
  type IntArray,
  type Quantization,
  type SparseTensor,
  type Tensor,
  type TensorLike,
  tensor,
  toCoo,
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

function structureOf(given: TensorLike): Structure<Tensor> {
  const checked: Tensor & Partial<Quantization> = tensor(given);
  const { scale, zeroPoint, offset, codebook, axis, blockSize } = checked;
  return { values: checked, scale, zeroPoint, offset, codebook, axis, blockSize };
}

const indexTensorOf = (array: IntArray): Tensor =>
  tensor(array, Array.isArray(array) ? { dtype: 'uint32' } : {}) as Tensor;

export function sparseStructureOf(sparse: SparseTensor): Structure<Tensor> {
  // It checks all of the metadata, in memory for the entries alone.
  const { shape } = toCoo(sparse);
  const { values, levels, traversalOrder, blockMap, fill } = sparse;
  return {
    ...structureOf(values),
    sparse: {
      shape,
      levels: levels.map((level) => ({
        format: level.format,
        size: level.size === undefined ? undefined : Number(level.size),
        ...(level.format === 'csr' && {
          segments: indexTensorOf(level.segments),
          indices: indexTensorOf(level.indices),
        }),
      })),
      traversalOrder: readOptionalIntegers(traversalOrder, 'traversalOrder'),
      blockMap: readOptionalIntegers(blockMap, 'blockMap'),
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
