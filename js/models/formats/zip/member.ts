import { computedRegion, foundRegion, type Region, readAll } from '../../io/region.js';
import { findMemberBytes, type ZipMember } from './directory.js';
import { inflatedRegion } from './inflated-region.js';
import { DEFLATED } from './records.js';

/** Up to this size, a deflated member is inflated whole, and kept for further reads. */
const MAX_KEPT_BYTES = 2 ** 24;

/** Deflate can only be read forwards. `isScattered` says that even reading in order would jump about. */
export function keptIfSmall(inflated: Region, isScattered = false): Region {
  return inflated.size <= MAX_KEPT_BYTES || isScattered
    ? computedRegion(inflated.size, () => readAll(inflated))
    : inflated;
}

/** A member's content. Its local header, which says where that starts, is read when the content first is. */
export function memberRegion(file: Region, member: ZipMember): Region {
  return foundRegion(file, member.size, async () => {
    const bytes = await findMemberBytes(file, member);
    return member.method === DEFLATED ? keptIfSmall(inflatedRegion(bytes, member)) : bytes;
  });
}
