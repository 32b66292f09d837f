import { formatBytes } from '../../text/format.js';
import { button, h } from '../../ui/dom.js';
import { note, viewHeading } from '../../ui/layout.js';
import { CompressionCard } from './compression-card.js';
import { acceptDrops, fetchSample, filePicker, saveAs } from './files.js';
import { Jobs } from './jobs.js';
import type { Slice } from './slice.js';
import { sliceFrom } from './slicing.js';
import { TensorCard } from './tensor-card.js';
import { displayName, TensorList } from './tensor-list.js';
import type { ModelFiles, ModelSummary, TensorEntry } from './types.js';

function describeModel({ fileName, format, tensors }: ModelSummary): HTMLElement[] {
  const stored = formatBytes(tensors.reduce((sum, { byteLength }) => sum + byteLength, 0));
  return [h('b', { class: 'name' }, fileName), note(`${format} · ${stored} of tensors`)];
}

export function inspectView(): HTMLElement {
  const jobs = new Jobs();
  const list = new TensorList((entry) => read(entry, 0));
  const tensorCard = new TensorCard({ download, showRows: ({ entry }, firstRow) => read(entry, firstRow) });
  const compressionCard = new CompressionCard(jobs);
  const modelLine = h('div', { class: 'model-line' });
  const fileError = h('p', { class: 'error banner', role: 'alert' });
  const tensorError = h('p', { class: 'error banner', role: 'alert' });
  const details = h('div', { class: 'stack', hidden: true }, tensorCard.element, compressionCard.element);
  let model: { source: ModelFiles; fileName: string } | undefined;
  let openedCount = 0;

  function errorIn(place: HTMLElement, context: string): (message: string) => void {
    return (message) => place.replaceChildren(message && `${context} ${message}`);
  }

  function open(name: string, getFiles: () => File[] | Promise<File[]>): void {
    jobs.add({
      kind: 'open',
      label: 'Opening…',
      showError: errorIn(fileError, `Could not open ${name}.`),
      async run(worker) {
        const source = { id: ++openedCount, files: await getFiles() };
        const summary = await worker.call('list', source);
        model = { source, fileName: summary.fileName };
        modelLine.replaceChildren(...describeModel(summary));
        details.hidden = true;
        tensorError.textContent = summary.tensors.length === 0 ? 'This model stores no tensors.' : '';
        list.show(summary.tensors);
      },
    });
  }

  function read(entry: TensorEntry, firstRow: number): void {
    if (!model) return;
    const { source, fileName } = model;
    const address = { source, index: entry.index, rows: sliceFrom(firstRow, entry.shape) };
    jobs.add({
      kind: 'read',
      label: 'Reading…',
      showError: errorIn(tensorError, `Could not show ${displayName(entry)}.`),
      async run(worker) {
        const slice = { fileName, entry, address, picture: await worker.call('read', address) };
        if (source !== model?.source) return;
        details.hidden = false;
        tensorCard.show(slice);
        compressionCard.show(slice);
      },
    });
  }

  function download({ entry, address }: Slice): void {
    const fileName = `${entry.name.replace(/[^\p{L}\p{N}.-]+/gu, '_').slice(-120) || 'tensor'}.npy`;
    jobs.add({
      kind: 'download',
      label: 'Writing .npy…',
      showError: errorIn(tensorError, `Could not write ${fileName}.`),
      run: async (worker, report) => saveAs(await worker.call('toNpy', address, report), fileName),
    });
  }

  const openSample = (): void => open('the sample', fetchSample);
  const openFiles = (files: File[]): void => open(files.map(({ name }) => name).join(', '), () => files);
  acceptDrops((files) => {
    location.hash = 'inspect';
    openFiles(files);
  });
  openSample();
  return h(
    'div',
    { class: 'stack' },
    h(
      'div',
      { class: 'title-row' },
      viewHeading(
        'Inspect a model',
        'Drop a TFLite, ONNX (with its data files), safetensors or GGUF file anywhere on this page.',
      ),
      h('div', { class: 'buttons' }, filePicker(openFiles), button('Sample', openSample)),
    ),
    fileError,
    h(
      'div',
      { class: 'inspector' },
      h('section', { class: 'card sidebar', 'aria-label': 'Model' }, modelLine, list.element),
      h('div', { class: 'stack' }, tensorError, details),
    ),
    jobs.activity.element,
  );
}
