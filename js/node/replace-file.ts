import { randomUUID } from 'node:crypto';
import { type FileHandle, open, readlink, realpath, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, extname, isAbsolute, join, sep } from 'node:path';
import { reasonOf, refuse } from '../core/refuse.js';
import { WRITERS, type WritableFormat } from '../models/convert/write.js';
import { unlessAborted } from '../models/io/abort.js';
import { quote } from '../models/io/errors.js';

const refuseWrite = (error: unknown): never => refuse('IO', `it cannot be written: ${reasonOf(error)}`, error);

export function formatOfPath(path: string): WritableFormat {
  const format = extname(path).slice(1).toLowerCase();
  if (Object.hasOwn(WRITERS, format)) return format as WritableFormat;
  return refuse(
    'ARGUMENT',
    `${quote(path)} does not say its format; expected the ending .${Object.keys(WRITERS).join(', .')}`,
  );
}

/** Each chunk is written while the next is made. */
async function writeAll(
  file: FileHandle,
  chunks: AsyncIterator<Uint8Array>,
  signal: AbortSignal | undefined,
): Promise<void> {
  for (let chunk: Uint8Array = new Uint8Array(); ; ) {
    signal?.throwIfAborted();
    const [next] = await Promise.all([unlessAborted(chunks.next(), signal), file.writeFile(chunk).catch(refuseWrite)]);
    if (next.done) return;
    chunk = next.value;
  }
}

/** Asks the system, as by its text alone `none/../a` or `a/` would be taken for a file that it does not name. */
async function destinationOf(path: string): Promise<string> {
  const real = await realpath(path).catch((error) => (error.code === 'ENOENT' ? undefined : refuseWrite(error)));
  if (real) return real;
  const name = basename(path);
  if (!name || !path.endsWith(name)) refuse('ARGUMENT', "it does not end in a file's name");
  const folder = await realpath(dirname(path)).catch((error) =>
    refuse('IO', `there is no folder ${quote(dirname(path))}`, error),
  );
  const link = await readlink(path).catch(() => undefined);
  return link ? destinationOf(isAbsolute(link) ? link : folder + sep + link) : join(folder, name);
}

/** Writes beside `path`, and takes its place only when the file is whole. A link is followed, and permissions are kept. */
export async function replaceFile(
  given: string,
  chunks: AsyncIterator<Uint8Array>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const path = await destinationOf(given);
  const old = await stat(path).catch(() => undefined);
  if (old && !old.isFile()) refuse('ARGUMENT', 'it is not a regular file');
  const temporary = join(dirname(path), `.tensorbits-${randomUUID()}.tmp`);
  const file = await open(temporary, 'wx', old?.mode).catch(refuseWrite);
  try {
    await writeAll(file, chunks, signal);
    // A crash must not leave an empty file where a whole one was.
    if (old)
      await file
        .chmod(old.mode)
        .catch(() => {})
        .then(() => file.datasync())
        .catch(refuseWrite);
    await file.close().catch(refuseWrite);
    signal?.throwIfAborted();
    await rename(temporary, path).catch(refuseWrite);
  } catch (error) {
    await file.close().catch(() => {});
    await rm(temporary, { force: true });
    throw error;
  }
}
