// What a failed download or checkout leaves in place of a file.
import { quote, refuseFile } from './errors.js';
import type { Region } from './region.js';

export const SNIFFED_BYTES = 64;

/** By a file's first bytes, read as Latin-1. */
export type Marks<Meaning> = readonly (readonly [start: RegExp, meaning: Meaning])[];

/** No run of weights starts like these by chance. */
export const LOOKALIKES: Marks<string> = [
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer, not the file that it points to (run "git lfs pull")'],
  [
    /^(\xef\xbb\xbf)?\s*<(!doctype|\?xml |(!--|(html|head|body|meta|title|script|div|h1|br|pre|error)[\s>])[\s -~]{8})/i,
    'an HTML or XML page, perhaps the error page of a failed download',
  ],
  [/^\{\s*"(error|message|detail|status)\w*"/i, 'JSON text, perhaps the answer to a failed download'],
];

export const latin1 = (bytes: Uint8Array): string => String.fromCharCode(...bytes);

export function meaningOf<Meaning>(start: string, marks: Marks<Meaning>): Meaning | undefined {
  return marks.find(([mark]) => mark.test(start))?.[1];
}

/** A file of bare numbers has no mark of its own. Codes may look like text, so that counts only in a short file. */
export async function checkDataFile(file: Region, name: string, neededBytes: number): Promise<Region> {
  const start = latin1(await file.read(0, Math.min(SNIFFED_BYTES, file.size)));
  const isText = file.size < neededBytes && /^[\s -~]{9,}$/.test(start);
  const what = meaningOf(start, LOOKALIKES) ?? (isText && `too short, and is text that starts with ${quote(start)}`);
  return what ? refuseFile(`the data file ${quote(name)} is ${what}`) : file;
}
