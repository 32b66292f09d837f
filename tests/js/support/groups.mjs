// Which elements share a scale: all, a slice of an axis, a block along an axis, or a tile.
import fc from 'fast-check';
import { packedType, size } from './arbitraries.mjs';
import { bitsOf, coordinatesOf, positionOf } from './tensors.mjs';

export const integerType = (maxBits) =>
  fc.oneof(
    fc.constantFrom({ dtype: 'int8' }, { dtype: 'uint8' }, { dtype: 'int16' }, { dtype: 'int4', bitOrder: 'lsb' }),
    packedType.filter(({ dtype }) => dtype.includes('int') && bitsOf(dtype) <= maxBits),
  );

export function groupingsOf(shape) {
  const axis = size(0, shape.length - 1);
  const block = fc.constantFrom(1, 2, 3, 5, 32, 128);
  return fc
    .oneof(
      fc.constant({}),
      fc.record({ axis }),
      fc.record({ axis, blockSize: block }),
      fc.record({ blockSize: fc.tuple(...shape.map(() => block)) }),
    )
    .map((grouping) => ({ ...grouping }));
}

const blockOn = (a, { axis, blockSize }) => (Array.isArray(blockSize) ? blockSize[a] : a === axis ? blockSize : 1);

export function groupShapeOf(shape, grouping) {
  if (grouping.blockSize) return shape.map((length, axis) => Math.ceil(length / blockOn(axis, grouping)));
  return grouping.axis === undefined ? [] : [shape[grouping.axis]];
}

export function groupOf(position, shape, grouping) {
  const at = coordinatesOf(position, shape);
  if (!grouping.blockSize) return at[grouping.axis] ?? 0;
  return positionOf(
    at.map((coordinate, axis) => Math.floor(coordinate / blockOn(axis, grouping))),
    groupShapeOf(shape, grouping),
  );
}
