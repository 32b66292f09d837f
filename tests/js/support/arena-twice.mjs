import assert from 'node:assert/strict';
import * as bits from 'tensorbits';
import { arraysIn, mapArrays, mapDeep } from './arguments.mjs';

const exported = { ...bits };
const ARENA_BYTES = 2 ** 27;
const LARGEST_CASE = 2 ** 22;
const sizeOf = (arrays) => arrays.reduce((sum, array) => sum + array.byteLength + 32, 0);
let arena;

/** An array of the same type and length in the arena. It is as far from aligned as the original, and holds junk. */
function sibling(array) {
  const skew = array.byteOffset % 16;
  const { buffer, byteOffset } = arena.allocate(Uint8Array, skew + array.byteLength + 1).fill(0xa5);
  const Type = globalThis[array[Symbol.toStringTag]];
  return new Type(buffer, byteOffset + skew, array.length ?? array.byteLength);
}

const bytesOf = (array) => Buffer.from(array.buffer, array.byteOffset, array.byteLength);

function moved(array) {
  const copy = sibling(array);
  bytesOf(copy).set(bytesOf(array));
  return copy;
}

function outcomeOf(call) {
  try {
    return { result: call() };
  } catch (error) {
    return { error };
  }
}

const comparable = ({ result, error }) =>
  error ? [error.code, error.message] : mapArrays(result, (array) => Buffer.from(bytesOf(array)));

/** Whether the arguments are small, plain data, which can be copied without running the test's own code. */
function arePlain(args) {
  let places = 0;
  let plain = true;
  mapDeep(args, (value) => {
    const descriptors = value?.constructor === Object ? Object.getOwnPropertyDescriptors(value) : {};
    places += Array.isArray(value) ? value.length : Object.keys(descriptors).length;
    plain &&= places < 1e5 && !descriptors.out && Object.values(descriptors).every((one) => 'value' in one);
    return plain ? undefined : null;
  });
  return plain && sizeOf(arraysIn(args)) < LARGEST_CASE;
}

// scripts/test.mjs adds these up.
const tallies = {};
process.on('exit', () => {
  for (const [name, { repeated, passedOver }] of Object.entries(tallies))
    console.log(`arena: ${name} repeated ${repeated}, passed over ${passedOver}`);
});

/** The export, as a function that also runs in an arena, without and with `out`, and insists on the same outcome. */
export function twice(name) {
  const run = exported[name];
  if (!/^[a-z]/.test(name)) return run;
  return (...args) => {
    const expected = outcomeOf(() => run(...args));
    const canCopy = arePlain(args) && sizeOf(arraysIn([expected.result])) < LARGEST_CASE;
    tallies[name] ??= { repeated: 0, passedOver: 0 };
    tallies[name][canCopy ? 'repeated' : 'passedOver']++;
    if (canCopy) {
      if (!arena || arena.bytesUsed > ARENA_BYTES - 4 * LARGEST_CASE) arena = new bits.Arena(ARENA_BYTES);
      const inArena = mapArrays(args, moved);
      assert.deepEqual(comparable(outcomeOf(() => run(...inArena))), comparable(expected));
      const options = inArena[run.length - 1] ?? {};
      if (expected.result?.data && options.constructor === Object) {
        inArena[run.length - 1] = { ...options, out: sibling(expected.result.data) };
        const intoOut = outcomeOf(() => run(...inArena));
        const takesOut = !intoOut.error?.message.includes("'out'");
        if (takesOut) assert.deepEqual(comparable(intoOut), comparable(expected));
      }
    }
    if (expected.error) throw expected.error;
    return expected.result;
  };
}
