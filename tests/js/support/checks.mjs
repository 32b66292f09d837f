import assert from 'node:assert/strict';
import fc from 'fast-check';
import { TensorError } from 'tensorbits';

/** Asserts that `call` throws a `TensorError` with this code, and a message that matches. */
export function refuses(code, call, message = /./) {
  assert.throws(call, (error) => {
    assert.ok(error instanceof TensorError, `expected a TensorError, got ${error?.stack}`);
    assert.equal(error.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
}

/** Compares long lists without building a diff of them. NaN equals NaN, and 0 is not -0. */
export function sameList(actual, expected, label = 'element') {
  assert.equal(actual.length, expected.length, `${label}: the lengths differ`);
  for (let i = 0; i < expected.length; i++) {
    if (!Object.is(actual[i], expected[i])) assert.fail(`${label} ${i} is ${actual[i]}; expected ${expected[i]}`);
  }
}

export function closeList(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  for (let i = 0; i < expected.length; i++) {
    if (!(Math.abs(actual[i] - expected[i]) <= tolerance))
      assert.fail(`element ${i} is ${actual[i]}; expected ${expected[i]}`);
  }
}

/** Checks a property from a fixed seed. `SEED=n` tries other cases. */
export function forAll(arbitraries, check, numRuns = 300) {
  fc.assert(fc.property(...arbitraries, check), { seed: Number(process.env.SEED ?? 1), numRuns });
}
