// Short rows are taken several at a time, and a row alone by the general code. The two must agree bit for bit.
import { test } from 'node:test';
import fc from 'fast-check';
import { ctcGreedyDecode, mvn } from 'tensorbits';
import { seed, size } from '../support/arbitraries.mjs';
import { forAll, refuses, sameList } from '../support/checks.mjs';
import { randomSource, range } from '../support/tensors.mjs';

/** Numbers with many ties, and now and then one of `extremes`. */
function randomRows(Type, rows, length, from, extremes) {
  const random = randomSource(from);
  const draw = () =>
    random() < 0.02 ? extremes[Math.floor(random() * extremes.length)] : Math.floor(9 * random()) / 7;
  const data = Type.from({ length: rows * length }, draw);
  return {
    all: { data, shape: [rows, length] },
    each: range(rows).map((row) => data.subarray(row * length, (row + 1) * length)),
  };
}

test('mvn gives a short row among others the bits that it gives it alone', () => {
  forAll([fc.constantFrom(Float32Array, Float64Array), size(1, 24), size(1, 34), seed], (Type, rows, length, from) => {
    const { all, each } = randomRows(Type, rows, length, from, [1e30, 1e4, Infinity, NaN, -0]);
    sameList(
      mvn(all, { axes: [1] }).data,
      each.flatMap((row) => [...mvn(row, { axes: [0] }).data]),
    );
  });
});

test('ctcGreedyDecode takes the first best of a few classes, and names the first NaN', () => {
  forAll([size(1, 24), size(1, 14), seed], (frames, classes, from) => {
    const { all, each } = randomRows(Float32Array, frames, classes, from, [Infinity, -Infinity]);
    const best = each.map((row) => row.indexOf(Math.max(...row))).filter((index) => index !== classes - 1);
    sameList(ctcGreedyDecode(all, { mergeRepeated: false }).classes.data.subarray(0, best.length), best);
    const bad = Math.abs(from) % all.data.length;
    all.data.fill(NaN, bad);
    refuses('VALUE', () => ctcGreedyDecode(all), new RegExp(`NaN at index ${bad} `));
  });
});
