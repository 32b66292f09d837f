import type { GgmlTensor, Quantized, SparseTensor, TensorLike } from '../../api.js';
import { type Fields, isRecord, readChoice, readOptions } from '../../core/options.js';
import { explaining, publicCall, refuse, refuseValue } from '../../core/refuse.js';
import { ggufWriter } from '../formats/gguf/writer.js';
import { describeItem, type Item, type Writer } from '../formats/item.js';
import { npyWriter, npzWriter } from '../formats/numpy/writer.js';
import { safetensorsWriter } from '../formats/safetensors/writer.js';
import { readSignal, unlessAborted } from '../io/abort.js';
import { quote, within } from '../io/errors.js';
import { listingOf } from '../tensors/model-tensor.js';
import type { ModelTensor } from '../tensors/types.js';
import { Copier } from './copier.js';
import { itemFromMemory } from './from-memory.js';

export const WRITABLE_FORMATS = ['safetensors', 'gguf', 'npz', 'npy'] as const;
export type WritableFormat = (typeof WRITABLE_FORMATS)[number];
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
  }
  return metadata;
}

export function readFormat<Format extends string>(format: unknown, formats: readonly Format[]): Format {
  return formats[readChoice(format ?? null, 'format', formats) as number] as Format;
}

/** Checks all that can be checked without reading a model, and gives the file's bytes. It runs within a public call. */
export function planFile(
  givenFormat: unknown,
  tensors: unknown,
  options: Fields<'metadata' | 'signal'>,
): { chunks: AsyncGenerator<Uint8Array>; signal: AbortSignal | undefined } {
  const format = readFormat(givenFormat, WRITABLE_FORMATS);
  const writer = WRITERS[format];
  const signal = readSignal(options.signal);
  const pairs = [...readPairs(tensors)];
  const sources = pairs.flatMap(([name, given]) => {
    const listing = listingOf(given);
    return listing ? { name, listing } : [];
  });
  const copier = new Copier(format, writer, sources, pairs.length === 1);
  const planned = pairs.map(([name, given]): (() => Item | Promise<Item>) => {
    const listing = listingOf(given);
    if (listing) return async () => (await copier.copy(name, listing)).item;
    const item = explaining(`in the tensor ${quote(name)}`, () => itemFromMemory(name, given));
    if (!writer.canHold(item, pairs.length === 1))
      refuse('DTYPE', `${quote(name)} is ${describeItem(item)}, but ${format} holds only ${writer.holds}`);
    return () => item;
  });
  const write = writer.prepare(
    pairs.map(([name]) => name),
    readMetadata(options.metadata),
    sources.find(({ listing }) => listing.metadataTypes)?.listing.metadataTypes,
  );
  async function* chunks(): AsyncGenerator<Uint8Array> {
    const items: Item[] = [];
    for (const plan of planned) {
      signal?.throwIfAborted();
      items.push(await plan());
    }
    yield* write(items, signal);
  }
  return { chunks: chunks(), signal };
}

/** Makes each chunk when it is asked for. `call` names the public function in refusals. */
export function streamOf(
  call: string,
  chunks: AsyncGenerator<Uint8Array>,
  signal: AbortSignal | undefined,
  cancel = (): void => {},
): ReadableStream<Uint8Array<ArrayBuffer>> {
  async function next(): Promise<Uint8Array | undefined> {
    for (;;) {
      const { value } = await chunks.next();
      if (value?.length !== 0) return value;
    }
  }
  return new ReadableStream(
    {
      async pull(controller) {
        signal?.throwIfAborted();
        const chunk = await unlessAborted(within(call, next), signal);
        if (chunk) controller.enqueue(chunk as Uint8Array<ArrayBuffer>);
        else controller.close();
      },
      cancel,
    },
    { highWaterMark: 0 },
  );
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
  return streamOf('writeModel', chunks, signal);
}
