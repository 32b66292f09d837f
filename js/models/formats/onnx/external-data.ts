import { quote, refuseFile } from '../../io/errors.js';
import type { Place } from '../../io/place.js';
import { deferredRegion, type Region, subregion } from '../../io/region.js';

export type FindFile = Place['findFile'];

/** The bytes that a tensor's `external_data` entries point to. Without a length, they are as many as it needs. */
export function externalRegion(entries: ReadonlyMap<string, string>, needed: number, findFile: FindFile): Region {
  const readNumber = (key: string): number | undefined => {
    const text = entries.get(key);
    if (text === undefined) return undefined;
    return /^\d{1,15}$/.test(text) ? Number(text) : refuseFile(`an external ${key} is ${quote(text)}; expected digits`);
  };
  const location = entries.get('location');
  const offset = readNumber('offset') ?? 0;
  const size = readNumber('length') || needed;
  return deferredRegion(size, async () => {
    if (!location) refuseFile('its external data has no location');
    return subregion(await findFile(location), offset, size, `its data in ${quote(location)}`);
  });
}
