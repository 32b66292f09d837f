import type { CurrentModel } from '../../model/current.js';
import { fileStemOf, saveAs } from '../../model/files.js';
import { type Job, Jobs } from '../../model/jobs.js';
import { ModelOpener, modelLine } from '../../model/opener.js';
import { Pane } from '../../model/pane.js';
import { displayName, TensorList } from '../../model/tensor-list.js';
import type { OpenedModel, TensorEntry } from '../../model/types.js';
import type { Address } from '../../ui/address.js';
import { button, h } from '../../ui/dom.js';
import { viewHeading } from '../../ui/layout.js';
import { CompressionCard } from './compression-card.js';
import { fileEndingOf, type Recipe } from './recipe.js';
import type { Slice } from './slice.js';
import { cutFrom } from './slicing.js';
import { TensorCard } from './tensor-card.js';
import type { SliceAddress } from './types.js';

export function inspectView(pageAddress: Address, current: CurrentModel): HTMLElement {
  const jobs = new Jobs();
  const list = new TensorList(pageAddress, read);
  const tensorCard = new TensorCard(({ entry }, firstRow) => {
    pageAddress.save({ row: firstRow > 0 ? String(firstRow) : undefined });
    read(entry);
  });
  const compressionCard = new CompressionCard(jobs, pageAddress, saveCompressed);
  const details = new Pane(jobs, tensorCard.element, compressionCard.element);
  const about = h('div', { class: 'model-line' });
  const title = h('h2', { class: 'name' });
  const titleRow = h('div', { class: 'title-row' }, title, button('Download .npy', download));
  const inspector = h(
    'div',
    { class: 'inspector', hidden: true },
    h('section', { class: 'card sidebar', 'aria-label': 'Model' }, about, list.element),
    h('section', { class: 'stack', 'aria-label': 'Chosen tensor' }, titleRow, details.element),
  );
  let model: OpenedModel | undefined;
  let chosen: { entry: TensorEntry; address: SliceAddress } | undefined;

  function addressOf({ source }: OpenedModel, { index, shape }: TensorEntry): SliceAddress {
    return { source, index, cut: cutFrom(Number(pageAddress.get('row')), shape) };
  }

  function show(opened: OpenedModel): void {
    model = opened;
    inspector.hidden = false;
    about.replaceChildren(...modelLine(opened));
    titleRow.hidden = opened.tensors.length === 0;
    compressionCard.forget();
    if (titleRow.hidden) details.explain('This model stores no tensors.');
    list.show(opened.tensors);
  }

  function read(entry: TensorEntry): void {
    if (!model) return;
    const slice = { model, entry, address: addressOf(model, entry) };
    chosen = slice;
    title.textContent = displayName(entry);
    tensorCard.forgetUnless(entry);
    compressionCard.forget();
    details.fill({
      kind: 'read',
      label: 'Reading…',
      aim: `show ${displayName(entry)}`,
      run: (worker, report) => worker.call('read', slice.address, report),
      draw(picture) {
        tensorCard.show({ ...slice, picture });
        compressionCard.show({ ...slice, picture });
      },
    });
  }

  function write(fileName: string, run: Job<Blob>['run']): void {
    // A kind of its own, so that asking for another file does not drop this one.
    const kind = Symbol(fileName);
    opener.attempt(`write ${fileName}`, { kind, label: 'Writing the file…', run }, (blob) => saveAs(blob, fileName));
  }

  function download(): void {
    if (!chosen) return;
    const { entry, address } = chosen;
    write(`${fileStemOf(entry.name, 'tensor')}.npy`, (worker, report) => worker.call('writeNpy', address, report));
  }

  function saveCompressed({ entry, address }: Slice, recipe: Recipe): void {
    const name = fileStemOf(entry.name, 'tensor');
    const rows = address.cut.shownRows ? `.from-row-${address.cut.shownRows[0]}` : '';
    write(`${name}${rows}.${fileEndingOf(recipe)}`, (worker) =>
      worker.call('writeCompressed', { address, recipe, name }),
    );
  }

  const opener = new ModelOpener({
    address: pageAddress,
    current,
    jobs,
    heading: viewHeading(
      'Inspect a model',
      'Drop a file or a folder here: safetensors, GGUF, ONNX, PyTorch, TFLite, TensorFlow.js, OpenVINO or NumPy.',
    ),
    async prepare(opened, worker, report) {
      const first = list.firstOf(opened.tensors);
      if (first) await worker.call('preload', addressOf(opened, first), report);
    },
    show,
  });
  return h('div', { class: 'stack' }, opener.element, inspector);
}
