import { readdir, readlink, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep, win32 } from 'node:path';
import { TensorError } from '../core/errors.js';
import { reasonOf, refuse } from '../core/refuse.js';
import { chooseModel } from '../models/formats/choose.js';
import type { OpeningOptions } from '../models/formats/open.js';
import { quote } from '../models/io/errors.js';
import { type Folder, refuseOutside } from '../models/io/folder.js';
import type { Job } from '../models/io/job.js';
import type { Origin } from '../models/io/place.js';
import type { Region } from '../models/io/region.js';
import { openOnDisk } from './disk-file.js';

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';
const isMissing = (error: unknown): boolean => /^(ENOENT|ENOTDIR)$/.test(codeOf(error));
/** Any other failure is that of the path. */
const isDiskFault = (error: unknown): boolean => /^E(?!NOENT|NOTDIR|LOOP|NAMETOOLONG|RR_)/.test(codeOf(error));

function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
}

/** The folder that a symbolic link points into, before any further link is followed. */
async function folderLinkedTo(path: string): Promise<string | undefined> {
  const target = await readlink(path).catch(() => undefined);
  return target && realpath(dirname(resolve(await realpath(dirname(path)), target)));
}

/**
 * A Hugging Face cache links a model's files into one folder of blobs, and large blobs on to the cache's own `blobs/XX`.
 * So a link may lead to where the model's own does, and from there to that store.
 */
async function isBlobOf(model: string, link: string, real: string): Promise<boolean> {
  const blobs = await folderLinkedTo(model);
  if (!blobs) return false;
  if ([blobs, dirname(await realpath(model))].includes(dirname(real))) return true;
  const store = await realpath(join(blobs, '../../blobs')).catch(() => undefined);
  return dirname(dirname(real)) === store && (await folderLinkedTo(link)) === blobs;
}

function folderOfModel(folder: string, model: string, openFile: (path: string) => Promise<Region>): Folder {
  async function open(location: string): Promise<Region> {
    const path = join(folder, location);
    if (win32.isAbsolute(location) || !isInside(folder, path)) refuseOutside(location);
    const real = await realpath(path);
    if (!isInside(folder, real) && !(await isBlobOf(model, path, real))) refuseOutside(location);
    return openFile(real);
  }
  return {
    list: () => filesIn(folder).catch(() => []),
    open: (location) =>
      open(location).catch((error) => {
        if (isMissing(error)) return undefined;
        if (error instanceof TensorError) throw error;
        const message = `the file ${quote(location)} cannot be opened: ${reasonOf(error)}`;
        return refuse(isDiskFault(error) ? 'IO' : 'FORMAT', message, error);
      }),
  };
}

/** Any file at the top of the folder that the caller named is as good as named too. */
function folderToChooseFrom(folder: string): Folder {
  return {
    list: () => filesIn(folder),
    open: (name) => openOnDisk(join(folder, name), undefined).catch(() => undefined),
  };
}

/** `onOpen` is told of each of the model's files. */
export async function locateOnDisk(
  given: string,
  { allParts, meter }: OpeningOptions,
  job: Job,
  onOpen?: (path: string) => void,
): Promise<Origin> {
  function openFile(path: string): Promise<Region> {
    onOpen?.(path);
    return openOnDisk(path, meter);
  }
  try {
    // An empty path, as from an unset variable, would resolve to the working folder.
    let path = given && resolve(given);
    const isFolder = (await stat(path)).isDirectory();
    if (isFolder) path = join(path, await chooseModel(folderToChooseFrom(path), 'it is a folder that', job));
    return {
      file: await openFile(await realpath(path)),
      path: isFolder ? basename(path) : undefined,
      name: basename(path),
      folder: folderOfModel(await realpath(dirname(path)), path, openFile),
      allParts: allParts || isFolder,
    };
  } catch (error) {
    if (error instanceof TensorError) throw error;
    return refuse(
      isDiskFault(error) ? 'IO' : 'ARGUMENT',
      `it cannot be opened: ${isMissing(error) ? 'there is no such file' : reasonOf(error)}`,
      error,
    );
  }
}
