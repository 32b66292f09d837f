import { weightsOf } from '../models/convert/weights.js';
import type { Region } from '../models/io/region.js';
import { type Listing, needsOf } from '../models/tensors/listing.js';
import { listingOf } from '../models/tensors/model-tensor.js';
import { countOf } from '../models/tensors/stored-array.js';
import type { Model, ModelTensor } from '../models/tensors/types.js';
import { type Command, isChosen } from './command.js';
import { open } from './models.js';
import { counted, formatBytes, formatShape, formatTable } from './text.js';

const bitsPerWeight = (bytes: number, weights: number): number | null => (weights === 0 ? null : (8 * bytes) / weights);

/** Gives a count of the bytes of a tensor's scales and zero points that are not tensors of the model themselves. */
function unlistedBytes({ tensors }: Model): (tensor: ModelTensor) => number {
  const listed = new Set<Region | undefined>(tensors.map((tensor) => listingOf(tensor)?.values));
  return (tensor) =>
    [...new Set(needsOf(listingOf(tensor) as Listing))].reduce(
      (sum, part) => sum + (listed.has(part) ? 0 : part.size),
      0,
    );
}

export const list: Command = {
  operands: ['MODEL'],
  summary: "Lists a model's tensors, reading only its headers.",
  details:
    "Scales and zero points count as bytes and not as weights. Those without a row of their own are in their weight's.",
  async run({ operands: [location = ''], lists, options, match, signal }) {
    const model = await open(location, { lists, options, signal });
    const weights = new Set(weightsOf(model).map(({ tensor }) => tensor));
    const chosen = model.tensors.filter(({ name }) => isChosen(name, match));
    const scaleBytesOf = unlistedBytes(model);
    const tensors = chosen.map((tensor) => {
      const { name, shape, encoding, stored } = tensor;
      const byteLength = tensor.byteLength + scaleBytesOf(tensor);
      return { name, shape, encoding, stored, byteLength, bitsPerWeight: bitsPerWeight(byteLength, countOf(shape)) };
    });
    const byteLength = tensors.reduce((sum, tensor) => sum + tensor.byteLength, 0);
    const count = chosen.reduce((sum, tensor) => sum + (weights.has(tensor) ? countOf(tensor.shape) : 0), 0);
    const totals = {
      tensors: tensors.length,
      weights: count,
      byteLength,
      bitsPerWeight: bitsPerWeight(byteLength, count),
    };
    const rows = tensors.map((each) => [
      each.name,
      formatShape(each.shape),
      each.encoding,
      formatBytes(each.byteLength),
      each.bitsPerWeight?.toFixed(2) ?? '',
    ]);
    const rate = totals.bitsPerWeight === null ? '' : `, ${totals.bitsPerWeight.toFixed(2)} bits per weight`;
    return {
      json: { format: model.format, tensors, totals },
      lines: [
        ...(rows.length > 0 ? [...formatTable([['name', 'shape', 'encoding', 'size', 'bits'], ...rows], 3), ''] : []),
        `${model.format}: ${counted(tensors.length, 'tensor')}, ${counted(count, 'weight')}, ${formatBytes(byteLength)}${rate}`,
      ],
    };
  },
};
