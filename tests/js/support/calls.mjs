// A sound call of every public function, for the rules that hold for all of them. Each area's calls.mjs has ARGUMENTS
// by name; FUNCTIONS, for names that are not exports; and CLASSES, the exported classes which those stand for.
import * as bits from 'tensorbits';

const exported = { ...bits };
const AREAS = ['core', 'packing', 'convert', 'quantize', 'ggml', 'sparse', 'shape', 'operators', 'compute'];
const areas = await Promise.all(AREAS.map((area) => import(`../${area}/calls.mjs`)));

/** `args()` makes fresh arguments. The options, or the one description, come last. */
export const CALLS = areas.flatMap(({ ARGUMENTS, FUNCTIONS }) =>
  Object.entries(ARGUMENTS).map(([name, args]) => ({ name, args, run: FUNCTIONS?.[name] ?? exported[name] })),
);

export const CALLED_CLASSES = areas.flatMap(({ CLASSES }) => CLASSES ?? []);

export * from './arguments.mjs';
