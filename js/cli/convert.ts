import { stat } from 'node:fs/promises';
import { TensorError } from '../api.js';
import { itemFromModel } from '../models/convert/from-model.js';
import { WRITERS, type WritableFormat } from '../models/convert/write.js';
import type { Item } from '../models/formats/item.js';
import { unlessAborted } from '../models/io/abort.js';
import { quote, within } from '../models/io/errors.js';
import { isParameter } from '../models/schemes/signs.js';
import { listingOf } from '../models/tensors/model-tensor.js';
import { countOf } from '../models/tensors/stored-array.js';
import type { Model } from '../models/tensors/types.js';
import { formatOfPath, replaceFile } from '../node/replace-file.js';
import { type Command, THREADS_HELP } from './command.js';
import { Encoding, isMisfit } from './encoding.js';
import { metadataFor } from './metadata.js';
import { insistOnMatch, isWholeNumbers, open, type Weight, weightsOf, withinArchive } from './models.js';
import { Pool } from './pool.js';
import { withProgress } from './progress.js';
import { type Plan, summarize } from './summary.js';
import { GGML_TARGETS, readTarget, type Target } from './target.js';

interface Conversion extends Plan {
  readonly model: Model;
  readonly pool: Pool;
  readonly signal: AbortSignal;
}

const elementsOf = (weights: readonly Weight[]): number =>
  weights.reduce((sum, { tensor }) => sum + countOf(tensor.shape), 0);

function reasonToKeep(weight: Weight, { kind, type, blockSize }: Target, format: WritableFormat): string | undefined {
  const { shape, stored } = weight.tensor;
  if (weight.listing.form === 'refused') return 'not decoded';
  if (isWholeNumbers(weight)) return 'integers';
  if (kind === 'ggml' && stored.dtype === type) return `already ${type}`;
  // llama.cpp wants norms and biases in float32.
  if (shape.length < 2 && (kind !== 'float' || (format === 'gguf' && stored.dtype === 'float32' && type !== 'float32')))
    return 'vectors and scalars';
  if (kind !== 'float' && countOf(shape) === 0) return 'empty';
  return (shape.at(-1) ?? 1) % blockSize === 0 ? undefined : `rows that are not whole blocks of ${blockSize}`;
}

function checkHolds(format: WritableFormat, { kind, type }: Target): void {
  const values = { dtype: type, shape: [], byteLength: 0, chunks: () => [] };
  const isHeld =
    format === 'safetensors' || (kind !== 'scaled' && WRITERS[format].canHold({ name: '', values }, false));
  if (!isHeld)
    throw new Error(
      `${format} holds only ${WRITERS[format].holds}; write ${kind === 'scaled' ? 'scaled ' : ''}${type} to a .safetensors file`,
    );
}

/** `inputs` grows as the model's files are opened. */
async function refuseToOverwrite(path: string, { tensors }: Model, inputs: readonly string[]): Promise<void> {
  const identityOf = (file: string): Promise<string | undefined> =>
    stat(file, { bigint: true }).then(
      ({ dev, ino }) => `${dev} ${ino}`,
      () => undefined,
    );
  const out = await identityOf(path);
  if (!out) return;
  // External data is opened by its first read.
  await Promise.allSettled(tensors.map((tensor) => listingOf(tensor)?.values.read(0, 0)));
  if ((await Promise.all(inputs.map(identityOf))).includes(out))
    throw new Error(`${quote(path)} is a file of the input; expected another path for OUT`);
}

function keptOf(weights: readonly Weight[], target: Target, format: WritableFormat): Map<Weight, string> {
  const hasCodes = weights.some(({ listing }) => listing.form === 'refused');
  const kept = new Map<Weight, string>();
  for (const weight of weights) {
    const isScale = hasCodes && isParameter(weight.name);
    const reason = reasonToKeep(weight, target, format) ?? (isScale && 'scales beside codes that are not decoded');
    if (reason) kept.set(weight, reason);
  }
  return kept;
}

function suggestLeavingOut(error: unknown, { name }: Weight): never {
  if (!(error instanceof TensorError && ['DTYPE', 'LIMIT'].includes(error.code))) throw error;
  throw new Error(`${error.message}. To leave it out, add --match '^(?!${name.replace(/[^\w/-]/g, '.')}$)'`);
}

async function write({ model, weights, target, format, path, pool, signal, kept }: Conversion): Promise<Item[]> {
  const writer = WRITERS[format];
  const encoded = target ? weights.filter((weight) => !kept.has(weight)) : [];
  const chunksOf = writer.prepare(
    weights.map(({ name }) => name),
    metadataFor(model, format, target),
    weights.map(({ listing }) => listing),
  );
  return withProgress('Converting', elementsOf(weights), async (progress) => {
    const made = new Map(
      (target ? new Encoding(encoded, target, pool, progress).items() : []).map((item) => [item.name, item]),
    );
    async function copy(weight: Weight): Promise<Item> {
      const { name, listing } = weight;
      const { values, ...item } = await itemFromModel(listing, (stored) =>
        writer.canHold(stored, weights.length === 1),
      ).catch((error) => suggestLeavingOut(error, weight));
      async function* chunks(signal: AbortSignal | undefined): AsyncGenerator<Uint8Array> {
        for await (const chunk of values.chunks(signal)) {
          yield chunk;
          progress.advance((countOf(listing.shape) * chunk.length) / values.byteLength);
        }
      }
      return { ...item, name, values: { ...values, chunks }, isDecoded: false };
    }
    const items: Item[] = [];
    for (const weight of weights) items.push(made.get(weight.name) ?? (await unlessAborted(copy(weight), signal)));
    await within(quote(path), () => replaceFile(path, chunksOf(items, signal), signal));
    return items;
  });
}

/** A value that the type cannot hold shows only after the header is written. Then all are sought, and it starts again. */
async function writeAroundMisfits(conversion: Conversion): Promise<Item[]> {
  const { weights, target, pool, kept, signal } = conversion;
  try {
    return await write(conversion);
  } catch (error) {
    if (!target || !isMisfit(error)) throw error;
    const encoded = weights.filter((weight) => !kept.has(weight));
    const misfits = await withProgress('Checking', elementsOf(encoded), (progress) =>
      unlessAborted(new Encoding(encoded, target, pool, progress).misfits(), signal),
    );
    for (const weight of misfits) kept.set(weight, `values that ${target.type} cannot hold`);
    return write(conversion);
  }
}

export const convert: Command = {
  operands: ['MODEL', 'OUT'],
  summary: 'Writes a model as .safetensors, .gguf, .npz or .npy, by the ending of OUT.',
  details: `Decoded weights get their plain names, and their scales are left out. Vectors, integers and rows that are not whole
blocks are not compressed, and the summary names them.

  --to TYPE          float32, float16 or bfloat16; a dtype such as int8, int4, nf4 or float8e4m3fn, for .safetensors;
                     or ${GGML_TARGETS.join(', ')}.
                     Without it, a tensor is copied as stored if the format can hold that, and otherwise as float32
  --block-size N     How many values of a row share a scale, for a dtype. By default 32
${THREADS_HELP}`,
  options: { to: { type: 'string' }, 'block-size': { type: 'string' }, threads: { type: 'string' } },
  async run({ operands: [location = '', path = ''], options, match, threads, addressOf, signal }) {
    const target = readTarget(options.to, options['block-size']);
    const format = formatOfPath(path);
    if (target) checkHolds(format, target);
    const address = addressOf(location);
    const inputs: string[] = [];
    const model = await open(address, signal, (file) => inputs.push(file));
    await refuseToOverwrite(path, model, inputs);
    const chosen = insistOnMatch(weightsOf(model, match), match);
    const weights = format === 'npz' ? withinArchive(chosen) : chosen;
    if (format === 'npy' && weights.length !== 1)
      throw new Error(`an .npy holds one tensor, not ${weights.length}; choose one with --match, or write an .npz`);
    const kept = target ? keptOf(weights, target, format) : new Map<Weight, string>();
    const pool = new Pool(
      [model],
      [address],
      threads,
      target ? elementsOf(weights.filter((weight) => !kept.has(weight))) : 0,
    );
    const conversion = { model, weights, target, format, path, pool, signal, kept };
    const items = await writeAroundMisfits(conversion).finally(() => pool.stop());
    return summarize(conversion, items, (await stat(path)).size);
  },
};
