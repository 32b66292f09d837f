import { type Fields, isRecord, readBoolean, readOptions } from '../../core/options.js';
import { refuseValue } from '../../core/refuse.js';
import { readSignal, unlessAborted } from '../io/abort.js';
import { asyncCall, isFileRefusal, refuseFile } from '../io/errors.js';
import { Header } from '../io/header.js';
import { startJob } from '../io/job.js';
import { type Place, placeOf, readExternalData, type Supplied } from '../io/place.js';
import { readOnProgress } from '../io/progress.js';
import type { Contents } from '../tensors/listing.js';
import { ListedTensor } from '../tensors/model-tensor.js';
import type { Model, ModelFormat, ModelSource, ModelTensor, OpenModelOptions } from '../tensors/types.js';
import { detectFormat } from './detect.js';
import { type Access, type Locate, readNetworkOptions, readSource } from './origins.js';
import { formatOfIndex } from './parts.js';
import { READERS, SHARD_READERS } from './readers.js';
import { readIndexedShards } from './safetensors/reader.js';

export const SHARED_OPTIONS = ['config', 'allParts', 'signal', 'onProgress'] as const;

export interface OpeningOptions extends Pick<Access, 'allParts' | 'meter'> {
  readonly config: Record<string, unknown> | undefined;
  readonly signal: AbortSignal | undefined;
  readonly supplied?: Supplied | undefined;
}

/** Reads the options that `openModel` and `openModelFile` share. */
export function readOpeningOptions({
  config,
  allParts,
  signal,
  onProgress,
}: Fields<(typeof SHARED_OPTIONS)[number]>): OpeningOptions {
  if (config !== undefined && (!isRecord(config) || Symbol.toStringTag in config))
    refuseValue('ARGUMENT', 'config', config, 'the parsed config.json, an object');
  return {
    config,
    allParts: readBoolean(allParts, 'allParts') ?? false,
    signal: readSignal(signal),
    meter: readOnProgress(onProgress),
  };
}

async function readContents(header: Header, place: Place): Promise<[ModelFormat, Contents]> {
  const indexed = formatOfIndex(place.name ?? '');
  if (indexed) return [indexed, await readIndexedShards(header, place, SHARD_READERS[indexed])];
  const format = await detectFormat(header);
  return [format, await READERS[format](header, place)];
}

// Registered, as each entry of the package has its own copy of this code.
const PLACE = Symbol.for('tensorbits place 1');

/** The files that a model was opened from. A copy of the model has none. */
export const placeOfModel = (model: Model): Place | undefined => (model as { [PLACE]?: Place })[PLACE];

function modelOf(fields: Omit<Model, 'get'>, place: Place): Model {
  const byName = new Map<string, ModelTensor>();
  for (const tensor of fields.tensors) if (!byName.has(tensor.name)) byName.set(tensor.name, tensor);
  // Not enumerable, so that a model still goes through structuredClone.
  return Object.defineProperties(fields, {
    get: { value: (name: string) => byName.get(name) },
    [PLACE]: { value: place },
  }) as Model;
}

export function openLocated(locate: Locate, { config, signal, supplied }: OpeningOptions): Promise<Model> {
  async function open(): Promise<Model> {
    const job = startJob(signal);
    const place = placeOf(await locate(job), supplied, config, job);
    const [format, { listings, metadata }] = await readContents(new Header(place.file, job), place);
    const isRemote = place.file.isRemote ?? false;
    const tensors = listings.map((listing) => new ListedTensor(listing, isRemote));
    return modelOf({ format, tensors, metadata, ...(place.path !== undefined && { path: place.path }) }, place);
  }
  return unlessAborted(open(), signal);
}

/** Lists the tensors of a model in bytes, in files or behind a URL, reading only its headers. */
export function openModel(source: ModelSource, options?: OpenModelOptions): Promise<Model> {
  function readArguments(): OpeningOptions & { locate: Locate } {
    const given = readOptions(options, ['externalData', 'headers', 'fetch', 'hub', 'timeout', ...SHARED_OPTIONS]);
    const opening = readOpeningOptions(given);
    const { allParts, meter } = opening;
    const locate = readSource(source, { allParts, meter, ...readNetworkOptions(given) });
    return { ...opening, locate, supplied: readExternalData(given.externalData, meter) };
  }
  return asyncCall('openModel', readArguments, (given) =>
    openLocated(given.locate, given).catch((error) => {
      const isNodeBlob = 'process' in globalThis && source instanceof Blob;
      if (!isNodeBlob || !isFileRefusal(error) || !error.message.includes('truncated')) throw error;
      const hint =
        "Node's openAsBlob gives the wrong size for a file of 4 GiB or more; use openModelFile() from tensorbits/node";
      return refuseFile(`${error.message}. ${hint}`, error.cause);
    }),
  );
}
