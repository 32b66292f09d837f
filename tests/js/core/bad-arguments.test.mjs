import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { cast, pack, TensorError, unpack } from 'tensorbits';
import { arraysIn, CALLS, comparable, mapArrays, placesIn } from '../support/calls.mjs';
import { forAll, refuses } from '../support/checks.mjs';
import { bytesOf } from '../support/tensors.mjs';

const detach = (array) => structuredClone(array.buffer, { transfer: [array.buffer] });
const fail = () => {
  throw new Error('from the caller');
};

function awkwardValues() {
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  const loop = [];
  loop.push(loop);
  const numbers = [NaN, Infinity, -Infinity, -1, -0, 0.5, 2 ** 41, -(2 ** 53), 1e300, 2n ** 64n, -(2n ** 200n)];
  return [
    ...numbers,
    ...numbers.map((number) => [number, number]),
    ...[undefined, null, true, '', 'int4', '__proto__', Symbol('junk'), fail, new Date(0), new Map(), /x/],
    ...[[], [[]], Array(3), Array(100).fill(1), loop, revoked.proxy, new Proxy({}, { get: fail, has: fail })],
    ...[{}, Object.create(null), { length: 2 ** 32 }, { data: null }, { data: {} }, { valueOf: fail, toString: fail }],
    ...[Object.create(Float32Array.prototype), { [Symbol.toStringTag]: 'ArrayBuffer' }, new ArrayBuffer(3)],
    ...[new DataView(new ArrayBuffer(0)), new BigUint64Array(2).fill(2n ** 63n), Float64Array.of(NaN, 1)],
  ];
}

/** The call's result, or undefined if it was properly refused. */
function resultOrRefusal(name, call) {
  try {
    return call();
  } catch (error) {
    assert.ok(error instanceof TensorError, error?.stack);
    assert.match(error.message, new RegExp(`^${name}: `));
    assert.doesNotMatch(error.message, /module stopped/);
    // The net for the caller's own exceptions must not be hiding ours.
    if (error.message.includes('could not be read')) assert.match(error.message, /from the caller|revoked/);
    return undefined;
  }
}

for (const { name, args, run } of CALLS) {
  const expected = comparable(run(...args()));
  const placeCount = placesIn(args()).length;
  const stillWorks = () => assert.deepEqual(comparable(run(...args())), expected);

  const runWith = (place, junk) => {
    const given = args();
    const [owner, key] = placesIn(given)[place];
    owner[key] = junk;
    resultOrRefusal(name, () => run(...given));
  };

  /** Runs with a getter in one place, which does something to the arguments before it answers. */
  const runWithGetter = (place, given, interfere) => {
    const [owner, key] = placesIn(given)[place];
    const value = owner[key];
    const arrays = arraysIn(given);
    const get = () => {
      interfere(arrays);
      return value;
    };
    Object.defineProperty(owner, key, { get, enumerable: true });
    return resultOrRefusal(name, () => run(...given));
  };

  test(`${name} answers junk in any place with a TensorError or a result`, () => {
    for (let place = 0; place < placeCount; place++) for (const junk of awkwardValues()) runWith(place, junk);
    // Sizes between these and the limits would be honoured, with gigabytes of memory.
    const values = [fc.integer({ min: -9, max: 70 }), fc.float({ min: -9, max: 9 }), fc.string(), fc.boolean()];
    forAll([fc.nat(placeCount - 1), fc.anything({ values, withMap: true, withNullPrototype: true })], runWith, 150);
    refuses('ARGUMENT', () => run(...args().with(0, undefined)));
    stillWorks();
  });

  test(`${name} leaves its inputs intact`, () => {
    const given = args();
    run(...given);
    assert.deepEqual(given, args());
  });

  test(`${name} refuses a detached buffer`, () => {
    for (let i = 0; i < arraysIn(args()).length; i++) {
      const given = args();
      detach(arraysIn(given)[i]);
      refuses('ARGUMENT', () => run(...given), /detached/);
    }
  });

  test(`${name} is not disturbed by a getter that calls the library`, () => {
    const reenter = () => {
      cast(new Float32Array(99), 'int4');
      assert.throws(() => pack([99], 'uint1'), /^TensorError: pack: /);
    };
    for (let place = 0; place < placeCount; place++)
      assert.deepEqual(comparable(runWithGetter(place, args(), reenter)), expected);
  });

  test(`${name} gives no wrong answer when a getter detaches or shrinks a buffer`, () => {
    const resizable = (array) => {
      const buffer = new ArrayBuffer(array.byteLength, { maxByteLength: array.byteLength });
      new Uint8Array(buffer).set(bytesOf(array));
      return new array.constructor(buffer, 0, array.length);
    };
    const harms = [(array) => array.length && detach(array), (array) => array.length && array.buffer.resize(1)];
    for (let place = 0; place < placeCount; place++) {
      for (const harm of harms) {
        const result = runWithGetter(place, mapArrays(args(), resizable), (arrays) => arrays.forEach(harm));
        if (result) assert.deepEqual(comparable(result), expected);
      }
    }
    stillWorks();
  });

  if (['assign', 'toArray'].includes(name)) continue;

  test(`${name} names a misspelt option, and takes no other kind of object for its options`, () => {
    const given = args();
    refuses('ARGUMENT', () => run(...given.with(-1, { ...given.at(-1), bitOder: 'msb' })), /'bitOder'/);
    // These have no options, so the last argument is the tensor.
    const isTensorLast = ['toCsr', 'toCsc', 'toCoo'].includes(name);
    const message = isTensorLast ? /expected (an object|a sparse tensor)/ : /expected an object/;
    for (const options of [new Map([['axis', 1]]), new ArrayBuffer(4), Promise.resolve({}), new Uint8Array(4), null, 1])
      refuses('ARGUMENT', () => run(...given.with(-1, options)), message);
  });
}

test('an option that is undefined is left out', () => {
  const options = { bitOrder: undefined, overflow: undefined, rowAlignment: undefined, out: undefined };
  assert.deepEqual(pack([7, 8], 'uint4', options).data, Uint8Array.of(0x87));
});

test('a subclass cannot lie about its memory', () => {
  const data = Uint8Array.of(0x21, 0x43).subarray(1);
  Object.defineProperties(data, {
    length: { value: 9 },
    byteLength: { value: 9 },
    byteOffset: { value: 0 },
    subarray: { value: fail },
  });
  assert.deepEqual(unpack({ data, dtype: 'uint4' }).data, Uint8Array.of(3, 4));
});

test("a TensorError is an Error with a name and a code, and keeps the caller's exception as its cause", () => {
  assert.throws(
    () => unpack(Object.defineProperty({}, 'data', { get: fail })),
    (error) => {
      assert.ok(error instanceof Error);
      assert.deepEqual([error.name, error.code, error.cause.message], ['TensorError', 'ARGUMENT', 'from the caller']);
      return true;
    },
  );
});
