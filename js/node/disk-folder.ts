import { readdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join, relative, resolve, sep, win32 } from 'node:path';
import { TensorError } from '../core/errors.js';
import { reasonOf, refuse } from '../core/refuse.js';
import { chooseModel } from '../models/formats/choose.js';
import type { Settings } from '../models/formats/open.js';
import { quote, refuseFile } from '../models/io/errors.js';
import { type Folder, refuseOutside } from '../models/io/folder.js';
import type { Job } from '../models/io/job.js';
import type { Origin } from '../models/io/place.js';
import type { Region } from '../models/io/region.js';
import { openOnDisk } from './disk-file.js';

const isMissing = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'ENOENT';

function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  return entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
}

/** A Hugging Face cache links a model's files into one folder of blobs. So a link may lead to where the model's own does. */
function folderOfModel(folder: string, realModel: string, openFile: (path: string) => Promise<Region>): Folder {
  async function open(location: string): Promise<Region> {
    if (win32.isAbsolute(location) || !isInside(folder, join(folder, location))) refuseOutside(location);
    const path = await realpath(join(folder, location));
    if (!isInside(folder, path) && dirname(path) !== dirname(realModel)) refuseOutside(location);
    return openFile(path);
  }
  return {
    list: () => filesIn(folder).catch(() => []),
    open: (location, isOptional) =>
      open(location).catch((error) => {
        if (isOptional || isMissing(error)) return undefined;
        if (error instanceof TensorError) throw error;
        return refuseFile(`the file ${quote(location)} cannot be opened: ${reasonOf(error)}`, error);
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
  { allParts, meter }: Settings,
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
    const realModel = await realpath(path);
    return {
      file: await openFile(realModel),
      name: basename(path),
      folder: folderOfModel(await realpath(dirname(path)), realModel, openFile),
      allParts: allParts || isFolder,
    };
  } catch (error) {
    if (error instanceof TensorError) throw error;
    return refuse(
      'ARGUMENT',
      `it cannot be opened: ${isMissing(error) ? 'there is no such file' : reasonOf(error)}`,
      error,
    );
  }
}
