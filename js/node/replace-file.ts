// Writes files all or none. Each is made beside its path, and takes that place only when all are whole.
import { randomBytes } from 'node:crypto';
import type { Stats } from 'node:fs';
import { open, readdir, readlink, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, isAbsolute, join, sep } from 'node:path';
import { reasonOf, refuse } from '../core/refuse.js';
import { unlessAborted } from '../models/io/abort.js';
import { quote, within } from '../models/io/errors.js';

const UNFINISHED = /\.[\da-f]{8}\.partial$/;
/** With the ending, a name then fits the 255 bytes that most systems allow. */
const LONGEST_STEM = 64;

export interface NewFile {
  readonly path: string;
  readonly chunks: AsyncIterator<Uint8Array>;
}

interface Destination extends NewFile {
  /** `path` without links. */
  readonly real: string;
  readonly old: Stats | undefined;
  readonly unfinished: string;
}

const refuseWrite = (error: unknown): never => refuse('IO', `it cannot be written: ${reasonOf(error)}`, error);

export const refuseExisting = async (): Promise<never> => refuse('ARGUMENT', 'it exists; add --force to replace it');

export function formatOfPath<Format extends string>(path: string, formats: readonly Format[]): Format {
  return (
    formats.find((format) => extname(path).toLowerCase() === `.${format}`) ??
    refuse('ARGUMENT', `${quote(path)} does not say its format; expected the ending .${formats.join(', .')}`)
  );
}

/** Asks the system, as by its text alone `none/../a` or `a/` would be taken for a file that it does not name. */
async function realPathOf(path: string): Promise<string> {
  const real = await realpath(path).catch((error) => (error.code === 'ENOENT' ? undefined : refuseWrite(error)));
  if (real) return real;
  const name = basename(path);
  if (!name || !path.endsWith(name)) refuse('ARGUMENT', "it does not end in a file's name");
  const folder = await realpath(dirname(path)).catch((error) =>
    refuse('IO', `there is no folder ${quote(dirname(path))}`, error),
  );
  const link = await readlink(path).catch(() => undefined);
  return link ? realPathOf(isAbsolute(link) ? link : folder + sep + link) : join(folder, name);
}

const shortNameOf = (path: string): string =>
  basename(path)
    .slice(0, LONGEST_STEM)
    .replace(/\p{Cs}$/u, '');

/** Visible, so that it is noticed if the process is killed, and no other run's. */
const unfinishedPathFor = (real: string): string =>
  join(dirname(real), `${shortNameOf(real)}.${randomBytes(4).toString('hex')}.partial`);

/** The unfinished files of `path` and of its parts. Each is of a run that was killed, or that is still at work. */
export async function unfinishedBeside(path: string): Promise<string[]> {
  const real = await realPathOf(path);
  const [folder, stem] = [dirname(real), shortNameOf(basename(real, extname(real)))];
  const names = await readdir(folder).catch(() => []);
  return names.filter((name) => name.startsWith(stem) && UNFINISHED.test(name)).map((name) => join(folder, name));
}

async function destinationOf(file: NewFile, mayReplace: boolean): Promise<Destination> {
  const real = await realPathOf(file.path);
  const old = await stat(real).catch(() => undefined);
  if (old && !old.isFile()) refuse('ARGUMENT', 'it is not a regular file');
  if (old && !mayReplace) await refuseExisting();
  return { ...file, real, old, unfinished: unfinishedPathFor(real) };
}

/** Each chunk is written while the next is made. A failure to make one is the input's, so it does not name `path`. */
async function writeUnfinished(
  { path, unfinished, old, chunks }: Destination,
  signal: AbortSignal | undefined,
): Promise<void> {
  const fail = (error: unknown): Promise<never> => within(quote(path), async () => refuseWrite(error));
  const file = await open(unfinished, 'wx', old?.mode).catch(fail);
  try {
    for (let chunk: Uint8Array = new Uint8Array(); ; ) {
      signal?.throwIfAborted();
      const [next] = await Promise.all([unlessAborted(chunks.next(), signal), file.writeFile(chunk).catch(fail)]);
      if (next.done) break;
      chunk = next.value;
    }
    if (old) await file.chmod(old.mode).catch(() => {});
    // A crash must not leave an empty file where a whole one was.
    if (old) await file.datasync().catch(fail);
    await file.close().catch(fail);
  } finally {
    await file.close().catch(() => {});
  }
}

/** A link is followed, and permissions are kept. After a failure, every path holds what it held before. */
export async function replaceFiles(
  files: readonly NewFile[],
  mayReplace: boolean,
  signal: AbortSignal | undefined,
): Promise<void> {
  async function forEach<File extends NewFile>(list: readonly File[], act: (file: File) => Promise<unknown>) {
    for (const file of list) await within(quote(file.path), () => act(file));
  }
  const destinations: Destination[] = [];
  const setAside: string[] = [];
  const undoing: (() => Promise<void>)[] = [];

  async function takePlace(destination: Destination): Promise<void> {
    const { real, old, unfinished } = destination;
    // Another run may have made the file meanwhile.
    if (!mayReplace)
      await writeFile(real, '', { flag: 'wx' }).catch((error) =>
        error.code === 'EEXIST' ? refuseExisting() : refuseWrite(error),
      );
    if (!old) undoing.push(() => rm(real));
    else if (destination !== destinations.at(-1)) {
      const aside = unfinishedPathFor(real);
      await rename(real, aside).catch(refuseWrite);
      setAside.push(aside);
      undoing.push(() => rename(aside, real));
    }
    await rename(unfinished, real).catch(refuseWrite);
  }

  await forEach(files, async (file) => destinations.push(await destinationOf(file, mayReplace)));
  try {
    for (const destination of destinations) await writeUnfinished(destination, signal);
    signal?.throwIfAborted();
    await forEach(destinations, takePlace);
  } catch (error) {
    await Promise.allSettled([
      ...undoing.map((undo) => undo()),
      ...destinations.map(({ unfinished }) => rm(unfinished)),
    ]);
    throw error;
  }
  await Promise.allSettled(setAside.map((path) => rm(path)));
}
