import { type Fields, isRecord, readBoolean, readOptions } from '../../core/options.js';
import { refuseValue } from '../../core/refuse.js';
import { readSignal, unlessAborted } from '../io/abort.js';
import { asyncCall } from '../io/errors.js';
import { Header } from '../io/header.js';
import { startJob } from '../io/job.js';
import { type Place, placeOf, readExternalData, type Supplied } from '../io/place.js';
import { readOnProgress } from '../io/progress.js';
import type { Contents } from '../tensors/listing.js';
import { ListedTensor } from '../tensors/model-tensor.js';
import type { Model, ModelFormat, ModelSource, ModelTensor, OpenModelOptions } from '../tensors/types.js';
import { detectFormat } from './detect.js';
import { type Access, type Locate, readHeaders, readSource } from './origins.js';
import { isIndexName } from './parts.js';
import { READERS } from './readers.js';
import { readIndexedShards } from './safetensors/reader.js';

export const SHARED_OPTIONS = ['config', 'allParts', 'signal', 'onProgress'] as const;

export interface Settings extends Pick<Access, 'allParts' | 'meter'> {
  readonly config: Record<string, unknown> | undefined;
  readonly signal: AbortSignal | undefined;
  readonly supplied?: Supplied | undefined;
}

/** Reads the options that `openModel` and `openModelFile` share. */
export function readSettings({
  config,
  allParts,
  signal,
  onProgress,
}: Fields<(typeof SHARED_OPTIONS)[number]>): Settings {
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
  if (isIndexName(place.name ?? '')) return ['safetensors', await readIndexedShards(header, place)];
  const format = await detectFormat(header);
  return [format, await READERS[format](header, place)];
}

function modelOf(format: ModelFormat, tensors: ModelTensor[], metadata: Record<string, unknown>): Model {
  const byName = new Map<string, ModelTensor>();
  for (const tensor of tensors) if (!byName.has(tensor.name)) byName.set(tensor.name, tensor);
  // Not enumerable, so that a model still goes through structuredClone.
  return Object.defineProperty({ format, tensors, metadata }, 'get', {
    value: (name: string) => byName.get(name),
  }) as Model;
}

export function openLocated(locate: Locate, { config, signal, supplied }: Settings): Promise<Model> {
  async function open(): Promise<Model> {
    const job = startJob(signal);
    const place = placeOf(await locate(job), supplied, config, job);
    const [format, { listings, metadata }] = await readContents(new Header(place.file, job), place);
    const isRemote = place.file.isRemote ?? false;
    return modelOf(
      format,
      listings.map((listing) => new ListedTensor(listing, isRemote)),
      metadata,
    );
  }
  return unlessAborted(open(), signal);
}

/** Lists the tensors of a model in bytes, in files or behind a URL, reading only its headers. */
export function openModel(source: ModelSource, options?: OpenModelOptions): Promise<Model> {
  function readArguments(): Settings & { locate: Locate } {
    const given = readOptions(options, ['externalData', 'headers', 'fetch', ...SHARED_OPTIONS]);
    const settings = readSettings(given);
    const { allParts, meter } = settings;
    const { fetch } = given;
    if (fetch !== undefined && typeof fetch !== 'function') refuseValue('ARGUMENT', 'fetch', fetch, 'a function');
    // Node loads its whole HTTP client when Headers is first touched.
    const headers = given.headers === undefined ? {} : readHeaders(given.headers);
    const locate = readSource(source, { allParts, meter, headers, fetch: fetch as Access['fetch'] });
    return { ...settings, locate, supplied: readExternalData(given.externalData, meter) };
  }
  return asyncCall('openModel', readArguments, (given) => openLocated(given.locate, given));
}
