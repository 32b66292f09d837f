// Packs and unpacks a 12-megapixel frame in each camera order, with rows padded as drivers pad them.
import { pack, unpack } from 'tensorbits';
import { randomBytes } from '../data.js';
import { agree } from '../measure.js';
import { figure, table, verdict } from '../report.js';
import type { SectionOptions } from '../section.js';
import { bitsOf } from '../stream-values.js';
import { copyThroughWindow, race } from '../timing.js';

const [HEIGHT, WIDTH] = [3040, 4056];
const ROW_ALIGNMENT = 32;
const TARGET = 2;

const FORMATS = [
  ['mipi', 'uint10'],
  ['mipi', 'uint12'],
  ['mipi', 'uint14'],
  ['gige', 'uint10'],
  ['gige', 'uint12'],
] as const;

export async function report({ rounds, filter }: SectionOptions): Promise<void> {
  const row = table(`A frame of ${WIDTH} x ${HEIGHT}, in floors`, 'format', 'unpack', 'pack', `target ${TARGET}`);
  for (const [bitOrder, dtype] of FORMATS) {
    const name = `${bitOrder} ${dtype}`;
    if (!filter.test(name)) continue;
    const spareBits = 16 - bitsOf(dtype);
    const data = new Uint16Array(randomBytes(2 * HEIGHT * WIDTH, 8).buffer).map((word) => word >> spareBits);
    const pixels = { data, shape: [HEIGHT, WIDTH] };
    const frame = pack(pixels, dtype, { bitOrder, rowAlignment: ROW_ALIGNMENT });
    const [unpacked, packed] = [unpack(frame).data, frame.data.slice()];
    if (!agree(unpacked, data)) throw new Error(`${name}: the frame does not give its pixels back`);
    const [floorBytes, floorPixels] = [packed.slice(), data.slice()];
    const times = await race(
      {
        unpack: () => unpack(frame, { out: unpacked }),
        unpackFloor: () => copyThroughWindow([floorBytes], floorPixels),
        pack: () => pack(pixels, dtype, { bitOrder, rowAlignment: ROW_ALIGNMENT, out: packed }),
        packFloor: () => copyThroughWindow([floorPixels], floorBytes),
      },
      rounds,
    );
    const floors = [times.unpack / times.unpackFloor, times.pack / times.packFloor];
    row(name, ...floors.map(figure), verdict(Math.max(...floors) <= TARGET));
  }
}
