import type { Header } from '../../io/header.js';
import type { Place } from '../../io/place.js';
import { broadcastScaling } from '../../tensors/broadcast.js';
import { type Contents, denseForm, type Listing, orRefusal, undecoded } from '../../tensors/listing.js';
import { type Decompression, decompressionsOf, scaledLayers } from './compression.js';
import { arrayOf, type Bin, type Constant, constantOf, layoutsOf } from './constants.js';
import { type Layer, type Network, readNetwork } from './network.js';

/** float8e8m0 is a type for scales. Wider integers are mostly shapes and indices, unless they are made floats. */
function canHoldCodes({ type: { bits = 0, name } }: Constant, { consumers }: Layer): boolean {
  if (bits <= 8) return bits > 0 && name !== 'bool' && name !== 'float8e8m0';
  const isMadeFloat = consumers.some(({ destination = '' }) => /^b?f/.test(destination));
  return name.includes('int') && (bits === 16 || (bits === 32 && isMadeFloat));
}

/** A Const, and what the graph around it shows. */
interface Weight {
  readonly codes: Constant;
  readonly scale?: Constant | undefined;
  readonly zeroPoint?: Constant | undefined;
  /** Of a compression that is not decoded. */
  readonly sign?: string;
}

function weightsOf({ layers, metadata }: Network, dataAt: Bin['dataAt']): Weight[] {
  const bin = { dataAt, ...layoutsOf(metadata) };
  const constants = new Map<Layer, Constant>();
  const decompressions = new Map<Layer, Decompression[]>();
  for (const layer of layers) {
    if (!layer.constant) continue;
    const constant = constantOf(layer.constant, bin);
    constants.set(layer, constant);
    if (canHoldCodes(constant, layer)) decompressions.set(layer, decompressionsOf(layer));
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
  const listing = { name, shape, encoding: type.name, values, isRowMajor: !codes.isInGroups, needs, ...form };
  return sign ? undecoded(listing, sign) : listing;
}

export async function readOpenVino(header: Header, place: Place): Promise<Contents> {
  const bin = await place.namesake('.bin');
  // The layers are let go before the listings take their memory.
  const [weights, metadata] = await readNetwork(header).then(
    (network) => [weightsOf(network, (offset, size) => place.dataIn(bin, offset, size)), network.metadata] as const,
  );
  const listings: Listing[] = [];
  for (const weight of weights) listings.push(await list(weight));
  return { listings, metadata: Object.fromEntries(metadata) };
}
