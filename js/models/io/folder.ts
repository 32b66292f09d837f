import { refuse } from '../../core/refuse.js';
import { quote, refuseFile } from './errors.js';
import type { Region } from './region.js';
import { openRemote, type Server } from './remote-file.js';

/** The only place where a model's other files are looked for. */
export interface Folder {
  /** Its files, where they can be listed. */
  list?(): Promise<string[]>;
  /** Gives undefined for a missing file. A server's answer is the better message, so there only if `isOptional`. */
  open(location: string, isOptional: boolean, signal: AbortSignal | undefined): Promise<Region | undefined>;
}

export function refuseOutside(location: string): never {
  return refuseFile(`the file ${quote(location)} lies outside the model's folder`);
}

/** The steps of a relative path, with `.` and `..` resolved. It is undefined if the path leaves its folder. */
export function stepsOf(location: string): string[] | undefined {
  if (/^([/\\]|[a-z][a-z\d+.-]*:[/\\])/i.test(location)) return undefined;
  const steps: string[] = [];
  for (const step of location.split(/[/\\]/)) {
    if (step === '..' && steps.pop() === undefined) return undefined;
    if (!['', '.', '..'].includes(step)) steps.push(step);
  }
  return steps;
}

/** The files of a list that lie under `prefix`, which is empty or ends in a slash. */
export function listedFolder(files: ReadonlyMap<string, () => Region>, prefix: string): Folder {
  return {
    list: async () =>
      [...files.keys()].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length)),
    open: async (location) => files.get(prefix + (stepsOf(location) ?? refuseOutside(location)).join('/'))?.(),
  };
}

function encodeStep(step: string): string {
  try {
    return encodeURIComponent(step);
  } catch (error) {
    return refuse('FORMAT', `${quote(step)} is not a name that a URL can hold`, error);
  }
}

/** What lies beside `model`. The query is kept, since a token in it usually covers the folder. */
export function remoteFolder(server: Server, model: URL): Folder {
  return {
    async open(location, isOptional, signal) {
      const path = (stepsOf(location) ?? refuseOutside(location)).map(encodeStep).join('/');
      return openRemote(server, new URL(`./${path}${model.search}`, model), isOptional, signal);
    },
  };
}
