import { crc32Final, crc32Init, crc32Update } from '@foxglove/crc';
import { quote, refuseFile } from '../../io/errors.js';
import { type Job, startJob, withScratch } from '../../io/job.js';
import { PIECE_BYTES } from '../../io/plan.js';
import type { Region } from '../../io/region.js';
import type { ZipMember } from '../zip/directory.js';

/** A run of reads from the start, each beginning where the last ended. */
interface Pass {
  readonly end: number;
  /** Undefined once one of the reads has failed. */
  readonly crc: Promise<number | undefined>;
}

/** The bytes of a stored member from `start` on. The first reads that go through all of them in order check its CRC. */
export class CheckedRegion implements Region {
  readonly size: number;
  #pass: Pass | undefined;
  #isSound: boolean | undefined;

  constructor(
    private readonly whole: Region,
    private readonly start: number,
    private readonly member: Pick<ZipMember, 'name' | 'crc'>,
  ) {
    this.size = whole.size - start;
  }

  get memory(): Uint8Array | undefined {
    return this.whole.memory;
  }

  async read(offset: number, length: number, job?: Job): Promise<Uint8Array> {
    const reading = this.whole.read(this.start + offset, length, job);
    const before = this.#isSound === undefined && length > 0 ? this.#crcUpTo(offset, job) : undefined;
    if (before) {
      const crc = Promise.all([before, reading]).then(
        ([sum, bytes]) => (sum === undefined ? undefined : crc32Update(sum, bytes)),
        () => undefined,
      );
      this.#pass = { end: offset + length, crc };
      // The caller may change the bytes as soon as it has them.
      const sum = await crc;
      if (sum !== undefined && offset + length === this.size) this.#isSound = crc32Final(sum) === this.member.crc;
    }
    const bytes = await reading;
    if (this.#isSound === false)
      refuseFile(`the member ${quote(this.member.name)} does not match its CRC; the file is damaged`);
    return bytes;
  }

  async check(job: Job): Promise<void> {
    for (let at = 0; at < this.size && !this.#isSound; at += PIECE_BYTES)
      await withScratch(
        job,
        async (scratch) => void (await this.read(at, Math.min(PIECE_BYTES, this.size - at), scratch)),
      );
  }

  #crcUpTo(offset: number, job: Job | undefined): Pass['crc'] | undefined {
    if (offset > 0) return this.#pass?.end === offset ? this.#pass.crc : undefined;
    return this.whole.read(0, this.start, startJob(job?.signal)).then((bytes) => crc32Update(crc32Init(), bytes));
  }
}
