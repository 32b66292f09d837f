// Finds the one model among the files of a folder or a list.
import { refuse } from '../../core/refuse.js';
import { isFileRefusal, quote } from '../io/errors.js';
import type { Folder } from '../io/folder.js';
import { Header } from '../io/header.js';
import type { Job } from '../io/job.js';
import { readJsonFile } from '../io/json.js';
import { orFault } from '../tensors/listing.js';
import { detectFormat } from './detect.js';
import { formatOfIndex, readPartName } from './parts.js';
import { readWeightMap } from './safetensors/shards.js';

const MODEL_NAME = /\.(safetensors|gguf|onnx|tflite|npy|npz)$/i;
/** These count only where there is no model of the formats above. */
const LESSER_NAME =
  /\.(pt|pth|ptl|ckpt)$|(^|\/)(model\.json|(in|out)put_\d+\.pb)$|weights_manifest\.json$|(pytorch|adapter)_model[^/]*\.bin$/i;
/** What a trainer keeps beside its model. */
const TRAINER_NAME = /(^|\/)(optimizer|scheduler|scaler|training_args|rng_state(_\d+)?)\.(pth?|bin)$/;
const TOKENIZER_NAME = /openvino_(de)?tokenizer\.xml$/;
const MOST_NAMED = 20;

/** Such as the `._model.safetensors` that macOS leaves on other file systems. */
const isHidden = (path: string): boolean => /(^|\/)\./.test(path);
const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/') + 1);

function listNames(names: readonly string[]): string {
  const rest = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).map(quote).join(', ') + rest;
}

/** A damaged index claims nothing, and is refused when it is opened. */
async function shardsOf(index: string, folder: Folder, job: Job): Promise<string[]> {
  try {
    const file = await folder.open(index, true, job.signal);
    const shards = file ? readWeightMap(await readJsonFile(file, index, job), index).values() : [];
    return [...new Set(shards)].map((shard) => folderOf(index) + shard);
  } catch (error) {
    if (!isFileRefusal(error)) throw error;
    return [];
  }
}

/** The files that each stand for a model: an index, a first part, or a whole one. Stale indexes come apart. */
async function modelsAmong(
  paths: readonly string[],
  indexes: readonly string[],
  candidates: readonly string[],
  folder: Folder,
  job: Job,
): Promise<[models: string[], stale: string[]]> {
  const present = new Set(paths);
  const modelOf = (path: string): string => readPartName(path)?.nameOf(1) ?? path;
  const claimed = new Set<string>();
  const models: string[] = [];
  const stale: string[] = [];
  for (const index of indexes) {
    const shards = await shardsOf(index, folder, job);
    // Shards that an index fails to name are still its own, so that the fault is found in it.
    const stem = index.replace(/\.\w+\.index\b[^/]*$/i, '');
    const namesakes = candidates.filter((path) => !/\.gguf$/i.test(path) && readPartName(path)?.stem === stem);
    for (const shard of [...shards, ...namesakes]) claimed.add(modelOf(shard));
    // Converters that join the shards often copy the old index along.
    const isStale = shards.length > 0 && namesakes.length === 0 && !shards.some((shard) => present.has(shard));
    (isStale ? stale : models).push(index);
  }
  for (const path of candidates) {
    if (!claimed.has(modelOf(path))) models.push(path);
    claimed.add(modelOf(path));
  }
  return [models, stale];
}

/** `.bin` and `.json` say little, so a file beside it or its content has to. */
async function lesserCandidates(paths: readonly string[], folder: Folder, job: Job): Promise<string[]> {
  const present = new Set(paths);
  const isManifest = (path: string): boolean =>
    path.endsWith('.json') && ['bin', 'weights.bin'].some((ending) => present.has(path.replace(/json$/, ending)));
  async function isCheckpoint(path: string): Promise<boolean> {
    const file = await folder.open(path, true, job.signal);
    return file !== undefined && (await orFault(() => detectFormat(new Header(file, job)))) === 'pytorch';
  }
  const found: string[] = [];
  for (const path of paths) {
    if (TRAINER_NAME.test(path)) continue;
    if (LESSER_NAME.test(path) || isManifest(path) || (path.endsWith('.bin') && (await isCheckpoint(path))))
      found.push(path);
  }
  // A JSON file beside a checkpoint is its configuration.
  return found.filter((path) => !found.includes(path.replace(/json$/, 'bin')) || !path.endsWith('.json'));
}

async function findModels(paths: readonly string[], folder: Folder, job: Job): Promise<string[]> {
  const indexesOf = (format: string): string[] => paths.filter((path) => formatOfIndex(path) === format);
  const present = new Set(paths.map((path) => path.replace(/\.bin$/i, '.bin')));
  const isIr = (path: string): boolean =>
    /\.xml$/i.test(path) && present.has(path.replace(/xml$/i, 'bin')) && !TOKENIZER_NAME.test(path);
  const candidates = paths.filter((path) => MODEL_NAME.test(path) || isIr(path));
  const [models, stale] = await modelsAmong(paths, indexesOf('safetensors'), candidates, folder, job);
  if (models.length > 0) return models;
  const others = await lesserCandidates(paths, folder, job);
  const [lesser, lesserStale] = await modelsAmong(paths, indexesOf('pytorch'), others, folder, job);
  return [lesser, stale, lesserStale].find(({ length }) => length > 0) ?? [];
}

/** Gives the path of the file to open. `what` is the folder or the list, for messages. `fallback` serves if no name is a model's. */
export async function chooseModel(folder: Folder, what: string, job: Job, fallback?: string): Promise<string> {
  const paths = ((await folder.list?.()) ?? []).filter((path) => !isHidden(path)).sort();
  const found = await findModels(paths, folder, job);
  // A repository may keep other forms of its model in folders below.
  const topmost = found.filter((path) => !path.includes('/'));
  const models = topmost.length > 0 ? topmost : found;
  if (models.length > 1)
    refuse('ARGUMENT', `${what} holds ${models.length} models: ${listNames(models)}; expected one`);
  const chosen = models[0] ?? fallback;
  const held = paths.length > 0 ? `, only ${listNames(paths)}` : '';
  return chosen ?? refuse('ARGUMENT', `${what} holds no model${held}`);
}
