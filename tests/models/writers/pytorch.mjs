// Pickles by the opcodes of pickletools, and checkpoints as torch/serialization.py lays them out.
import { bytesOf, concat, uint32, uint64 } from './bytes.mjs';
import { writeZip } from './numpy.mjs';

/** Opcodes that go into a pickle as they are. */
export const raw = (latin1) => ({ opcodes: Buffer.from(latin1, 'latin1') });
export const global = (path) => raw(`c${path.replace(/\.(?=\w+$)/, '\n')}\n`);
export const tuple = (...values) => ({ steps: [raw('('), ...values, raw('t')] });
export const call = (path, ...args) => ({ steps: [global(path), tuple(...args), raw('R')] });
export const dict = (entries) => ({ steps: [raw('}('), ...Object.entries(entries).flat(), raw('u')] });
export const object = (path, state) => ({ steps: [global(path), raw(')\x81'), state, raw('b')] });
export const steps = (...all) => ({ steps: all });

function encode(value) {
  if (value === null) return bytesOf('N');
  if (typeof value === 'boolean') return bytesOf([value ? 0x88 : 0x89]);
  if (typeof value === 'string') return concat(['X', uint32(bytesOf(value).length), value]);
  if (value === (value | 0)) return concat(['J', Int32Array.of(value)]);
  if (Number.isInteger(value)) return concat([[0x8a, 8], BigInt64Array.of(BigInt(value))]);
  if (typeof value === 'number') return concat(['G', bytesOf(Float64Array.of(value)).reverse()]);
  if (Array.isArray(value)) return concat(['](', ...value.map(encode), 'e']);
  return value.opcodes ?? concat(value.steps.map(encode));
}

export const pickle = (value) => concat([[0x80, 2], encode(value), '.']);

const STORAGE_TYPES = {
  Float32Array: 'Float',
  Float64Array: 'Double',
  Int8Array: 'Char',
  Uint8Array: 'Byte',
  Int16Array: 'Short',
  Int32Array: 'Int',
  BigInt64Array: 'Long',
};

const rowMajor = (shape) => shape.map((_, axis) => shape.slice(axis + 1).reduce((count, size) => count * size, 1));

/** Collects the storages of one file. */
export class Checkpoint {
  storages = [];

  /** The arguments that every dense tensor starts with. The same `data` is the same storage. */
  view(data, shape = [data.length], { strides = rowMajor(shape), offset = 0, type } = {}) {
    if (!this.storages.includes(data)) this.storages.push(data);
    const kind = global(`torch.${type ?? STORAGE_TYPES[data.constructor.name]}Storage`);
    const id = tuple('storage', kind, `${this.storages.indexOf(data)}`, 'cuda:0', data.length);
    return [steps(id, raw('Q')), offset, tuple(...shape), tuple(...strides)];
  }

  tensor(...view) {
    return call('torch._utils._rebuild_tensor_v2', ...this.view(...view), false, call('collections.OrderedDict'));
  }

  quantized(view, scheme, ...parameters) {
    const quantizer = tuple(global(`torch.${scheme}`), ...parameters);
    return call('torch._utils._rebuild_qtensor', ...this.view(...view), quantizer, false, dict({}));
  }

  /** `arrays` are the indices and then the values, each as `[numbers, shape?]`. */
  sparse(layout, shape, ...arrays) {
    const tensors = arrays.map(([numbers, sizes], i) =>
      this.tensor(i < arrays.length - 1 ? BigInt64Array.from(numbers, BigInt) : Float32Array.from(numbers), sizes),
    );
    const kind = call('torch.serialization._get_layout', `torch.sparse_${layout}`);
    return call('torch._utils._rebuild_sparse_tensor', kind, tuple(...tensors, call('torch.Size', tuple(...shape))));
  }

  members(value) {
    const storages = this.storages.map((data, key) => ({ name: `m/data/${key}`, bytes: bytesOf(data) }));
    return [{ name: 'm/data.pkl', bytes: pickle(value) }, ...storages];
  }

  zip(value, { deflate, byteOrder = 'little', ...options } = {}) {
    const members = [...this.members(value), { name: 'm/byteorder', bytes: bytesOf(byteOrder) }];
    return writeZip(
      members.map((member) => ({ ...member, deflate })),
      options,
    );
  }

  legacy(value) {
    const magic = raw('\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19');
    const keys = [...this.storages.keys()].reverse();
    const pickles = [magic, 1001, dict({ little_endian: true }), value, keys.map(String)].map(pickle);
    return concat([...pickles, ...keys.flatMap((key) => [uint64(this.storages[key].length), this.storages[key]])]);
  }
}

/** `make` is given a Checkpoint, and returns what is saved. */
export function writePyTorch(make, { legacy, ...options } = {}) {
  const checkpoint = new Checkpoint();
  const value = make(checkpoint);
  return legacy ? checkpoint.legacy(value) : checkpoint.zip(value, options);
}
