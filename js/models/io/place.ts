import { isRecord } from '../../core/options.js';
import { reasonOf, refuse, refuseValue } from '../../core/refuse.js';
import { quote, refuseFile } from './errors.js';
import type { Folder } from './folder.js';
import { readJsonFile } from './json.js';
import { checkDataFile } from './lookalikes.js';
import type { Meter } from './progress.js';
import { deferredRegion, type Job, type Region, regionOf, subregion } from './region.js';

/** Where a model's file was found. */
export interface Origin {
  readonly file: Region;
  readonly name?: string | undefined;
  /** In a folder or a list of files: the path of the one that was chosen. */
  readonly path?: string | undefined;
  readonly folder?: Folder | undefined;
  /** Whether the other shards or parts belong to the model that is opened. */
  readonly allParts: boolean;
}

/** What lies beside a model's file. Its functions need no `this`. */
export interface Place extends Origin {
  /** A data file by the location that the model states. It is refused if it is missing, or outside the model's folder. */
  findFile(location: string): Promise<Region>;
  /** Some bytes of such a file, which is found when they are first read. */
  dataIn(location: string, offset: number, size: number): Region;
  /** The location of the file that has the model's own name, with another extension such as `.bin`. */
  namesake(extension: string): Promise<string>;
  /** A JSON file such as `config.json`, or undefined if there is none. */
  json(name: string): Promise<Record<string, unknown> | undefined>;
}

/** The option `externalData`. */
export interface Supplied {
  readonly locations: readonly string[];
  find(location: string): Promise<Region | undefined>;
}

const withoutLeadingDot = (location: string): string => location.replace(/^(\.\/)+/, '');

export function readExternalData(externalData: unknown, meter: Meter | undefined): Supplied | undefined {
  if (externalData === undefined) return undefined;
  if (typeof externalData === 'function') {
    async function find(location: string): Promise<Region | undefined> {
      try {
        const source = await (externalData as (location: string) => unknown)(location);
        return source === undefined || source === null ? undefined : regionOf(source, 'what externalData gave', meter);
      } catch (error) {
        return refuse('IO', `its external data file ${quote(location)} cannot be opened: ${reasonOf(error)}`, error);
      }
    }
    return { locations: [], find };
  }
  if (!isRecord(externalData) || Symbol.toStringTag in externalData)
    refuseValue('ARGUMENT', 'externalData', externalData, 'an object of sources by location, or a function');
  const files = new Map(
    Object.entries(externalData).map(([location, source]) => [
      withoutLeadingDot(location),
      regionOf(source, `externalData[${quote(location)}]`, meter),
    ]),
  );
  return { locations: [...files.keys()], find: async (location) => files.get(withoutLeadingDot(location)) };
}

/** A failure is not kept, so that the next read tries again. */
function remembering<Value>(find: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const found = new Map<string, Promise<Value>>();
  return (key) => {
    if (!found.has(key)) {
      const finding = find(key);
      finding.catch(() => found.delete(key));
      found.set(key, finding);
    }
    return found.get(key) as Promise<Value>;
  };
}

/** `job` is that of the opening. Data files are found later, by reads, so they are not under its signal. */
export function placeOf(
  origin: Origin,
  supplied: Supplied | undefined,
  config: Record<string, unknown> | undefined,
  job: Job,
): Place {
  const { folder, name = 'model' } = origin;
  const neededBytes = new Map<string, number>();
  const findFile = remembering(async (location) => {
    const file =
      (await supplied?.find(location)) ??
      (await folder?.open(location, false, undefined)) ??
      refuseFile(
        `its external data file ${quote(location)} is missing; expected it beside the model, or in externalData`,
      );
    return checkDataFile(file, location, neededBytes.get(location) ?? 0);
  });
  const findLate = remembering(async (location) => {
    const data = await findFile(location);
    // If the model was saved again since it was opened, this is another's data. Any read of its own file shows that.
    if (folder) await origin.file.read(origin.file.size - 1, 1);
    return data;
  });
  const findJson = remembering(async (location) => {
    const file = await (supplied?.locations.includes(location)
      ? supplied.find(location)
      : folder?.open(location, true, job.signal));
    return file && readJsonFile(file, location, job);
  });
  return {
    ...origin,
    findFile,
    dataIn(location, offset, size) {
      neededBytes.set(location, Math.max(neededBytes.get(location) ?? 0, offset + size));
      return deferredRegion(size, async () =>
        subregion(await findLate(location), offset, size, `its data in ${quote(location)}`),
      );
    },
    async namesake(extension) {
      const offered = supplied?.locations.filter((location) => location.toLowerCase().endsWith(extension)) ?? [];
      if (offered.length === 1) return offered[0] as string;
      const names = [extension, extension.toUpperCase()].map((ending) => name.replace(/(\.[^.]*)?$/, ending));
      if (/\.[A-Z]+$/.test(name)) names.reverse();
      const present = [...offered, ...((await folder?.list?.()) ?? [])];
      return names.find((each) => present.includes(each)) ?? (names[0] as string);
    },
    json: async (location) => (location === 'config.json' && config) || findJson(location),
  };
}
