// Plans a conversion. Apart from ONNX, the formats hold tensors and no graph.
import { refuse } from '../../core/refuse.js';
import { splitGguf } from '../formats/gguf/split.js';
import { describeItem, type Item } from '../formats/item.js';
import { mapArrays } from '../tensors/structure.js';
import type { Model } from '../tensors/types.js';
import { type Choice, chooser } from './choice.js';
import type { Conversion, ConversionRequest, TensorAccount } from './conversion.js';
import { Copier } from './copier.js';
import { Encoder } from './encoder.js';
import { encodeHere, Reach } from './encoding.js';
import { obstaclesIn } from './llama-rules.js';
import { carriedMetadata, withFileType } from './metadata.js';
import { exactDTypeOf, numbersOf } from './numbers.js';
import { planOnnx } from './onnx/plan.js';
import { insistOnMatch, type ModelWeight, matching, weightsOf, withinArchive } from './weights.js';
import { WRITERS, type WritableFormat } from './write.js';

/** A file's header states each type before any number is seen, so finding a misfit takes a pass of its own. */
async function unlessMisfit(
  choice: Choice,
  { listing }: ModelWeight,
  signal: AbortSignal | undefined,
): Promise<Choice> {
  if (!choice.encoding || choice.encoding.type === exactDTypeOf(listing)) return choice;
  const reach = new Reach();
  for await (const numbers of numbersOf(listing, signal)) reach.add(numbers);
  const reason = reach.misfitIn(choice.encoding);
  return reason ? { reason } : choice;
}

function accountOf(
  { name, tensor }: ModelWeight,
  item: Item,
  to: string,
  isChanged: boolean,
  reason?: string,
): TensorAccount {
  let byteLength = 0;
  mapArrays(item, (array) => (byteLength += array.byteLength));
  const { name: source, shape, encoding: from } = tensor;
  return { name, source, shape, from, to, ...(reason && { reason }), isChanged, byteLength };
}

function filesOf(
  items: readonly Item[],
  metadata: Record<string, unknown>,
  format: WritableFormat,
  { fileName = '', splitSize, signal }: ConversionRequest,
): Pick<Conversion, 'files' | 'notes'> {
  if (splitSize === undefined) {
    const names = items.map(({ name }) => name);
    return {
      files: [{ name: fileName, chunks: WRITERS[format].prepare(names, metadata, undefined)(items, signal) }],
      notes: [],
    };
  }
  const parts = splitGguf(fileName, items, metadata, splitSize);
  const uncut = parts
    .filter(({ byteLength }) => byteLength > splitSize)
    .map(({ items }) => items[0]?.name ?? 'the metadata');
  return {
    files: parts.map(({ name, items, write }) => ({ name, chunks: write(items, signal) })),
    notes:
      uncut.length > 0 ? [`Alone in a part that is over the size, as they cannot be cut: ${uncut.join(', ')}`] : [],
  };
}

export async function planConversion(model: Model, request: ConversionRequest): Promise<Conversion> {
  const { format, target, keep, match = [], isHasty, encodeAll = encodeHere, advise, signal } = request;
  if (format === 'onnx') return planOnnx(model, request);
  const all = weightsOf(model);
  const chosen = insistOnMatch(matching(all, match), match);
  const weights = format === 'npz' ? withinArchive(chosen) : chosen;
  if (format === 'npy' && weights.length !== 1)
    refuse('ARGUMENT', `an .npy holds one tensor, not ${weights.length}; write an .npz, or choose one`);
  const { metadata, lost } = carriedMetadata(model, format);
  const choose = target ? chooser(target, format, keep, all, metadata) : (): Choice => ({});
  const copier = new Copier(format, WRITERS[format], weights, weights.length === 1, advise);
  const encoder = new Encoder(encodeAll);

  const items: Item[] = [];
  const tensors: TensorAccount[] = [];
  let hasTarget = false;
  for (const weight of weights) {
    signal?.throwIfAborted();
    const { encoding, reason } = isHasty ? choose(weight) : await unlessMisfit(choose(weight), weight, signal);
    const { item, isAsStored } = encoding
      ? { item: encoder.itemOf(weight, encoding), isAsStored: false }
      : await copier.copy(weight.name, weight.listing);
    const why = reason ?? (encoding || isAsStored ? undefined : `${format} cannot hold them as they are stored`);
    items.push(item);
    tensors.push(accountOf(weight, item, encoding?.type ?? describeItem(item), !isAsStored, why));
    hasTarget ||= encoding !== undefined || reason === undefined;
  }

  const { files, notes } = filesOf(
    items,
    target && hasTarget ? withFileType(metadata, format, target) : metadata,
    format,
    request,
  );
  return {
    files,
    tensors,
    notes: [
      ...notes,
      ...(lost.length > 0 ? [`Metadata and other contents that are not carried to ${format}: ${lost.join(', ')}`] : []),
      ...(format === 'gguf' ? obstaclesIn(items) : []),
    ],
  };
}
