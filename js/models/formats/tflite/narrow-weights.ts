import type { Header } from '../../io/header.js';
import { type ElementForm, elementsOf, type Listing, undecoded } from '../../tensors/listing.js';
import type { Scaling } from '../../tensors/scaling.js';
import type { Table } from './flatbuffer.js';
import { QUANTIZATION } from './schema.js';
import type { Use } from './uses.js';

/** A listed tensor whose meaning depends on the operators that take it. */
export interface NarrowWeight {
  readonly listing: Listing;
  readonly quantization: Table | undefined;
  /** The same tensor, with its bytes taken as int8. */
  asSigned(scaling: Scaling): ElementForm;
}

export function dependsOnUse(listing: Listing): boolean {
  const form = elementsOf(listing);
  if (!form) return false;
  const dtype = listing.stored?.dtype ?? '';
  return dtype === 'uint8' || (!form.scaling && /^(u?int[248]|float8.*)$/.test(dtype));
}

async function hasZeroPoint(header: Header, quantization: Table | undefined): Promise<boolean> {
  if (!quantization) return false;
  const { start, bytes } = await quantization.vector(QUANTIZATION.zeroPoint, 8, 'its zero points');
  const view = await header.view(start, bytes.size, 'its zero points');
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength).some((byte) => byte !== 0);
}

export async function interpret(
  header: Header,
  { listing, quantization, asSigned }: NarrowWeight,
  uses: ReadonlySet<Use>,
): Promise<Listing> {
  const scaling = elementsOf(listing)?.scaling;
  if (uses.has('shuffled')) return undecoded(listing, 'its FULLY_CONNECTED has shuffled weights');
  if (!scaling) {
    if (uses.has('hybrid') || uses.has('dequantize'))
      return undecoded(listing, 'its operator makes floats of it, but it has no scale');
    if (uses.has('custom') && listing.shape.length > 1)
      return undecoded(listing, 'a custom operator takes it with a scale');
    return (await hasZeroPoint(header, quantization))
      ? undecoded(listing, 'it has a zero point but no scale')
      : listing;
  }
  // Before the schema had INT8, the converter labelled symmetric int8 weights UINT8.
  if (!uses.has('hybrid') || (await hasZeroPoint(header, quantization))) return listing;
  if (uses.has('dequantize')) return undecoded(listing, 'one operator takes it as signed and another as unsigned');
  return {
    ...listing,
    encoding: listing.encoding.replace('uint8', 'int8 labelled uint8'),
    ...asSigned(scaling),
  };
}
