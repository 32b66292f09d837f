import type { GgmlTensor, Quantized, SparseTensor, TensorLike } from '../../api.js';
import { explaining } from '../../core/context.js';
import { type Fields, isRecord, readChoice, readOptions } from '../../core/options.js';
import { publicCall, refuse, refuseValue } from '../../core/refuse.js';
import { ggufWriter } from '../formats/gguf/writer.js';
import { describeItem, type Item, type Writer } from '../formats/item.js';
import { npyWriter, npzWriter } from '../formats/numpy/writer.js';
import { safetensorsWriter } from '../formats/safetensors/writer.js';
import { readSignal, unlessAborted } from '../io/abort.js';
import { quote, within } from '../io/errors.js';
import { appliedAmong } from '../tensors/listing.js';
import { listingOf } from '../tensors/model-tensor.js';
import type { ModelTensor } from '../tensors/types.js';
import { itemFromMemory } from './from-memory.js';
import { asStoredPart, itemFromModel } from './from-model.js';

export type WritableFormat = 'safetensors' | 'gguf' | 'npz' | 'npy';
export type Writable = TensorLike | Quantized | SparseTensor | GgmlTensor | ModelTensor;
/** A model's tensor may stand alone in a list, under its own name. */
export type Writables =
  Readonly<Record<string, Writable>> | Iterable<readonly [name: string, tensor: Writable] | ModelTensor>;

export interface WriteModelOptions {
  metadata?: Readonly<Record<string, unknown>> | undefined;
  signal?: AbortSignal | undefined;
}

export const WRITERS: Record<WritableFormat, Writer> = {
  safetensors: safetensorsWriter,
  gguf: ggufWriter,
  npz: npzWriter,
  npy: npyWriter,
};

/** UTF-8 has no form for half of a surrogate pair. */
function checkText(value: unknown, what: string): void {
  if (Array.isArray(value)) for (const entry of value) checkText(entry, what);
  else if (typeof value === 'string' && /\p{Cs}/u.test(value))
    refuse('ARGUMENT', `${what} ${quote(value)} is not valid Unicode`);
}

function readPairs(tensors: unknown): Map<string, unknown> {
  const expected = 'an object of tensors by name, or a list of [name, tensor]';
  // A promise or an async generator has no entries, and would make an empty file.
  if (typeof tensors !== 'object' || !tensors || (!(Symbol.iterator in tensors) && Symbol.toStringTag in tensors))
    refuseValue('ARGUMENT', 'tensors', tensors, expected);
  if (typeof (tensors as Fields<'dtype'>).dtype === 'string' || listingOf(tensors))
    refuse('ARGUMENT', `tensors is one tensor; expected ${expected}`);
  const pairs = new Map<string, unknown>();
  for (const entry of Symbol.iterator in tensors ? (tensors as Iterable<unknown>) : Object.entries(tensors)) {
    const [name, tensor] = Array.isArray(entry) ? entry : [listingOf(entry)?.name, entry];
    if (typeof name !== 'string') refuseValue('ARGUMENT', 'an entry of tensors', entry, '[name, tensor]');
    checkText(name, 'the name');
    if (pairs.has(name)) refuse('ARGUMENT', `two tensors are named ${quote(name)}`);
    pairs.set(name, tensor);
  }
  return pairs;
}

function readMetadata(metadata: unknown = {}): Record<string, unknown> {
  if (!isRecord(metadata) || Symbol.toStringTag in metadata)
    refuseValue('ARGUMENT', 'metadata', metadata, 'a plain object');
  for (const [key, value] of Object.entries(metadata)) {
    if (['undefined', 'function', 'symbol'].includes(typeof value))
      refuseValue('ARGUMENT', `the metadata ${quote(key)}`, value, 'text or data');
    checkText([key, value], 'the metadata');
  }
  return metadata;
}

/** Checks all that can be checked without reading a model, and gives the file's bytes. It runs within a public call. */
export function planFile(
  format: unknown,
  tensors: unknown,
  options: Fields<'metadata' | 'signal'>,
): { chunks: AsyncGenerator<Uint8Array>; signal: AbortSignal | undefined } {
  const writer = Object.values(WRITERS)[readChoice(format ?? null, 'format', Object.keys(WRITERS)) as number] as Writer;
  const signal = readSignal(options.signal);
  const pairs = [...readPairs(tensors)];
  const canHold = (item: Item): boolean => writer.canHold(item, pairs.length === 1);
  const sources = pairs.flatMap(([, given]) => listingOf(given) ?? []);
  const parts = appliedAmong(sources);
  const planned = pairs.map(([name, given]): (() => Item | Promise<Item>) => {
    const listing = listingOf(given);
    if (listing) {
      // Only safetensors can say that a tensor has no numbers.
      const isPart = format !== 'safetensors' && parts.has(listing.values);
      return async () => ({ ...(await itemFromModel(isPart ? asStoredPart(listing) : listing, canHold)), name });
    }
    const item = explaining(`in the tensor ${quote(name)}`, () => itemFromMemory(name, given));
    if (!canHold(item))
      refuse('DTYPE', `${quote(name)} is ${describeItem(item)}, but ${format} holds only ${writer.holds}`);
    return () => item;
  });
  const write = writer.prepare(
    pairs.map(([name]) => name),
    readMetadata(options.metadata),
    sources,
  );
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const items: Item[] = [];
    for (const plan of planned) {
      signal?.throwIfAborted();
      items.push(await plan());
    }
    for await (const chunk of write(items, signal)) if (chunk.length > 0) yield chunk;
  }
  return { chunks: chunks(), signal };
}

/** The bytes of a model file, made as they are read. Tensors in memory must not change until the stream ends. */
export function writeModel(
  format: WritableFormat,
  tensors: Writables,
  options?: WriteModelOptions,
): ReadableStream<Uint8Array<ArrayBuffer>> {
  const { chunks, signal } = publicCall('writeModel', () =>
    planFile(format, tensors, readOptions(options, ['metadata', 'signal'])),
  );
  return new ReadableStream(
    {
      async pull(controller) {
        signal?.throwIfAborted();
        const { done, value } = await unlessAborted(
          within('writeModel', () => chunks.next()),
          signal,
        );
        if (done) controller.close();
        else controller.enqueue(value as Uint8Array<ArrayBuffer>);
      },
    },
    { highWaterMark: 0 },
  );
}
