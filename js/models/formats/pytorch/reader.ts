import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { latin1 } from '../../io/lookalikes.js';
import { memoryRegion } from '../../io/region.js';
import { listAsStored } from '../../schemes/as-stored.js';
import type { Entry } from '../../schemes/entries.js';
import { mostTensors } from '../../tensors/limits.js';
import { denseForm, type Listing, orRefusal, refusal, sparseForm } from '../../tensors/listing.js';
import { type StoredArray, storedArray, unsupported } from '../../tensors/stored-array.js';
import { detectFormat } from '../detect.js';
import type { Shard } from '../safetensors/header.js';
import { Global, Instance } from './pickle.js';
import { scalingOf } from './quantized.js';
import { sparseStorageOf } from './sparse.js';
import { readArchive, readLegacy } from './storages.js';
import { typeOfDtype } from './types.js';
import { isView, readShape, readView, type View } from './views.js';
import { walk } from './walk.js';

/** Tied weights and strides of 0 make more bytes than the file has, which is believed in proportion. */
const FREE_BYTES = 2 ** 26;
const MAX_EXPANSION = 2 ** 10;

type ReadView = (rebuilding: unknown) => View;

const arrayOf = ({ values, type, shape }: View): StoredArray => storedArray(values, type, shape);

async function listQuantized(name: string, rebuilding: Instance, view: ReadView): Promise<Listing> {
  const codes = view(rebuilding);
  const { type, shape, values } = codes;
  const scaling = () => scalingOf(shape, rebuilding.args[4], (parameter) => arrayOf(view(parameter)));
  return { name, shape, values, encoding: type.name, ...(await orRefusal(() => denseForm(arrayOf(codes), scaling()))) };
}

async function listSparse(name: string, { args: [kind, parts] }: Instance, view: ReadView): Promise<Listing> {
  const path = kind instanceof Instance ? kind.args[0] : undefined;
  const layout = typeof path === 'string' ? /^torch\.sparse_(coo|[bc]s[rc])$/.exec(path)?.[1] : undefined;
  if (!layout || !Array.isArray(parts)) return refuseFile(`${quote(name)} has a sparse layout that is not known`);
  const count = layout === 'coo' ? 1 : 2;
  const [data, shape] = [view(parts[count]), readShape(name, parts[count + 1], true)];
  const indices = parts.slice(0, count).map(view);
  return {
    name,
    shape,
    encoding: `${data.type.name}, sparse ${layout}`,
    stored: { dtype: data.type.name, shape: data.shape },
    values: data.values,
    indexBytes: indices.reduce((sum, { values }) => sum + values.size, 0),
    ...(await orRefusal(() => sparseForm(sparseStorageOf(layout, shape, arrayOf(data), indices.map(arrayOf))))),
  };
}

/** Such as a tensor on the meta device, which has no data, or a subclass that keeps its own in attributes. */
function listOther(name: string, { maker, args }: Instance): Listing {
  const at = maker.endsWith('wrapper_subclass') ? 1 : 0;
  const [dtype, size] = args.slice(at);
  const isDescribed = dtype instanceof Global && Array.isArray(size instanceof Instance ? size.args[0] : size);
  return {
    name,
    shape: isDescribed ? readShape(name, size) : [],
    encoding: isDescribed ? typeOfDtype(dtype.path).name : 'unknown',
    values: memoryRegion(new Uint8Array(0)),
    isRowMajor: false,
    ...refusal(`it is made by ${quote(maker)}, which gives it no elements that can be read here`),
  };
}

/** Plain tensors are left for the quantization schemes to look at, as those of safetensors are. */
async function entryOf(name: string, rebuilding: Instance, view: ReadView): Promise<Entry> {
  const isQuantized = rebuilding.maker.endsWith('qtensor');
  if (isView(rebuilding) && !isQuantized) return { name, start: 0, ...view(rebuilding) };
  const list = isQuantized ? listQuantized : rebuilding.maker.endsWith('sparse_tensor') ? listSparse : listOther;
  const described = await list(name, rebuilding, view);
  const { encoding, shape, values } = described;
  return { name, start: 0, type: unsupported(encoding), shape: [...shape], values, described };
}

export async function readPyTorchShard(header: Header): Promise<Shard> {
  const { size } = header.file;
  if ((await detectFormat(header)) !== 'pytorch') refuseFile('the file is not a PyTorch checkpoint');
  const isArchive = latin1(await header.exactly(0, 2)) === 'PK';
  const { roots, isBigEndian } = await (isArchive ? readArchive(header) : readLegacy(header));
  const found: [name: string, rebuilding: Instance][] = [];
  const unlisted = roots.flatMap(([prefix, root]) =>
    walk(root, prefix, (...tensor) => checkLimit(found.push(tensor), mostTensors(size), 'the number of tensors')),
  );

  let claimed = 0;
  const entries: Entry[] = [];
  const names = new Set<string>();
  for (const [name, rebuilding] of found) {
    const entry = await entryOf(name, rebuilding, (each) => {
      const view = readView(name, each, isBigEndian);
      claimed += view.values.size;
      checkLimit(claimed, FREE_BYTES + MAX_EXPANSION * size, `the number of bytes in the tensors up to ${quote(name)}`);
      return view;
    });
    // Schemes go by name, so they see only the first of each.
    const described = entry.described ?? (names.has(name) ? await listAsStored(entry, new Map()) : undefined);
    names.add(name);
    entries.push({ ...entry, described });
  }
  return { entries, metadata: unlisted.length > 0 ? { unlisted } : {} };
}
