import { refuseFile } from '../../io/errors.js';
import { computedRegion } from '../../io/region.js';
import { fitScaling, type Scaling } from '../../tensors/scaling.js';
import type { StoredArray } from '../../tensors/stored-array.js';
import { Global, Instance } from './pickle.js';
import { isCount } from './storages.js';

type ReadArray = (rebuilding: unknown) => StoredArray;

/** The scaling that `_rebuild_qtensor` is given. Old releases have lists in place of tensors. */
export function scalingOf(shape: number[], parameters: unknown, readArray: ReadArray): Scaling {
  const [scheme, scale, zeroPoint, axis = 0] = Array.isArray(parameters) ? parameters : [];
  if (!(scheme instanceof Global && /^torch\.per_(tensor|channel)_affine/.test(scheme.path)) || !isCount(axis))
    refuseFile('its quantization is neither per tensor nor per channel');

  function arrayOf(value: unknown, dtype: 'float32' | 'int32'): StoredArray {
    if (value instanceof Instance) return readArray(value);
    const numbers = Array.isArray(value) ? value : [value];
    const bytes = computedRegion(4 * numbers.length, async () => {
      if (!numbers.every((each) => typeof each === 'number')) refuseFile('its scale or zero point is not a number');
      return new Uint8Array((dtype === 'int32' ? new Int32Array(numbers) : new Float32Array(numbers)).buffer);
    });
    return { bytes, dtype, shape: Array.isArray(value) ? [value.length] : [] };
  }
  const zeroPoints = arrayOf(zeroPoint, scheme.path.endsWith('float_qparams') ? 'float32' : 'int32');
  return fitScaling(shape, { scale: arrayOf(scale, 'float32'), zeroPoint: zeroPoints, axis });
}
