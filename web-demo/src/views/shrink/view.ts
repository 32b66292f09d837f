import type { CurrentModel } from '../../model/current.js';
import { saveAs } from '../../model/files.js';
import { Jobs } from '../../model/jobs.js';
import { ModelOpener, modelLine } from '../../model/opener.js';
import { Pane } from '../../model/pane.js';
import { openingLines } from '../../model/snippet.js';
import type { OpenedModel } from '../../model/types.js';
import { literal } from '../../text/snippet.js';
import type { Address } from '../../ui/address.js';
import { CodePanel } from '../../ui/code-panel.js';
import { button, h } from '../../ui/dom.js';
import { viewHeading } from '../../ui/layout.js';
import { recall, remember } from '../../ui/session.js';
import { accountParts } from './account.js';
import type { Account } from './service.js';
import { fileNameOf, type Wish } from './targets.js';
import { WishForm } from './wish-form.js';

function snippet(model: OpenedModel, wish: Wish): string[] {
  const { format, ...options } = wish;
  return [
    "import { writeFile } from 'node:fs/promises';",
    ...openingLines(model, 'convertModel'),
    `const options = ${literal(options)};`,
    `const stream = convertModel(model, '${format}', { ...options, onTensor: (tensor) => console.log(tensor) });`,
    `await writeFile(${literal(fileNameOf(model, wish))}, stream); // In a page: await new Response(stream).blob()`,
  ];
}

/** Tells one conversion from another, also after a reload. */
function keyOf({ source, bytes }: OpenedModel, wish: Wish): string {
  const origin = 'url' in source ? source.url : Object.values(source.files).map(({ lastModified }) => lastModified);
  return literal([source.label, origin, bytes, wish]);
}

export function shrinkView(address: Address, current: CurrentModel): HTMLElement {
  const jobs = new Jobs();
  const about = h('div', { class: 'model-line' });
  const result = h('section', { class: 'card', 'aria-label': 'Result' });
  const pane = new Pane(jobs, result);
  const code = new CodePanel();
  let model: OpenedModel | undefined;
  const form = new WishForm(address, update, () => shrink());
  const body = h(
    'div',
    { class: 'stack', hidden: true },
    h('div', { class: 'card' }, about, form.element),
    pane.element,
    code.element,
  );

  /** A reload keeps the account, but the file has to be made again. */
  function showAccount(account: Account, fileName: string, file?: Blob): void {
    const onSave = (): void => (file ? saveAs(file, fileName) : shrink((made) => saveAs(made, fileName)));
    result.replaceChildren(
      ...accountParts(account, button('Save the model', onSave, { class: 'primary', title: fileName })),
    );
  }

  function update(): void {
    const { wish } = form;
    jobs.stop('shrink');
    pane.clear();
    code.element.hidden = !wish;
    if (!model || !wish) return;
    code.show(snippet(model, wish));
    const last = recall<{ key: string; account: Account }>('shrunk');
    if (last?.key !== keyOf(model, wish)) return;
    showAccount(last.account, fileNameOf(model, wish));
    pane.reveal();
  }

  function shrink(onFile?: (file: Blob) => void): void {
    const [subject, wish] = [model, form.wish];
    if (!subject || !wish) return;
    jobs.stop('shrink');
    pane.fill({
      kind: 'shrink',
      label: 'Shrinking…',
      aim: 'shrink it',
      run: (worker, report) => worker.call('shrink', { source: subject.source, wish }, report),
      draw({ account, file }) {
        remember('shrunk', { key: keyOf(subject, wish), account });
        showAccount(account, fileNameOf(subject, wish), file);
        onFile?.(file);
      },
    });
  }

  const opener = new ModelOpener({
    address,
    current,
    jobs,
    heading: viewHeading(
      'Shrink a model',
      'Open an ONNX, GGUF or PyTorch file, choose a type, see what each tensor becomes, and save the whole model.',
    ),
    show(opened) {
      model = opened;
      body.hidden = false;
      about.replaceChildren(...modelLine(opened));
      form.offerTypesFor(opened.format);
    },
  });
  return h('div', { class: 'stack' }, opener.element, body);
}
