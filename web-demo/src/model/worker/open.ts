// Opens models, keeping the last.
import { type Model, type ModelTensor, type OpenModelOptions, openModel } from 'tensorbits/models';
import { formatBytes } from '../../text/format.js';
import { messageOf } from '../../text/messages.js';
import { Fault, type ReportProgress } from '../../workers/protocol.js';
import type { ModelSource, ModelSummary } from '../types.js';

let last: { id: number; model: Model } | undefined;
/** A model keeps the listener that it was opened with, which passes on to that of the call under way. */
let onLoaded: ((loaded: number) => void) | undefined;
let loadedSoFar = 0;

/** A browser does not say why a request failed, but one whose answer the page does not ask to see needs no CORS. */
async function whyUnreachable(url: string): Promise<string> {
  const isAnswered = await fetch(url, { method: 'HEAD', mode: 'no-cors' }).then(Boolean, () => false);
  return isAnswered
    ? 'that server answers, but does not allow CORS, so this page may not read from it. Download the file, and open that'
    : 'that server could not be reached. Check the URL and the connection. The server must also allow CORS';
}

async function openUrl(url: string, options: OpenModelOptions): Promise<Model> {
  try {
    return await openModel(url, { ...options, allParts: true });
  } catch (error) {
    const isNetworks = error instanceof Error && error.cause instanceof TypeError;
    throw new Fault(isNetworks ? await whyUnreachable(url) : messageOf(error), 'url');
  }
}

export function openSource(source: ModelSource, options: OpenModelOptions): Promise<Model> {
  if ('url' in source) return openUrl(source.url, options);
  const [first, ...others] = Object.values(source.files);
  // A list would be taken for a whole model, and one shard may be looked at alone.
  return openModel(first && others.length === 0 ? first : { files: source.files }, options);
}

/** What is read from now on is reported, as a share of `expectedBytes` where that is known. */
export async function modelOf(source: ModelSource, report?: ReportProgress, expectedBytes?: number): Promise<Model> {
  const before = last?.id === source.id ? loadedSoFar : 0;
  onLoaded = (loaded) => {
    loadedSoFar = loaded;
    const fraction = expectedBytes && Math.min(1, (loaded - before) / expectedBytes);
    if (loaded > before) report?.({ fraction, detail: `${formatBytes(loaded - before)} read` });
  };
  if (last?.id !== source.id) {
    last = { id: source.id, model: await openSource(source, { onProgress: ({ loaded }) => onLoaded?.(loaded) }) };
  }
  return last.model;
}

export async function tensorOf(source: ModelSource, index: number, report?: ReportProgress): Promise<ModelTensor> {
  return (await modelOf(source, report)).tensors[index] as ModelTensor;
}

export function tokensOf({ metadata }: Model): readonly string[] {
  const tokens = metadata['tokenizer.ggml.tokens'];
  return Array.isArray(tokens) ? tokens : [];
}

export async function list(source: ModelSource, report: ReportProgress): Promise<ModelSummary> {
  const model = await modelOf(source, report);
  const tensors = model.tensors.map(({ name, shape, encoding, byteLength, parameterByteLength }, index) => {
    return { index, name, shape, encoding, bytes: byteLength + parameterByteLength };
  });
  const bytes = model.tensors.reduce((sum, { byteLength }) => sum + byteLength, 0);
  return { format: model.format, path: model.path, tensors, bytes, tokenCount: tokensOf(model).length };
}
