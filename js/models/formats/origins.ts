// Reads the `source` of `openModel`.
import { type Fields, isRecord, readInteger } from '../../core/options.js';
import { reasonOf, refuse, refuseValue } from '../../core/refuse.js';
import { quote, within } from '../io/errors.js';
import { listedFolder, remoteFolder, stepsOf } from '../io/folder.js';
import type { Client } from '../io/http.js';
import { HUB, urlsOfPage, urlsOfShortForm } from '../io/hub.js';
import { Lanes } from '../io/lanes.js';
import type { Origin } from '../io/place.js';
import type { Meter } from '../io/progress.js';
import { type Job, type Region, regionOf } from '../io/region.js';
import { openRemote } from '../io/remote-file.js';
import { chooseModel } from './choose.js';

const REQUESTS_AT_ONCE = 32;
const TIMEOUT_MILLISECONDS = 30_000;
/** Timers take a longer delay for none. */
const LONGEST_TIMEOUT = 2 ** 31 - 1;

export type Locate = (job: Job) => Promise<Origin>;

interface NetworkOptions extends Omit<Client, 'origin' | 'arrivals'> {
  readonly hub: URL | undefined;
}

export interface Access extends NetworkOptions {
  readonly allParts: boolean;
  readonly meter: Meter | undefined;
}

function readHeaders(headers: unknown): Record<string, string> {
  try {
    return Object.fromEntries(new Headers(headers as HeadersInit | undefined));
  } catch {
    // The platform's message would repeat the value, which may be a secret.
    return refuse('ARGUMENT', 'headers is not valid; expected names and values as fetch takes them');
  }
}

function readUrl(text: string, name: string, expected: string): URL {
  if (!/^https?:\/\//i.test(text)) refuseValue('ARGUMENT', name, text, expected);
  let url: URL;
  try {
    url = new URL(text);
  } catch (error) {
    return refuse('ARGUMENT', `${name} is not a valid URL: ${reasonOf(error)}`, error);
  }
  if (url.username || url.password)
    refuse('ARGUMENT', `${name} holds a user name or a password; expected credentials in the option headers`);
  return url;
}

export const readHub = (hub: unknown = HUB): URL => readUrl(`${hub}`, 'hub', 'an http:// or https:// URL');

export function readNetworkOptions(given: Fields<'headers' | 'fetch' | 'hub' | 'timeout'>): NetworkOptions {
  const { headers, fetch, hub } = given;
  if (fetch !== undefined && typeof fetch !== 'function') refuseValue('ARGUMENT', 'fetch', fetch, 'a function');
  const timeout = readInteger(given.timeout, 'timeout', 'ARGUMENT') ?? TIMEOUT_MILLISECONDS;
  if (timeout < 1 || timeout > LONGEST_TIMEOUT)
    refuseValue('ARGUMENT', 'timeout', timeout, `milliseconds, from 1 to ${LONGEST_TIMEOUT}`);
  if (hub !== undefined && typeof hub !== 'string' && !(hub instanceof URL))
    refuseValue('ARGUMENT', 'hub', hub, 'a URL');
  return {
    // Node loads its whole HTTP client when Headers is first touched.
    headers: headers === undefined ? {} : readHeaders(headers),
    fetch: fetch as Client['fetch'],
    hub: hub === undefined ? undefined : readHub(hub),
    timeout,
  };
}

/** Whether it is for `openModel`, and not a path. */
export const isAddress = (text: string): boolean => /^(https?|hf):\/\//i.test(text);

/** What an address may stand for, all on one origin. The first that exists counts. */
export function urlsOf(address: string, hub = readHub()): [URL, ...URL[]] {
  const expected =
    'a URL that starts with http://, https:// or hf://. For a path, use openModelFile() from tensorbits/node';
  const urls = /^hf:\/\//i.test(address)
    ? urlsOfShortForm(address, hub)
    : urlsOfPage(readUrl(address, 'source', expected), hub);
  return urls as [URL, ...URL[]];
}

function nameInUrl({ pathname }: URL): string {
  const name = pathname.slice(pathname.lastIndexOf('/') + 1);
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function remoteOrigin(urls: [URL, ...URL[]], access: Access): Locate {
  const server = { ...access, origin: urls[0].origin, lanes: new Lanes(REQUESTS_AT_ONCE), arrivals: 0 };
  async function locate(job: Job, index = 0): Promise<Origin> {
    const url = urls[index] as URL;
    const file = await openRemote(server, url, index < urls.length - 1, job.signal);
    if (!file) return locate(job, index + 1);
    return { file, name: nameInUrl(url), folder: remoteFolder(server, url), allParts: access.allParts };
  }
  if (urls.length === 1) return locate;
  const names = urls.map((url) => quote(nameInUrl(url))).join(' or ');
  return (job) => within(`looking for ${names}, as no other file is named`, () => locate(job));
}

function listedOrigin(given: readonly (readonly [path: string, source: unknown])[], meter: Meter | undefined): Locate {
  const paths = given.map(
    ([path]) => stepsOf(path) ?? refuseValue('ARGUMENT', "a file's name", path, 'a relative path'),
  );
  // The files of a folder picker all start with the folder's own name.
  const shared = paths.every((steps) => steps.length > 1 && steps[0] === paths[0]?.[0]) ? 1 : 0;
  const files = new Map<string, () => Region>();
  const givenPaths = new Map<string, string>();
  given.forEach(([givenPath, source], i) => {
    const path = (paths[i] as string[]).slice(shared).join('/');
    if (files.has(path)) refuse('ARGUMENT', `the list has two files named ${quote(path)}`);
    givenPaths.set(path, givenPath);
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
    return {
      file,
      path: givenPaths.get(path),
      name: path.slice(cut),
      folder: listedFolder(files, path.slice(0, cut)),
      allParts: true,
    };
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
    return remoteOrigin(urlsOf(`${source}`, access.hub), access);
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
