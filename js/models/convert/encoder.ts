// Makes the items of the tensors that take a new type. Their numbers are read as the writer asks for the bytes.
import type { Tensor } from '../../api.js';
import { refuse } from '../../core/refuse.js';
import { GGML_TYPES } from '../../generated/tables.js';
import type { Item, ItemArray } from '../formats/item.js';
import { quote } from '../io/errors.js';
import { PIECE_ELEMENTS } from '../tensors/pieces.js';
import { bitsOf, bytesFor, countOf } from '../tensors/stored-array.js';
import { mapArrays, type Structure } from '../tensors/structure.js';
import type { Weight } from './copier.js';
import { type Batch, type EncodeAll, type Encoding, encode, encodeHere, Reach } from './encoding.js';
import { BATCH_LENGTH, batchesOf, joinedBytes, stepsOf } from './numbers.js';

/** A longer array is made again when its turn comes, in place of waiting in memory. */
const MOST_WAITING_BYTES = 2 ** 24;

type Role = 'values' | 'scale' | 'zeroPoint';

/** A tensor as rows of `width`, which are cut into blocks. */
interface Cut {
  readonly width: number;
  readonly encoding: Encoding;
  /** Of the scales. */
  readonly groups: readonly number[];
  readonly grouping: Pick<Item, 'axis' | 'blockSize'>;
}

function cutOf(shape: readonly number[], encoding: Encoding): Cut {
  if (encoding.kind !== 'scaled') {
    const width = encoding.kind === 'ggml' ? GGML_TYPES[encoding.type].blockValues : 1;
    return { width, encoding, groups: [], grouping: {} };
  }
  const { blockSize } = encoding;
  const width = shape.at(-1) as number;
  if (width >= blockSize)
    return {
      width,
      encoding,
      groups: [...shape.slice(0, -1), Math.ceil(width / blockSize)],
      grouping: { axis: shape.length - 1, blockSize },
    };
  // A convolution's rows are too short to pay for a scale each.
  const slice = countOf(shape.slice(1));
  return {
    width: slice,
    encoding: { ...encoding, blockSize: slice },
    groups: shape.slice(0, 1),
    grouping: { axis: 0 },
  };
}

/** Whole rows where they are short, and otherwise whole blocks of one row. */
function* batchLengthsOf(count: number, { width, encoding }: Cut): Generator<number> {
  if (width <= BATCH_LENGTH) return yield* stepsOf(count, BATCH_LENGTH - (BATCH_LENGTH % width));
  const block = encoding.kind === 'scaled' ? encoding.blockSize : width;
  for (let at = 0; at < count; at += width) yield* stepsOf(width, Math.ceil(BATCH_LENGTH / block) * block);
}

export class Encoder {
  /** The arrays that the last pass made beside the one that was asked for. */
  #waiting = new Map<ItemArray, Tensor[]>();

  /** Serves tensor after tensor. */
  #spare: Float32Array | undefined;

  constructor(private readonly encodeAll: EncodeAll) {}

  /** Its bytes end in a `VALUE` error if the type does not hold the numbers. */
  itemOf(weight: Weight, encoding: Encoding): Item {
    const { shape } = weight.listing;
    const cut = cutOf(shape, encoding);
    const sampleWidth = encoding.kind === 'ggml' ? cut.width : 1;
    const sample = encode({ numbers: new Float32Array(sampleWidth), width: sampleWidth, encoding });
    const arrays: Structure<ItemArray> = mapArrays(sample, ({ dtype, bitOrder, data }, role): ItemArray => {
      const chunks = (signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> =>
        joinedBytes(this.#tensorsOf(arrays, role as Role, this.#encoded(weight, cut, signal)));
      if (encoding.kind === 'ggml')
        return { dtype: encoding.type, shape, byteLength: (countOf(shape) / cut.width) * data.length, chunks };
      const sizes = role === 'values' ? shape : cut.groups;
      return { dtype, shape: sizes, bitOrder, byteLength: bytesFor(countOf(sizes), bitsOf(dtype)), chunks };
    });
    return { name: weight.name, ...arrays, ...cut.grouping };
  }

  async *#tensorsOf(
    arrays: Structure<ItemArray>,
    wanted: Role,
    pass: AsyncIterable<Structure<Tensor>>,
  ): AsyncGenerator<Tensor> {
    const made = this.#waiting.get(arrays[wanted] as ItemArray);
    if (made) return yield* made.splice(0);
    const waiting = new Map<ItemArray, Tensor[]>();
    mapArrays(
      arrays,
      (array, role) => role !== wanted && array.byteLength <= MOST_WAITING_BYTES && waiting.set(array, []),
    );
    this.#waiting = waiting;
    for await (const result of pass) {
      mapArrays(result, (tensor, role) => waiting.get(arrays[role as Role] as ItemArray)?.push(tensor));
      yield result[wanted] as Tensor;
    }
  }

  async *#encoded({ listing }: Weight, cut: Cut, signal: AbortSignal | undefined): AsyncGenerator<Structure<Tensor>> {
    const { width, encoding } = cut;
    const reach = new Reach();
    this.#spare ??= new Float32Array(PIECE_ELEMENTS);
    const spare = this.#spare;
    async function* batches(): AsyncGenerator<Batch> {
      for await (const numbers of batchesOf(listing, signal, batchLengthsOf(countOf(listing.shape), cut), spare)) {
        reach.add(numbers);
        yield { numbers, width: width > BATCH_LENGTH ? numbers.length : width, encoding };
      }
    }
    // A cast costs less than handing its numbers to another thread.
    yield* (encoding.kind === 'float' ? encodeHere : this.encodeAll)(batches());
    const misfit = reach.misfitIn(encoding);
    if (misfit) refuse('VALUE', `tensor ${quote(listing.name)} has ${misfit}`);
  }
}
