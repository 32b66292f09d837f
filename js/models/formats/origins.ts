// Reads the `source` of `openModel`.
import { isRecord } from '../../core/options.js';
import { reasonOf, refuse, refuseValue } from '../../core/refuse.js';
import { quote } from '../io/errors.js';
import { listedFolder, remoteFolder, stepsOf } from '../io/folder.js';
import type { Client } from '../io/http.js';
import { Lanes } from '../io/lanes.js';
import type { Origin } from '../io/place.js';
import type { Meter } from '../io/progress.js';
import { type Job, type Region, regionOf } from '../io/region.js';
import { openRemote } from '../io/remote-file.js';
import { chooseModel } from './choose.js';

const REQUESTS_AT_ONCE = 32;

export type Locate = (job: Job) => Promise<Origin>;

export interface Access extends Omit<Client, 'origin'> {
  readonly allParts: boolean;
  readonly meter: Meter | undefined;
}

export function readHeaders(headers: unknown): Record<string, string> {
  try {
    return Object.fromEntries(new Headers(headers as HeadersInit | undefined));
  } catch {
    // The platform's message would repeat the value, which may be a secret.
    return refuse('ARGUMENT', 'headers is not valid; expected names and values as fetch takes them');
  }
}

function readUrl(source: string | URL): URL {
  const expected = 'a URL that starts with http:// or https://. For a path, use openModelFile() from tensorbits/node';
  if (!/^https?:\/\//i.test(`${source}`)) refuseValue('ARGUMENT', 'source', `${source}`, expected);
  let url: URL;
  try {
    url = new URL(source);
  } catch (error) {
    return refuse('ARGUMENT', `source is not a valid URL: ${reasonOf(error)}`, error);
  }
  if (url.username || url.password)
    refuse('ARGUMENT', 'source holds a user name or a password; expected credentials in the option headers');
  return url;
}

function nameInUrl({ pathname }: URL): string {
  const name = pathname.slice(pathname.lastIndexOf('/') + 1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function remoteOrigin(url: URL, access: Access): Locate {
  const server = { ...access, origin: url.origin, lanes: new Lanes(REQUESTS_AT_ONCE) };
  return async ({ signal }) => ({
    file: (await openRemote(server, url, false, signal)) as Region,
    name: nameInUrl(url),
    folder: remoteFolder(server, url),
    allParts: access.allParts,
  });
}

function listedOrigin(given: readonly (readonly [path: string, source: unknown])[], meter: Meter | undefined): Locate {
  const paths = given.map(
    ([path]) => stepsOf(path) ?? refuseValue('ARGUMENT', "a file's name", path, 'a relative path'),
  );
  // The files of a folder picker all start with the folder's own name.
  const shared = paths.every((steps) => steps.length > 1 && steps[0] === paths[0]?.[0]) ? 1 : 0;
  const files = new Map<string, () => Region>();
  given.forEach(([, source], i) => {
    const path = (paths[i] as string[]).slice(shared).join('/');
    if (files.has(path)) refuse('ARGUMENT', `the list has two files named ${quote(path)}`);
    const name = `the file ${quote(path)}`;
    regionOf(source, name);
    // Only the files that are used count towards the progress.
    let file: Region | undefined;
    files.set(path, () => (file ??= regionOf(source, name, meter)));
  });
  return async (job) => {
    // A lone file is told by its content.
    const lone = files.size === 1 ? [...files.keys()][0] : undefined;
    const path = await chooseModel(listedFolder(files, ''), 'the list of files', job, lone);
    const cut = path.lastIndexOf('/') + 1;
    const file = (files.get(path) as () => Region)();
    return { file, name: path.slice(cut), folder: listedFolder(files, path.slice(0, cut)), allParts: true };
  };
}

function pathOfFile(file: unknown, index: number): string {
  const { name, webkitRelativePath } = Object(file) as Partial<File>;
  if (typeof name !== 'string')
    refuseValue(
      'ARGUMENT',
      `source[${index}]`,
      file,
      'a File. Give sources without names as { files: { name: source } }',
    );
  return webkitRelativePath || name;
}

export function readSource(source: unknown, access: Access): Locate {
  const { allParts, meter } = access;
  const kind = Object.prototype.toString.call(source);
  if (typeof source === 'string' || kind === '[object URL]')
    return remoteOrigin(readUrl(source as string | URL), access);
  if (Array.isArray(source) || kind === '[object FileList]')
    return listedOrigin(
      Array.from(source as unknown[], (file, i) => [pathOfFile(file, i), file] as const),
      meter,
    );
  if (isRecord(source) && 'files' in source && !('size' in source)) {
    const { files } = source;
    if (!isRecord(files) || Symbol.toStringTag in files)
      refuseValue('ARGUMENT', 'files', files, 'an object of sources by name');
    return listedOrigin(Object.entries(files), meter);
  }
  const file = regionOf(source, 'source', meter);
  const { name } = source as Partial<File>;
  return async () => ({ file, name: typeof name === 'string' ? name : undefined, allParts });
}
