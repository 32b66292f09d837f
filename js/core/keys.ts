// A tensor may carry keys of its owner's, except those that would be ignored to a wrong result.

import { isList, readIntegers } from './options.js';
import { refuse } from './refuse.js';

export const DESCRIPTION_KEYS = ['dtype', 'shape', 'bitOrder', 'rowBytes', 'bitOffset', 'byteOrder'] as const;
export const PARAMETER_KEYS = ['scale', 'zeroPoint', 'offset', 'codebook', 'axis', 'blockSize', 'groupIndex'] as const;

const OWN_KEYS = ['data', 'ggmlType', ...DESCRIPTION_KEYS, ...PARAMETER_KEYS];
const ONNX_RUNTIME_KEYS = ['type', 'dims', 'size', 'cpuData', 'dataLocation'];
const HARMLESS_KEYS = new Set([...OWN_KEYS, ...ONNX_RUNTIME_KEYS]);
const SPELLINGS = new Map(OWN_KEYS.map((key) => [key.toLowerCase(), key]));

/** What other libraries call a parameter, without case or separators, and what it is called here. */
const FOREIGN_PARAMETERS: readonly (readonly [RegExp, string])[] = [
  [/^(scales|(weight)?scale(inv|factors?)|weightscales?|absmax)$/, 'scale'],
  [/^(zeropoints|weightzeropoints?|qzeros|zp)$/, 'zeroPoint'],
  [/^offsets$/, 'offset'],
  [/^(codebooks|quantmap)$/, 'codebook'],
  [/^((weight)?gidx|groupind(ice|exe)s|groupidx)$/, 'groupIndex'],
];

type Keyed = Record<string, unknown>;

export function refuseMisleadingKeys(tensor: Keyed, name: string): void {
  for (const key in tensor) {
    // The commonest keys cost a comparison each, where the set costs a call.
    if (key === 'data' || key === 'dtype' || key === 'shape' || key === 'bitOrder') continue;
    if (HARMLESS_KEYS.has(key) || key.startsWith('_')) continue;
    const bare = key.replace(/[_-]/g, '').toLowerCase();
    const meant = SPELLINGS.get(bare);
    if (meant) refuse('ARGUMENT', `${name} has the key '${key}'; expected it spelt '${meant}'`);
    if (bare.includes('endian')) refuseBigEndian(bare, tensor[key], name, key);
    const parameter = FOREIGN_PARAMETERS.find(([names]) => names.test(bare));
    if (parameter && tensor[key] !== undefined)
      refuse('ARGUMENT', `${name} has the key '${key}', which would be ignored; expected '${parameter[1]}'`);
  }
  // A class's getters are not among the keys above.
  refuseBigEndian('littleendian', tensor.littleEndian, name, 'littleEndian');
  refuseBigEndian('bigendian', tensor.bigEndian, name, 'bigEndian');
}

function refuseBigEndian(bareKey: string, value: unknown, name: string, key: string): void {
  if (value === undefined) return;
  const saysBig =
    typeof value === 'string' ? /^(big|be$|>)/i.test(value) : bareKey.includes(value ? 'bigendian' : 'littleendian');
  if (saysBig) refuse('ARGUMENT', `${name} says by '${key}' that it is big-endian; expected byteOrder: 'big'`);
}

/**
 * Whether this is another library's strided view, whose `offset` is a place in its data and no quantization parameter.
 * A view that is not simply all of its data, in order, is refused.
 */
export function checkView(tensor: Keyed, shape: unknown, name: string): boolean {
  const { stride, strides = stride } = tensor;
  if (!isList(strides) || !isList(shape) || strides.length !== shape.length) return false;
  const steps = readIntegers(strides, 'strides');
  const sizes = readIntegers(shape, 'shape');
  // Strides count elements in some libraries and bytes in others. Gaps show in the length, so they are not looked for.
  let least = 1;
  for (let axis = sizes.length - 1; axis >= 0 && !sizes.includes(0); axis--) {
    const [step = 0, size = 0] = [steps[axis], sizes[axis]];
    if (size <= 1) continue;
    if (step < least)
      refuse('SHAPE', `${name} has the strides [${steps.join(', ')}]; expected contiguous, row-major data`);
    least = step * (size - 1) + least;
  }
  const { offset } = tensor;
  if (typeof offset !== 'number' && typeof offset !== 'bigint') return false;
  if (Number(offset) !== 0)
    refuse('SHAPE', `${name} is a strided view at offset ${offset}; expected a contiguous copy of it`);
  return true;
}
