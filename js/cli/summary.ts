// What `convert` says when it is done.

import type { WritableFormat } from '../models/convert/write.js';
import { describeItem, type Item } from '../models/formats/item.js';
import type { Outcome } from './command.js';
import { hasWideValues, type Weight } from './models.js';
import type { Target } from './target.js';
import { counted, formatBytes, printable } from './text.js';

const LLAMA_MOST_AXES = 4;
const LLAMA_LONGEST_NAME = 63;

export interface Plan {
  readonly weights: readonly Weight[];
  readonly target: Target | undefined;
  readonly format: WritableFormat;
  readonly path: string;
  /** The weights that do not take the target's type, each with its reason. */
  readonly kept: Map<Weight, string>;
}

/** Whether a weight that was to be copied had to become float32. */
function isRecast({ tensor, listing }: Weight, { values, sparse }: Item): boolean {
  return (
    values.dtype === 'float32' && !sparse && (tensor.stored.dtype !== 'float32' || listing.indexBytes !== undefined)
  );
}

function notesOn(weight: Weight, item: Item, { target, format, kept }: Plan): string[] {
  const notes: string[] = [];
  const reason = kept.get(weight);
  const why = reason ? ` (${reason})` : '';
  if ((reason || !target) && isRecast(weight, item)) {
    if (hasWideValues(weight.listing))
      notes.push(`Rounded to float32, as ${format} cannot hold them as they are stored${why}`);
    else if (reason) notes.push(`Written as float32${why}`);
  } else if (reason) notes.push(`Kept as they are${why}`);
  if (format !== 'gguf') return notes;
  if (item.values.shape.length > LLAMA_MOST_AXES)
    notes.push(`llama.cpp will not open it, for tensors of over ${LLAMA_MOST_AXES} axes`);
  if (item.values.shape.slice(0, -1).includes(0)) notes.push('llama.cpp will not open it, for tensors without rows');
  if (Buffer.byteLength(item.name) > LLAMA_LONGEST_NAME)
    notes.push(`llama.cpp will not open it, for names of over ${LLAMA_LONGEST_NAME} bytes`);
  return notes;
}

export function summarize(plan: Plan, items: readonly Item[], byteLength: number): Outcome {
  const { weights, target, format, path, kept } = plan;
  const tensors = weights.map((weight, i) => ({
    name: weight.name,
    source: weight.tensor.name,
    shape: weight.tensor.shape,
    from: weight.tensor.encoding,
    to: describeItem(items[i] as Item),
    kept: kept.get(weight),
    notes: notesOn(weight, items[i] as Item, plan),
  }));
  const namesUnder = (note: string): string[] =>
    tensors.flatMap(({ name, notes }) => (notes.includes(note) ? name : []));
  const renamed = tensors.filter(({ name, source }) => name !== source);
  const lines = [
    `Wrote ${path}: ${counted(tensors.length, 'tensor')}, ${formatBytes(byteLength)}`,
    ...(target ? [`Converted ${counted(tensors.length - kept.size, 'tensor')} to ${target.type}`] : []),
    ...[...new Set(tensors.flatMap(({ notes }) => notes))].map((note) => `${note}: ${namesUnder(note).join(', ')}`),
    ...renamed
      .slice(0, 1)
      .map(({ name, source }) => `Renamed ${counted(renamed.length, 'tensor')}, such as ${source} to ${name}`),
  ];
  return { json: { path, format, byteLength, tensors }, lines: lines.map(printable) };
}
