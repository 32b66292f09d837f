// The names that tools give to the files of one model.
import { isFileRefusal, quote, refuseFile, within } from '../io/errors.js';
import { Header } from '../io/header.js';
import { mapConcurrently } from '../io/lanes.js';
import { checkLimit, MAX_PARTS } from '../io/limits.js';
import type { Place } from '../io/place.js';
import type { Job } from '../io/region.js';

const PARTS_AT_ONCE = 12;

/** With a variant such as `fp16`, the index of `model.fp16-00001-of-00002.safetensors` is `model.safetensors.index.fp16.json`. */
export function formatOfIndex(name: string): 'safetensors' | 'pytorch' | undefined {
  const [ending, safetensors] = /\.(?:(safetensors)|bin|pth?)\.index(\.[^./]+)?\.json$/i.exec(name) ?? [];
  return ending ? (safetensors ? 'safetensors' : 'pytorch') : undefined;
}

export interface PartName {
  readonly stem: string;
  /** From 1. */
  readonly number: number;
  readonly count: number;
  nameOf(number: number): string;
}

/** Reads a name such as `model-00001-of-00003.gguf`. */
export function readPartName(name: string | undefined): PartName | undefined {
  const [ending, number, count, extension] =
    /-(\d{1,9})-of-(\d{1,9})(\.(?:gguf|safetensors|bin|pth?))$/i.exec(name ?? '') ?? [];
  if (!name || !ending || !number) return undefined;
  const stem = name.slice(0, -ending.length);
  const nameOf = (other: number): string =>
    `${stem}-${`${other}`.padStart(number.length, '0')}-of-${count}${extension}`;
  return { stem, number: Number(number), count: Number(count), nameOf };
}

export function allPartNames({ nameOf, count }: PartName): string[] {
  checkLimit(count, MAX_PARTS, 'the number of parts');
  return Array.from({ length: count }, (_, i) => nameOf(i + 1));
}

/**
 * Reads the headers of files beside the model's, several at a time. Where the whole model is opened, a missing or
 * damaged one is refused by name. Otherwise it gives undefined.
 */
export function readParts<Part>(
  names: readonly string[],
  place: Place,
  job: Job,
  read: (header: Header) => Promise<Part>,
): Promise<(Part | undefined)[]> {
  const { folder, allParts } = place;
  checkLimit(names.length, MAX_PARTS, 'the number of parts');
  return mapConcurrently(names, PARTS_AT_ONCE, async (name) => {
    try {
      const file = name === place.name ? place.file : await folder?.open(name, !allParts, job.signal);
      if (!file) refuseFile(`the shard ${quote(name)} is missing`);
      return await within(quote(name), () => read(new Header(file, job)));
    } catch (error) {
      if (allParts || !isFileRefusal(error)) throw error;
      return undefined;
    }
  });
}
