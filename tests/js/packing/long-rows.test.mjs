// A long padded row's last step runs on into the next row, which must leave no trace.
import { test } from 'node:test';
import { pack, unpack } from 'tensorbits';
import { BIT_ORDERS, writeBitsAt } from '../support/bits.mjs';
import { sameList } from '../support/checks.mjs';
import { laidOut } from '../support/layouts.mjs';
import { bitsOf, patternsOf, randomTensor, unpackedOf } from '../support/tensors.mjs';

test('long padded rows keep their values and their zero padding', () => {
  for (const dtype of ['uint1', 'uint3', 'int4', 'uint5', 'int7', 'uint12', 'int19', 'uint40']) {
    for (const bitOrder of BIT_ORDERS) {
      for (const length of [1029, 1032]) {
        const stream = randomTensor({ dtype, bitOrder }, [3, length], length);
        const values = unpackedOf(stream);
        sameList(unpack(laidOut(stream, { gap: 1 })).data, values.data);

        const { data, rowBytes } = pack(values, dtype, { bitOrder, rowAlignment: 8 });
        const patterns = patternsOf(stream);
        const expected = new Uint8Array(3 * rowBytes);
        for (const row of [0, 1, 2])
          writeBitsAt(
            expected,
            8 * row * rowBytes,
            patterns.slice(row * length, (row + 1) * length),
            bitsOf(dtype),
            bitOrder,
          );
        sameList(data, expected);
      }
    }
  }
});
