import './index.js';
import { fileURLToPath } from 'node:url';
import { readOptions } from './core/options.js';
import { reasonOf, refuse, refuseValue } from './core/refuse.js';
import {
  planFile,
  WRITABLE_FORMATS,
  type WritableFormat,
  type Writables,
  type WriteModelOptions,
} from './models/convert/write.js';
import { openLocated, readOpeningOptions, SHARED_OPTIONS } from './models/formats/open.js';
import { isAddress } from './models/formats/origins.js';
import { asyncCall, quote, within } from './models/io/errors.js';
import type { Model, OpenModelFileOptions } from './models/tensors/types.js';
import { locateOnDisk } from './node/disk-folder.js';
import { formatOfPath, replaceFiles } from './node/replace-file.js';

export type { OpenModelFileOptions };

export interface SaveModelFileOptions extends WriteModelOptions {
  /** By default the one that the path ends in. */
  format?: WritableFormat | undefined;
}

function readPath(path: unknown): string {
  if (typeof path === 'string' && !isAddress(path)) return path;
  if (!(path instanceof URL))
    refuseValue('ARGUMENT', 'path', path, 'a path or a file URL. For bytes or a web address, use openModel()');
  try {
    return fileURLToPath(path);
  } catch (error) {
    return refuse('ARGUMENT', `cannot open ${quote(path.href)}: ${reasonOf(error)}`, error);
  }
}

/** Opens a model's file or its folder. Its other files are looked for in that folder, and nowhere else. */
export function openModelFile(path: string | URL, options?: OpenModelFileOptions): Promise<Model> {
  return asyncCall(
    'openModelFile',
    () => ({ ...readOpeningOptions(readOptions(options, SHARED_OPTIONS)), given: readPath(path) }),
    ({ given, ...opening }) =>
      within(quote(given), () => openLocated((job) => locateOnDisk(given, opening, job), opening)),
  );
}

/** Writes a model's file. Whatever was at `path` is replaced only once the new file is whole. */
export function saveModelFile(path: string | URL, tensors: Writables, options?: SaveModelFileOptions): Promise<void> {
  function readArguments() {
    const given = readPath(path);
    const { format = formatOfPath(given, WRITABLE_FORMATS), ...rest } = readOptions(options, [
      'format',
      'metadata',
      'signal',
    ]);
    return { given, ...planFile(format, tensors, rest) };
  }
  return asyncCall('saveModelFile', readArguments, ({ given, chunks, signal }) =>
    replaceFiles([{ path: given, chunks }], true, signal),
  );
}
