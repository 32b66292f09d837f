import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import { latin1 } from '../../io/lookalikes.js';
import { subregion } from '../../io/region.js';
import { looksLikeWeight, mayHoldCodes, strayParameters } from '../../schemes/signs.js';
import { mostTensors } from '../../tensors/limits.js';
import { type Contents, type Listing, undecoded } from '../../tensors/listing.js';
import { bitsOf, bytesFor, countOf } from '../../tensors/stored-array.js';
import { findMemberBytes, readZipDirectory, type ZipMember } from '../zip/directory.js';
import { inflatedRegion } from '../zip/inflated-region.js';
import { keptIfSmall } from '../zip/member.js';
import { DEFLATED } from '../zip/records.js';
import { isColumnMajor, listArray, type NpyArray } from './arrays.js';
import { CheckedRegion } from './checked-region.js';
import { NPY_DTYPES, NPY_MARK, readNpyHeader } from './npy-header.js';
import { listSparseMatrix, SCIPY_KEYS, sparseFormatOf } from './scipy.js';

const SUFFIX = '.npy';
const MEMBERS_AT_ONCE = 64;

/** The archiver of macOS adds a file of attributes for each member. */
const isContent = ({ name }: ZipMember): boolean => !name.startsWith('__MACOSX/') && !name.endsWith('/');

/** `numpy.save` may be called again on an open file. As in NumPy, anything else that follows an array is left alone. */
export async function readNpy(header: Header): Promise<Contents> {
  const { file } = header;
  const listings: Listing[] = [];
  let at = 0;
  do {
    const rest = subregion(file, at, file.size - at, 'the array');
    const npy = await readNpyHeader(header, rest, 'the array');
    const dtype = NPY_DTYPES.get(npy.type);
    const size = dtype ? bytesFor(countOf(npy.shape), bitsOf(dtype)) : rest.size - npy.dataStart;
    const values = subregion(rest, npy.dataStart, size, 'the array');
    checkLimit(listings.push(await listArray('', { ...npy, values })), mostTensors(file.size), 'the number of arrays');
    at += npy.dataStart + size;
  } while (at + NPY_MARK.length < file.size && latin1(await header.exactly(at, NPY_MARK.length)) === NPY_MARK);
  return { listings, metadata: {} };
}

async function openMember(header: Header, member: ZipMember): Promise<NpyArray> {
  const name = `the member ${quote(member.name)}`;
  const stored = await findMemberBytes(header.file, member, header.job);
  const inflated = member.method === DEFLATED ? inflatedRegion(stored, member) : undefined;
  const npy = await readNpyHeader(header, inflated ?? stored, name).finally(() => inflated?.rest());
  if (!inflated)
    return { ...npy, values: new CheckedRegion(stored, npy.dataStart, { name: member.name, crc: member.crc }) };
  const values = subregion(inflated, npy.dataStart, inflated.size - npy.dataStart, name);
  return { ...npy, values: keptIfSmall(values, isColumnMajor(npy)) };
}

/** MLX saves quantized models as archives too. Most hold other data, so only a layer's weight is suspected. */
function refusingCodes(listings: Listing[]): Listing[] {
  const named = listings.map((listing) => ({ ...listing, type: { name: listing.encoding } }));
  const strayOf = strayParameters(named);
  return named.map((each) => {
    const sign = each.name.includes('.') && looksLikeWeight(each) && mayHoldCodes(each) && strayOf(each, false);
    return sign ? undecoded(each, sign) : each;
  });
}

export async function readNpz(header: Header): Promise<Contents> {
  const directory = await readZipDirectory(header);
  const members = directory.filter((member) => isContent(member) && member.name.endsWith(SUFFIX));
  const unlisted = directory.flatMap((member) =>
    isContent(member) && !member.name.endsWith(SUFFIX) ? member.name : [],
  );
  if (members.length === 0 && directory.length > 0)
    refuseFile('the file is a zip archive of no .npy arrays and no PyTorch checkpoint, as .keras and .task files are');

  // Of two members with one name, NumPy reads the later.
  const arrays = new Map<string, NpyArray>();
  for (let first = 0; first < members.length; first += MEMBERS_AT_ONCE) {
    const batch = members.slice(first, first + MEMBERS_AT_ONCE);
    const opened = await Promise.all(batch.map((member) => openMember(header, member)));
    for (const [i, { name }] of batch.entries()) arrays.set(name.slice(0, -SUFFIX.length), opened[i] as NpyArray);
  }

  const format = await sparseFormatOf(arrays, header.job);
  const listings = format ? [await listSparseMatrix(format, arrays, header.job)] : [];
  for (const [name, array] of arrays)
    if (!(format && SCIPY_KEYS.includes(name))) listings.push(await listArray(name, array));
  return {
    listings: refusingCodes(listings),
    metadata: { ...(format && { format }), ...(unlisted.length > 0 && { unlisted }) },
  };
}
