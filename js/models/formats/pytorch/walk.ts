// Finds the tensors in whatever was pickled, and names them by their paths.
import { quote, refuseFile } from '../../io/errors.js';
import { checkLimit, MAX_NESTING } from '../../io/limits.js';
import { Global, Instance } from './pickle.js';

/** A module lies three objects deep in the one around it. */
const MAX_DEPTH = 4 * MAX_NESTING;
const MAX_STEPS = 2 ** 22;
const MAX_NAME_BYTES = 2 ** 25;
/** A module's `state_dict()` leaves these out of its names. */
const MODULE_TABLES: readonly unknown[] = ['_parameters', '_buffers', '_modules'];
/** A recurrent module's second list of its parameters. */
const ALIASES = '_flat_weights';
/** Their first argument stands for them. */
const WRAPPER =
  /^torch\.(_utils\._rebuild_parameter|nn\.parameter\.Parameter$|jit\._pickle\.)|^(builtins|__builtin__)\.(frozen)?set$/;

const NUMPY_ARRAY = /^numpy\._?core\.\w+\.(_reconstruct|_frombuffer)$/;

/** A key, or undefined for what has the name of its parent. */
type Child = readonly [key: unknown, value: unknown];

/** Whether it is the call that makes a tensor. */
export const isTensor = (value: unknown): boolean =>
  value instanceof Instance && value.maker.startsWith('torch._utils._rebuild_') && !WRAPPER.test(value.maker);

function* attributesOf(state: unknown): Generator<Child> {
  // An object with slots has a pair of dictionaries.
  const isPair = Array.isArray(state) && state.length === 2 && state[1] instanceof Map;
  for (const table of isPair ? state : [state]) {
    if (!(table instanceof Map)) yield [undefined, table];
    else
      for (const [key, value] of table)
        if (key !== ALIASES) yield [MODULE_TABLES.includes(key) ? undefined : key, value];
  }
}

function* childrenOf({ maker, args, elements = [], items = new Map(), state }: Instance): Generator<Child> {
  const [first, , third, fourth] = args;
  if (WRAPPER.test(maker)) {
    yield [undefined, first];
    yield* attributesOf(fourth);
  } else if (maker.startsWith('torch._tensor._rebuild_from_type')) {
    if (first instanceof Global && Array.isArray(third)) yield [undefined, new Instance(first.path, third)];
    yield* attributesOf(fourth);
  } else if (maker === 'collections.OrderedDict' && Array.isArray(first)) {
    // Python 2 passes the items as pairs.
    for (const pair of first) yield Array.isArray(pair) ? [pair[0], pair[1]] : [undefined, undefined];
  } else yield* args.entries();
  yield* elements.entries();
  yield* items;
  yield* attributesOf(state);
}

/** As Python prints it, apart from the quotes of strings. */
function nameOf(key: unknown, isNested = false): string {
  if (typeof key === 'boolean') return key ? 'True' : 'False';
  if (typeof key === 'string' || typeof key === 'number') return `${key}`;
  if (Array.isArray(key) && !isNested && key.length <= 8)
    return `(${key.map((each) => nameOf(each, true)).join(', ')})`;
  return key === null ? 'None' : '?';
}

/**
 * Calls `found` for each path to a tensor, so tied weights are found under each of their names.
 * Gives the names of the NumPy arrays that it passed.
 */
export function walk(root: unknown, prefix: string[], found: (name: string, rebuilding: Instance) => void): string[] {
  const keys: unknown[] = [...prefix];
  const path: unknown[] = [];
  const barren = new Set<Instance>();
  const arrays: string[] = [];
  let [steps, nameBytes, count] = [0, 0, 0];

  function currentName(): string {
    const names = keys.filter((key) => key !== undefined).map((key) => nameOf(key));
    nameBytes += names.reduce((sum, name) => sum + name.length + 1, 0);
    checkLimit(nameBytes, MAX_NAME_BYTES, "the length of the tensors' names");
    return names.join('.');
  }

  function visit(value: unknown, depthOfOwner: number): void {
    checkLimit(++steps, MAX_STEPS, 'the number of values that the pickle unfolds to');
    if (isTensor(value)) {
      count++;
      found(currentName(), value as Instance);
      return;
    }
    const isInstance = value instanceof Instance;
    if (isInstance ? barren.has(value) : !(value instanceof Map || Array.isArray(value))) return;
    const earlier = path.indexOf(value);
    // Objects often point back to their owners, as the configurations in checkpoints do.
    if (earlier >= 0 && earlier <= depthOfOwner) return;
    if (earlier >= 0) refuseFile(`the pickle is cyclic: ${quote(currentName())} holds itself`);
    if (isInstance && NUMPY_ARRAY.test(value.maker)) arrays.push(currentName());
    const depth = path.length;
    checkLimit(path.push(value), MAX_DEPTH, 'the nesting of the pickle');
    const before = count;
    for (const [key, child] of isInstance ? childrenOf(value) : (value as unknown[]).entries()) {
      keys.push(key);
      visit(child, isInstance && value.state ? depth : depthOfOwner);
      keys.pop();
    }
    path.pop();
    if (isInstance && count === before) barren.add(value);
  }
  visit(root, -1);
  return arrays;
}
