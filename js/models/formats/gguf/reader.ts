import { refuse } from '../../../core/refuse.js';
import { quote, refuseFile } from '../../io/errors.js';
import type { Header } from '../../io/header.js';
import { checkLimit } from '../../io/limits.js';
import type { Place } from '../../io/place.js';
import { MAX_TENSORS } from '../../tensors/limits.js';
import { type Contents, type Listing, undecoded } from '../../tensors/listing.js';
import { storedTypesOf } from '../../tensors/metadata-types.js';
import { allPartNames, readPartName, readParts } from '../parts.js';
import { readGgufFile } from './file.js';

/** Types whose converters leave a scale in a tensor of its own. Beside the others, such a tensor is part of the network. */
const SCALED_APART = /^(int8|NVFP4|TQ\d_0|Q[12]_0)$/;
const PARAMETER_ENDINGS = ['.scale', '.scales', '.weight_scale', '.weight_scale_2', '.zeros', '.weight_zero_point'];

function mayLackScale({ name, encoding }: Listing, metadata: Contents['metadata']): boolean {
  const isTernary = metadata['general.architecture'] === 'bitnet' && /^(I?Q|MX)/.test(encoding);
  return (isTernary || SCALED_APART.test(encoding)) && !PARAMETER_ENDINGS.some((ending) => name.endsWith(ending));
}

/** `parts` are the files of the model that could be read, and `missing` says which could not. */
function refuseUnscaled({ listings, metadata }: Contents, parts: readonly Contents[], missing?: string): Contents {
  const byName = new Map(parts.flatMap((part) => part.listings.map((listing) => [listing.name, listing])));
  const checked = listings.map((listing) => {
    if (!mayLackScale(listing, parts[0]?.metadata ?? metadata)) return listing;
    const layer = listing.name.replace(/\.weight$/, '');
    const candidates = [...PARAMETER_ENDINGS.map((ending) => layer + ending), `${listing.name}_scale`];
    const found = candidates.flatMap((name) => byName.get(name) ?? []);
    if (!found[0]) return missing ? undecoded(listing, `its scale may be in ${missing}`) : listing;
    return undecoded({ ...listing, needs: found.map(({ values }) => values) }, `${quote(found[0].name)} is beside it`);
  });
  return { listings: checked, metadata };
}

function joinParts(parts: readonly Contents[], files: readonly string[]): Contents {
  const found = new Map<string, number>();
  parts.forEach(({ metadata, listings }, i) => {
    const file = quote(files[i] as string);
    if (metadata['split.no'] !== i || metadata['split.count'] !== parts.length)
      refuseFile(`${file} is not part ${i + 1} of ${parts.length}, by its split.no and split.count`);
    for (const { name } of listings) {
      if ((found.get(name) ?? i) !== i)
        refuseFile(`${quote(name)} is in both ${quote(files[found.get(name) as number] as string)} and ${file}`);
      found.set(name, i);
    }
  });
  const { metadata } = parts[0] as Contents;
  const metadataTypes = storedTypesOf(metadata);
  const listings = parts.flatMap((part) => part.listings.map((listing) => ({ ...listing, metadataTypes })));
  const stated = metadata['split.tensors.count'] ?? listings.length;
  if (stated !== listings.length)
    refuseFile(`the parts hold ${listings.length} tensors, but split.tensors.count differs; they are not of one model`);
  return { listings, metadata };
}

export async function readGguf(header: Header, place: Place): Promise<Contents> {
  const own = await readGgufFile(header);
  const count = own.metadata['split.count'];
  const isSplit = typeof count === 'number' && count > 1;
  const needsOthers = place.allParts || own.listings.some((listing) => mayLackScale(listing, own.metadata));
  const name = readPartName(place.name);
  if (isSplit && place.allParts && name?.count !== count)
    refuse(
      place.name ? 'FORMAT' : 'ARGUMENT',
      `the file is one of ${count} parts, and the others are missing; expected them beside it, with names such as model-00001-of-${`${count}`.padStart(5, '0')}.gguf`,
    );
  if (!isSplit || !needsOthers) return refuseUnscaled(own, [own]);
  if (name?.count !== count)
    return refuseUnscaled(own, [own], `another of the model's ${count} parts; open them together`);

  const files = allPartNames(name);
  let tensors = 0;
  const read = await readParts(files, place, header.job, async (other) => {
    const part = other.file === header.file ? own : await readGgufFile(other);
    tensors += part.listings.length;
    checkLimit(tensors, MAX_TENSORS, 'the number of tensors');
    return part;
  });
  const parts = read.filter((part) => part !== undefined);
  const unread = files.find((_, i) => !read[i]);
  const missing = unread && `${quote(unread)}, which is missing or damaged`;
  return refuseUnscaled(place.allParts ? joinParts(parts, files) : own, parts, missing);
}
