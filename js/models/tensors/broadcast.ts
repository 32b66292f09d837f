// OpenVINO and ONNX spread a scale and a zero point over a weight by NumPy's broadcasting.
import { cast, reshape, type Tensor, take } from '../../api.js';
import { allocate, refuseFile } from '../io/errors.js';
import { computedRegion } from '../io/region.js';
import { fitScaling, type Scaling } from './scaling.js';
import { countOf, readRows, type StoredArray } from './stored-array.js';

/** The parameter's size on each axis of the weight: the weight's own, or 1. */
function alignedShape({ shape: own }: StoredArray, shape: readonly number[], what: string): number[] {
  const aligned = shape.map((_, axis) => own[own.length - shape.length + axis] ?? 1);
  if (countOf(aligned) !== countOf(own) || aligned.some((size, axis) => size !== 1 && size !== shape[axis]))
    refuseFile(`its ${what} has the shape [${own.join(', ')}], which does not broadcast to [${shape.join(', ')}]`);
  return aligned;
}

/** Repeats a parameter along the axes where only the other one varies. */
function spread(parameter: StoredArray, aligned: number[], groups: number[]): StoredArray {
  if ([1, countOf(groups)].includes(countOf(aligned))) return parameter;
  const bytes = computedRegion(4 * countOf(groups), async () => {
    let floats: Tensor = reshape(cast(await readRows(parameter), 'float32'), aligned);
    for (const [axis, size] of groups.entries()) {
      if (size !== aligned[axis]) floats = take(floats, allocate<Int32Array>(Int32Array, size), { axis });
    }
    return new Uint8Array(floats.data.buffer);
  });
  return { bytes, dtype: 'float32', shape: groups };
}

export function broadcastScaling(shape: number[], scale: StoredArray, zeroPoint: StoredArray | undefined): Scaling {
  const ofScale = alignedShape(scale, shape, 'scale');
  const ofZeroPoint = zeroPoint ? alignedShape(zeroPoint, shape, 'zero point') : ofScale;
  const groups = shape.map((size, axis) => (ofScale[axis] === 1 && ofZeroPoint[axis] === 1 ? 1 : size));
  const varying = [...groups.keys()].filter((axis) => groups[axis] !== 1);
  const blockSize = shape.map((size, axis) => (groups[axis] === 1 ? size : 1));
  return fitScaling(shape, {
    scale: spread(scale, ofScale, groups),
    zeroPoint: zeroPoint && spread(zeroPoint, ofZeroPoint, groups),
    ...(varying.length === 1 ? { axis: varying[0] } : { blockSize }),
  });
}
