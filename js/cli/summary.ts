// What `convert` says when it is done.
import type { Conversion, TensorAccount } from '../models/convert/conversion.js';
import type { Outcome } from './command.js';
import { counted, formatBytes, printable } from './text.js';

/** The names under each heading. */
function grouped(tensors: readonly TensorAccount[], headingOf: (tensor: TensorAccount) => string | undefined) {
  const groups = new Map<string, string[]>();
  for (const tensor of tensors) {
    const heading = headingOf(tensor);
    if (heading) groups.get(heading)?.push(tensor.name) ?? groups.set(heading, [tensor.name]);
  }
  return [...groups];
}

function convertedLine(tensors: readonly TensorAccount[]): string {
  const types = grouped(tensors, ({ to, isChanged }) => (isChanged ? to : undefined));
  if (types.length === 0) return 'Converted no tensor: each is as it was';
  return `Converted ${types.map(([type, { length }]) => `${counted(length, 'tensor')} to ${type}`).join(', ')}`;
}

export function summaryOf(
  format: string,
  hasTarget: boolean,
  { tensors, notes }: Conversion,
  files: readonly { path: string; byteLength: number }[],
  unfinished: readonly string[],
): Outcome {
  const byteLength = files.reduce((sum, file) => sum + file.byteLength, 0);
  const reasons = grouped(
    tensors,
    ({ to, isChanged, reason }) => reason && `${isChanged ? `Written as ${to}` : 'Kept as they are'} (${reason})`,
  );
  const renamed = tensors.filter(({ name, source }) => name !== source);
  const lines = [
    `Wrote ${files.map(({ path }) => path).join(', ')}: ${counted(tensors.length, 'tensor')}, ${formatBytes(byteLength)}`,
    ...(hasTarget ? [convertedLine(tensors)] : []),
    ...reasons.map(([heading, names]) => `${heading}: ${names.map((name) => name || '""').join(', ')}`),
    ...renamed
      .slice(0, 1)
      .map(({ name, source }) => `Renamed ${counted(renamed.length, 'tensor')}, such as ${source} to ${name}`),
    ...notes,
    ...unfinished.map((path) => `${path} is another run's unfinished file; delete it if that run has ended`),
  ];
  const json = { path: files[0]?.path, format, byteLength, files, tensors, notes, unfinished };
  return { json, lines: lines.map(printable) };
}
