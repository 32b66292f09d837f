// Opens the models that are named on the command line.
import { fileURLToPath } from 'node:url';
import { openLocated, openModel, readOpeningOptions } from '../models/formats/open.js';
import { isFileRefusal, quote, refuseFile, within } from '../models/io/errors.js';
import type { Model } from '../models/tensors/types.js';
import { locateOnDisk } from '../node/disk-folder.js';

const isUrl = (location: string): boolean => /^https?:\/\//i.test(location);

/** Where a header for this model would go. */
export const originOf = (location: string): string | undefined =>
  isUrl(location) ? new URL(location).origin : undefined;

/** The message leaves the text out, as it may be a secret. */
function readHeader(text: string): [string, string] {
  const colon = text.indexOf(':');
  if (colon < 1) throw new Error("a --header has no name and colon; expected 'Name: value'");
  return [text.slice(0, colon).trim(), text.slice(colon + 1).trim()];
}

/** `onOpen` is told the path of each of the model's files. */
export async function open(
  location: string,
  headerTexts: readonly string[] | undefined,
  signal: AbortSignal,
  onOpen?: (path: string) => void,
): Promise<Model> {
  const headers = headerTexts?.map(readHeader) ?? [];
  if (isUrl(location)) {
    return openModel(location, { allParts: true, headers, signal }).catch((error) => {
      if (!isFileRefusal(error)) throw error;
      // With two models, it must say which. The query may hold a token.
      const { origin, pathname } = new URL(location);
      return refuseFile(`${quote(origin + pathname)}: ${error.message}`);
    });
  }
  const settings = readOpeningOptions({ allParts: true, signal });
  const path = location.startsWith('file://') ? fileURLToPath(location) : location;
  return within(quote(path), () => openLocated((job) => locateOnDisk(path, settings, job, onOpen), settings));
}
