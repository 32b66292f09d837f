import { quote, refuseFile } from '../../io/errors.js';
import { startJob } from '../../io/job.js';
import { checkRange, type Region } from '../../io/region.js';
import type { ZipMember } from './directory.js';
import { Inflater } from './inflater.js';

/** Deflate's densest code gives 258 bytes for two bits. */
const MAX_EXPANSION = 1032;
const MAX_PASSES = 16;

interface Pass {
  readonly inflater: Inflater;
  /** Where it will stand after the reads that wait for it. */
  end: number;
  lastRead: Promise<unknown>;
}

export interface InflatedRegion extends Region {
  /** Drops the passes that are under way. It can still be read. */
  rest(): void;
}

/**
 * A deflated member of any size, in constant memory. Deflate can be read only forwards, so a read continues the
 * nearest pass that has not gone beyond it, or else starts one.
 */
export function inflatedRegion(deflated: Region, member: ZipMember): InflatedRegion {
  const { name, size } = member;
  if (size > MAX_EXPANSION * deflated.size)
    refuseFile(`the member ${quote(name)} states ${size} bytes, more than ${deflated.size} can inflate to`);
  let passes: Pass[] = [];

  function passTo(offset: number): Pass {
    const [nearest] = passes.filter(({ end }) => end <= offset).sort((a, b) => b.end - a.end);
    const pass = nearest ?? { inflater: new Inflater(deflated, member), end: 0, lastRead: Promise.resolve() };
    passes = [pass, ...passes.filter((other) => other !== pass)].slice(0, MAX_PASSES);
    return pass;
  }

  return {
    size,
    async read(offset, length, job = startJob()) {
      checkRange(size, offset, length, 'a read');
      const bytes = job.allocate(length);
      if (length === 0) return bytes;
      const pass = passTo(offset);
      const drop = (): unknown => (passes = passes.filter((other) => other !== pass));
      const reading = pass.lastRead.then(() => pass.inflater.fill(bytes, offset, job.signal));
      pass.lastRead = reading.catch(drop);
      pass.end = offset + length;
      if (pass.end === size) drop();
      return reading;
    },
    rest() {
      for (const { inflater } of passes.splice(0)) inflater.close();
    },
  };
}
