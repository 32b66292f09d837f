// Every opset can restore a weight by a Cast of its codes and a Mul by its scales.
import { broadcastScaling } from '../../tensors/broadcast.js';
import { denseForm } from '../../tensors/listing.js';
import type { Reading } from './agreement.js';
import type { Constant } from './constants.js';
import type { Flow, Use } from './flow.js';
import { asConstant, sourceOf, type Value } from './graph.js';
import { arrayOf } from './storage.js';
import { channelsOf } from './weights.js';

/** It is undefined unless the product is used as a weight and nothing else is done to the codes. */
export function readCastAndScaled(codes: Constant, flow: Flow): Reading | undefined {
  function onlyUse(value: Value | undefined, opType: string): Use | undefined {
    const [use, another] = value ? flow.usesOf(value) : [];
    return use?.node.opType === opType && !another ? use : undefined;
  }
  const { shape, type } = codes;
  const product = onlyUse(onlyUse(codes, 'Cast')?.node, 'Mul');
  const scale = product && asConstant(sourceOf(product.node, 1 - product.input));
  // At a lower rank, the opset would decide along which axis the scales lie.
  if (!scale?.type.name.includes('float') || scale.shape.length !== shape.length || scale.indices || codes.indices)
    return undefined;
  if (!product || !channelsOf(product.node, shape.length, flow)) return undefined;
  return {
    shape,
    encoding: type.name,
    form: denseForm(arrayOf(codes), broadcastScaling(shape, arrayOf(scale), undefined)),
  };
}
