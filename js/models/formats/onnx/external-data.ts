import { quote, refuseFile } from '../../io/errors.js';
import type { Place } from '../../io/place.js';
import { deferredRegion, type Region } from '../../io/region.js';

/** The bytes that a tensor's `external_data` entries point to. Without a length, they are as many as it needs. */
export function externalRegion(entries: ReadonlyMap<string, string>, needed: number, place: Place): Region {
  const readNumber = (key: string): number | undefined => {
    const text = entries.get(key);
    if (text === undefined) return undefined;
    return /^\d{1,15}$/.test(text) ? Number(text) : refuseFile(`an external ${key} is ${quote(text)}; expected digits`);
  };
  const location = entries.get('location');
  const offset = readNumber('offset') ?? 0;
  const size = readNumber('length') || needed;
  if (location) return place.dataIn(location, offset, size);
  return deferredRegion(size, () => refuseFile('its external data has no location'));
}
