// Opens the models that are named on the command line.
import { fileURLToPath } from 'node:url';
import { openLocated, openModel, readOpeningOptions } from '../models/formats/open.js';
import { isAddress, readHub, urlsOf } from '../models/formats/origins.js';
import { isFileRefusal, quote, refuseFile, within } from '../models/io/errors.js';
import type { Model } from '../models/tensors/types.js';
import { locateOnDisk } from '../node/disk-folder.js';
import { type Invocation, readCount } from './command.js';

const hubUrl = (): URL => readHub(process.env.HF_ENDPOINT || undefined);

/** Where a header for this model would go. */
export const originOf = (location: string): string | undefined =>
  isAddress(location) ? urlsOf(location, hubUrl())[0].origin : undefined;

/** The message leaves the text out, as it may be a secret. */
function readHeader(text: string): [string, string] {
  const colon = text.indexOf(':');
  if (colon < 1) throw new Error("a --header has no name and colon; expected 'Name: value'");
  return [text.slice(0, colon).trim(), text.slice(colon + 1).trim()];
}

function openAddress(location: string, headers: [string, string][], timeout: number | undefined, signal: AbortSignal) {
  const hub = hubUrl();
  const [{ origin, pathname }] = urlsOf(location, hub);
  const token = process.env.HF_TOKEN?.trim();
  const hasOwn = headers.some(([name]) => name.toLowerCase() === 'authorization');
  if (token && origin === hub.origin && !hasOwn) headers.push(['Authorization', `Bearer ${token}`]);
  return openModel(location, { allParts: true, headers, hub, timeout, signal }).catch((error) => {
    if (!isFileRefusal(error)) throw error;
    // With two models, it must say which. The query may hold a token.
    return refuseFile(`${quote(origin + pathname)}: ${error.message}`);
  });
}

/** `onOpen` is told the path of each of the model's files. */
export async function open(
  location: string,
  { lists, options, signal }: Pick<Invocation, 'lists' | 'options' | 'signal'>,
  onOpen?: (path: string) => void,
): Promise<Model> {
  const headers = lists.header?.map(readHeader) ?? [];
  const seconds = readCount(options.timeout, '--timeout');
  if (isAddress(location)) return openAddress(location, headers, seconds && 1000 * seconds, signal);
  const settings = readOpeningOptions({ allParts: true, signal });
  const path = location.startsWith('file://') ? fileURLToPath(location) : location;
  return within(quote(path), () => openLocated((job) => locateOnDisk(path, settings, job, onOpen), settings));
}
