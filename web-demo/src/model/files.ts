import { button, h } from '../ui/dom.js';
import type { PickedFiles } from './types.js';

type PathAndFile = [path: string, file: File];

function byPath(files: FileList): PickedFiles {
  return Object.fromEntries(Array.from(files, (file) => [file.webkitRelativePath || file.name, file]));
}

export function picker(kind: 'files' | 'folder', onFiles: (files: PickedFiles) => void): HTMLElement[] {
  const input = h('input', { type: 'file', multiple: true, webkitdirectory: kind === 'folder', hidden: true });
  input.addEventListener('change', () => {
    if (input.files?.length) onFiles(byPath(input.files));
    // Otherwise picking the same file again would fire no event.
    input.value = '';
  });
  const label = kind === 'folder' ? 'Open a folder…' : 'Open a model…';
  return [button(label, () => input.click(), { class: kind === 'files' && 'primary' }), input];
}

async function filesUnder(entry: FileSystemEntry): Promise<PathAndFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [[entry.fullPath.slice(1), file]];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: PathAndFile[][] = [];
  // A reader gives a folder's entries in batches, and then an empty one.
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.filter(({ name }) => !name.startsWith('.')).map(filesUnder))));
  }
}

async function droppedFiles({ items, files }: DataTransfer): Promise<PickedFiles> {
  const entries = Array.from(items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some(({ isDirectory }) => isDirectory)) return byPath(files);
  return Object.fromEntries((await Promise.all(entries.map(filesUnder))).flat());
}

/** Takes files and folders that are dropped anywhere on the page. */
export function acceptDrops(onDrop: (files: Promise<PickedFiles>) => void): void {
  const showTarget = (isShown: boolean): boolean => document.body.classList.toggle('dropping', isShown);
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    showTarget(true);
  });
  addEventListener('dragleave', (event) => event.relatedTarget ?? showTarget(false));
  addEventListener('drop', (event) => {
    showTarget(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    onDrop(droppedFiles(event.dataTransfer));
  });
}

export function saveAs(blob: Blob, fileName: string): void {
  const href = URL.createObjectURL(blob);
  h('a', { href, download: fileName }).click();
  // Nothing says when the browser has begun to read it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A name as a file may have it. */
export function fileStemOf(name: string, fallback: string): string {
  return name.replace(/[^\p{L}\p{N}.-]+/gu, '_').slice(-60) || fallback;
}
