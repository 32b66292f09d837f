// Finds the one model among the files of a folder or a list.
import { refuse } from '../../core/refuse.js';
import { isFileRefusal, quote } from '../io/errors.js';
import type { Folder } from '../io/folder.js';
import type { Job } from '../io/job.js';
import { readJsonFile } from '../io/json.js';
import { isIndexName, readPartName } from './parts.js';
import { readWeightMap } from './safetensors/shards.js';

const MODEL_NAME = /\.(safetensors|gguf|onnx|tflite|npy|npz)$/i;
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

/** The files that each stand for a model: an index, a first part, or a whole one. */
async function modelsAmong(paths: readonly string[], folder: Folder, job: Job): Promise<string[]> {
  const present = new Set(paths);
  const indexes = paths.filter(isIndexName);
  const modelOf = (path: string): string => readPartName(path)?.nameOf(1) ?? path;
  const claimed = new Set<string>();
  const models: string[] = [];
  const stale: string[] = [];
  for (const index of indexes) {
    const shards = await shardsOf(index, folder, job);
    // Shards that an index fails to name are still its own, so that the fault is found in it.
    const stem = index.slice(0, index.lastIndexOf('.safetensors.index'));
    const namesakes = paths.filter((path) => path.endsWith('.safetensors') && readPartName(path)?.stem === stem);
    for (const shard of [...shards, ...namesakes]) claimed.add(modelOf(shard));
    // Converters that join the shards often copy the old index along.
    const isStale = shards.length > 0 && namesakes.length === 0 && !shards.some((shard) => present.has(shard));
    (isStale ? stale : models).push(index);
  }
  for (const path of paths) {
    const isModel = MODEL_NAME.test(path) || (path.endsWith('.xml') && present.has(path.replace(/xml$/, 'bin')));
    if (!isModel || TOKENIZER_NAME.test(path) || claimed.has(modelOf(path))) continue;
    claimed.add(modelOf(path));
    models.push(path);
  }
  return models.length > 0 ? models : stale;
}

/** Gives the path of the file to open. `what` is the folder or the list, for messages. `fallback` serves if no name is a model's. */
export async function chooseModel(folder: Folder, what: string, job: Job, fallback?: string): Promise<string> {
  const paths = ((await folder.list?.()) ?? []).filter((path) => !isHidden(path)).sort();
  const found = await modelsAmong(paths, folder, job);
  // A repository may keep other forms of its model in folders below.
  const topmost = found.filter((path) => !path.includes('/'));
  const models = topmost.length > 0 ? topmost : found;
  if (models.length > 1)
    refuse('ARGUMENT', `${what} holds ${models.length} models: ${listNames(models)}; expected one`);
  const chosen = models[0] ?? fallback;
  const held = paths.length > 0 ? `, only ${listNames(paths)}` : '';
  return chosen ?? refuse('ARGUMENT', `${what} holds no model${held}`);
}
