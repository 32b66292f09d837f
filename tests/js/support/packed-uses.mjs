// A use of each function on a packed matrix of at least 3 x 5, for tensors whose layouts differ and whose values do not.
import * as bits from 'tensorbits';

const { toArray } = bits;
const typeOf = ({ dtype, bitOrder }) => [dtype, { bitOrder }];

export const PACKED_USES = {
  tensor: (t) => toArray(bits.tensor(t)),
  pack: (t) => bits.pack(t, 'uint15', { bitOrder: 'msb', rowAlignment: 2 }),
  cast: (t) => [bits.cast(t, 'float32'), toArray(bits.cast(bits.unpack(t), ...typeOf(t)))],
  dequantize: (t) => [
    bits.dequantize(t, { scale: 0.5, zeroPoint: t, offset: 3, blockSize: 1 }),
    bits.dequantize(t, { scale: 0.1, offset: 3, dtype: 'float64' }),
  ],
  quantize: (t) => toArray(bits.quantize(t, t.dtype, { bitOrder: t.bitOrder, scale: 1, zeroPoint: 0 })),
  flatten: (t) => toArray(bits.flatten(t)),
  transpose: (t) => toArray(bits.transpose(t)),
  slice: (t) => [
    toArray(
      bits.slice(t, [
        [1, 3],
        [1, -1],
      ]),
    ),
    toArray(bits.slice(t, [[1, 3]])),
  ],
  take: (t) => [toArray(bits.take(t, [2, 0, 1])), toArray(bits.take(t, [4, 1], { axis: 1 }))],
  concat: (t) => [toArray(bits.concat([t, t])), toArray(bits.concat([t, t], { axis: 1 }))],
  pad: (t) =>
    toArray(
      bits.pad(t, [
        [1, 2],
        [3, 2],
      ]),
    ),
  gatherElements: (t) =>
    toArray(
      bits.gatherElements(
        t,
        [
          [4, 1],
          [0, 3],
        ],
        { axis: 1 },
      ),
    ),
  linear: (t) => bits.linear(t, t),
  nearest: (t) => bits.nearest(t, t, { metric: 'euclidean' }),
  topK: (t) => Object.values(bits.topK(t, 2)).map((result) => toArray(result)),
  summarize: (t) => bits.summarize(t, { bins: 3 }),
  sparsify: (t) => toArray(bits.densify(bits.sparsify(t))),
};
