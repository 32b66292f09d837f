import { dequantizeGgml, type GgmlType } from '../../../api.js';
import type { Job, Region } from '../../io/region.js';
import type { Decoder } from '../../tensors/listing.js';
import type { Rows } from '../../tensors/rows.js';
import type { GgufType } from './types.js';

export class BlockDecoder implements Decoder {
  readonly isFlat = true;

  constructor(
    private readonly values: Region,
    private readonly type: GgufType,
  ) {}

  async decode([first, end]: Rows, out: Float32Array, job: Job): Promise<void> {
    const { blockValues, blockBytes, blockType } = this.type;
    const firstBlock = Math.floor(first / blockValues);
    const blocks = Math.ceil(end / blockValues) - firstBlock;
    const bytes = await this.values.read(firstBlock * blockBytes, blocks * blockBytes, job);
    if (blocks * blockValues === out.length) return void dequantizeGgml(bytes, blockType as GgmlType, { out });
    // The rows of a vector are single elements, which may lie within a block.
    const skipped = first % blockValues;
    out.set(dequantizeGgml(bytes, blockType as GgmlType).data.subarray(skipped, skipped + out.length));
  }
}
