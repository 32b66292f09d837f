// The weights of a group lie end to end in its shards, and may cross from one to the next.
import { quote, refuseFile } from '../../io/errors.js';
import { startJob } from '../../io/job.js';
import { mapConcurrently } from '../../io/lanes.js';
import { checkRange, type Region, readInto } from '../../io/region.js';

const SHARDS_AT_ONCE = 16;

export function joined(shards: readonly Region[]): Region {
  let size = 0;
  const placed = shards.map((shard) => {
    size += shard.size;
    return { shard, start: size - shard.size, end: size };
  });
  return {
    size,
    isRemote: shards[0]?.isRemote,
    async read(offset, length, job = startJob()) {
      checkRange(size, offset, length, 'a read');
      const bytes = job.allocate(length);
      const touched = placed.filter(({ start, end }) => end > offset && start < offset + length);
      await mapConcurrently(touched, SHARDS_AT_ONCE, async ({ shard, start, end }) => {
        const first = Math.max(start, offset);
        const target = bytes.subarray(first - offset, end - offset);
        await readInto(shard, first - start, target, job);
      });
      return bytes;
    },
  };
}

/** Writers cut shards of one size, so the odd one out is at fault, or else the last. */
export function refuseSizes(paths: readonly string[], shards: readonly Region[], needed: number): never {
  const sizes = shards.map(({ size }) => size);
  const excess = sizes.reduce((sum, size) => sum + size, -needed);
  const fitsOthers = (i: number): boolean => {
    const mended = sizes.map((size, other) => (other === i ? size - excess : size));
    const last = mended.pop() as number;
    return mended.every((size) => size === mended[0] && size >= last) && last > 0;
  };
  const suspects = paths.filter((_, i) => fitsOthers(i));
  const names = (suspects.length > 0 ? suspects : paths).slice(0, 20).map(quote).join(' or ');
  const fault = `${Math.abs(excess)} bytes too ${excess < 0 ? 'short' : 'long'}`;
  return refuseFile(`the shard ${names} is ${fault} for the weights of the manifest`);
}
