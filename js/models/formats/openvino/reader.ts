import type { Header } from '../../io/header.js';
import type { Place } from '../../io/place.js';
import { type Contents, denseForm, type Listing, orRefusal, undecoded } from '../../tensors/listing.js';
import { broadcastScaling } from './broadcast.js';
import { type Decompression, decompressionsOf, scaledLayers } from './compression.js';
import { arrayOf, type Constant, constantOf, isInGroups, u2OrderOf } from './constants.js';
import { type Layer, type Network, readNetwork } from './network.js';

/** float8e8m0 is a type for scales. */
const canHoldCodes = ({ type: { bits = 0, dtype } }: Constant): boolean =>
  bits > 0 && bits <= 8 && dtype !== 'bool' && dtype !== 'float8e8m0';

/** A Const, and what the graph around it shows. */
interface Weight {
  readonly codes: Constant;
  readonly scale?: Constant | undefined;
  readonly zeroPoint?: Constant | undefined;
  /** Of a compression that is not decoded. */
  readonly sign?: string;
}

function weightsOf({ layers, metadata }: Network, place: Place): Weight[] {
  const u2Order = u2OrderOf(metadata);
  const constants = new Map<Layer, Constant>();
  const decompressions = new Map<Layer, Decompression[]>();
  for (const layer of layers) {
    if (!layer.constant) continue;
    const constant = constantOf(layer.constant, place, u2Order);
    constants.set(layer, constant);
    if (canHoldCodes(constant)) decompressions.set(layer, decompressionsOf(layer));
  }
  const scales = new Set([...decompressions.values()].flat().map(({ scale }) => scale));
  const scaled = scaledLayers(layers);

  return Array.from(constants, ([layer, codes]): Weight => {
    const [first, ...others] = decompressions.get(layer) ?? [];
    if (others.some(({ scale, zeroPoint }) => scale !== first?.scale || zeroPoint !== first.zeroPoint))
      return { codes, sign: 'it has several scales' };
    if (first)
      return { codes, scale: constants.get(first.scale), zeroPoint: first.zeroPoint && constants.get(first.zeroPoint) };
    const scaler = decompressions.has(layer) && !scales.has(layer) && scaled.get(layer);
    return scaler ? { codes, sign: `a ${scaler} layer scales it` } : { codes };
  });
}

async function list({ codes, scale, zeroPoint, sign }: Weight): Promise<Listing> {
  const { name, type, shape, values } = codes;
  const form = await orRefusal(() =>
    denseForm(arrayOf(codes), scale && broadcastScaling(shape, arrayOf(scale), zeroPoint && arrayOf(zeroPoint))),
  );
  // A parameter that is spread or regrouped is read through a region of its own.
  const needs = scale && [scale.values, (zeroPoint ?? scale).values];
  const listing = { name, shape, encoding: type.name, values, isRowMajor: !isInGroups(codes), needs, ...form };
  return sign ? undecoded(listing, sign) : listing;
}

export async function readOpenVino(header: Header, place: Place): Promise<Contents> {
  // The layers are let go before the listings take their memory.
  const [weights, metadata] = await readNetwork(header).then(
    (network) => [weightsOf(network, place), network.metadata] as const,
  );
  const listings: Listing[] = [];
  for (const weight of weights) listings.push(await list(weight));
  return { listings, metadata: Object.fromEntries(metadata) };
}
