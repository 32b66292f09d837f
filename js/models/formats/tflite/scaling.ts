import { refuseFile } from '../../io/errors.js';
import { fitScaling, type Scaling } from '../../tensors/scaling.js';
import type { StoredArray } from '../../tensors/stored-array.js';
import type { Table } from './flatbuffer.js';
import { BLOCKWISE, QUANTIZATION, QUANTIZATION_DETAILS } from './schema.js';

/** Finds another tensor of the subgraph by its index. */
export type FindArray = (index: number, what: string) => Promise<StoredArray>;

async function readBlockwise(details: Table, findArray: FindArray): Promise<Scaling> {
  const zeroPoints = await details.int32(BLOCKWISE.zeroPoints);
  const blockShape = await details.sizes(BLOCKWISE.blockShape, 'a block shape');
  return {
    scale: await findArray(await details.int32(BLOCKWISE.scales), 'its tensor of scales'),
    zeroPoint: zeroPoints < 0 ? undefined : await findArray(zeroPoints, 'its tensor of zero points'),
    blockSize: blockShape.length > 0 ? blockShape : await details.int32(BLOCKWISE.blockSize),
  };
}

export async function readScaling(table: Table, shape: number[], findArray: FindArray): Promise<Scaling | undefined> {
  const kind = QUANTIZATION_DETAILS[await table.uint8(QUANTIZATION.detailsType)] ?? 'unknown';
  if (kind === 'blockwise') {
    const details = (await table.table(QUANTIZATION.details)) ?? refuseFile('its blockwise quantization is missing');
    return fitScaling(shape, await readBlockwise(details, findArray));
  }
  if (kind !== 'none') refuseFile(`it has ${kind} quantization, which is not supported`);

  const { bytes: scales } = await table.vector(QUANTIZATION.scale, 4, 'its scales');
  if (scales.size === 0) return undefined;
  const { bytes: zeroPoints } = await table.vector(QUANTIZATION.zeroPoint, 8, 'its zero points');
  return fitScaling(shape, {
    scale: { bytes: scales, dtype: 'float32', shape: [scales.size / 4] },
    zeroPoint: zeroPoints.size > 0 ? { bytes: zeroPoints, dtype: 'int64', shape: [zeroPoints.size / 8] } : undefined,
    // A bias may carry the axis of the weights that it belongs to.
    axis: shape.length === 1 ? 0 : await table.int32(QUANTIZATION.axis),
  });
}
