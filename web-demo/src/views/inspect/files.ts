import sampleUrl from '@mediapipe/face_detection/face_detection_full_range_sparse.tflite?url';
import { button, h } from '../../ui/dom.js';

export async function fetchSample(): Promise<File[]> {
  const response = await fetch(sampleUrl);
  if (!response.ok) throw new Error(`The server answered with status ${response.status}.`);
  return [new File([await response.blob()], 'face_detection_full_range_sparse.tflite')];
}

export function filePicker(onFiles: (files: File[]) => void): HTMLElement[] {
  const input = h('input', { type: 'file', multiple: true, hidden: true });
  input.addEventListener('change', () => {
    if (input.files?.length) onFiles([...input.files]);
    // Otherwise picking the same file again would fire no event.
    input.value = '';
  });
  return [button('Open a model…', () => input.click(), { class: 'primary' }), input];
}

/** Takes files that are dropped anywhere on the page. */
export function acceptDrops(onFiles: (files: File[]) => void): void {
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
    onFiles([...event.dataTransfer.files]);
  });
}

export function saveAs(blob: Blob, fileName: string): void {
  const href = URL.createObjectURL(blob);
  h('a', { href, download: fileName }).click();
  // Nothing says when the browser has begun to read it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
