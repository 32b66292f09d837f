import type { Metric } from 'tensorbits';
import type { CurrentModel } from '../../model/current.js';
import { Jobs } from '../../model/jobs.js';
import { ModelOpener, modelLine } from '../../model/opener.js';
import { Pane } from '../../model/pane.js';
import { displayName, TensorList } from '../../model/tensor-list.js';
import type { OpenedModel, TensorEntry } from '../../model/types.js';
import { countOf, matrixShapeOf } from '../../numeric.js';
import { parseInRange } from '../../text/parse.js';
import type { Address } from '../../ui/address.js';
import { CodePanel } from '../../ui/code-panel.js';
import { h } from '../../ui/dom.js';
import { attempt, Field, fieldRow, keepInAddress, selectField } from '../../ui/fields.js';
import { viewHeading } from '../../ui/layout.js';
import { neighbourTable, searchFacts, searchSnippet } from './results.js';

const rowCountOf = ({ shape }: TensorEntry): number => matrixShapeOf(shape)[0];
const isMatrix = (entry: TensorEntry): boolean => rowCountOf(entry) > 1 && countOf(entry.shape) > 0;

export function similarView(address: Address, current: CurrentModel): HTMLElement {
  const jobs = new Jobs();
  let model: OpenedModel | undefined;
  let entry: TensorEntry | undefined;
  const list = new TensorList(address, (chosen) => {
    entry = chosen;
    title.textContent = displayName(chosen);
    tokenField.element.hidden = rowCountOf(chosen) !== model?.tokenCount;
    const row = Number(address.get('row'));
    goToRow(Number.isInteger(row) && row > 0 && row < rowCountOf(chosen) ? row : 0);
  });
  const tokenField = new Field(
    'Token',
    h('input', { spellcheck: 'false', autocapitalize: 'off', enterkeyhint: 'search' }),
  );
  const rowField = new Field('Row', h('input', { inputmode: 'numeric' }));
  const metric = selectField('Compare by', [
    ['cosine', 'Cosine'],
    ['dot', 'Dot product'],
    ['euclidean', 'Distance'],
  ]);
  const count = selectField('Rows to find', ['5', '10', '25', '100'], '10');
  const controls = fieldRow(tokenField, rowField, metric, count);
  const about = h('div', { class: 'model-line' });
  const title = h('h2', { class: 'name' });
  const results = h('div', { class: 'stack' });
  const code = new CodePanel();
  const pane = new Pane(jobs, results, code.element);
  const body = h(
    'div',
    { class: 'inspector', hidden: true },
    h('section', { class: 'card sidebar', 'aria-label': 'Model' }, about, list.element),
    h('section', { class: 'card', 'aria-label': 'Chosen tensor' }, title, controls, pane.element),
  );

  /** From a row, or from the row of a token. */
  function search(from: number | string): void {
    const [subject, table] = [model, entry];
    if (!subject || !table) return;
    const { source } = subject;
    rowField.showError('');
    const options = { source, index: table.index, metric: metric.value as Metric, k: Number(count.value) };
    pane.fill({
      kind: 'read',
      label: 'Searching…',
      aim: `search ${displayName(table)}`,
      fields: { token: tokenField },
      async run(worker, report) {
        const row = typeof from === 'number' ? from : await worker.call('findToken', { source, text: from });
        return { asked: { ...options, row }, found: await worker.call('search', { ...options, row }, report) };
      },
      draw({ asked, found }) {
        const hadFocus = results.contains(document.activeElement);
        address.save({ row: asked.row > 0 ? String(asked.row) : undefined });
        if (typeof from === 'number') tokenField.value = found.token ?? '';
        else rowField.value = String(asked.row);
        results.replaceChildren(searchFacts(table, found), neighbourTable(asked, found, goToRow));
        if (hadFocus) results.querySelector('button')?.focus();
        code.show(searchSnippet(subject, table, asked, found));
      },
    });
  }

  function goToRow(row: number): void {
    rowField.value = String(row);
    search(row);
  }

  function searchTypedRow(): void {
    const last = entry ? rowCountOf(entry) - 1 : 0;
    attempt([rowField], rowField, () => search(parseInRange(rowField.value, 0, last)));
  }

  function show(opened: OpenedModel): void {
    model = opened;
    entry = undefined;
    body.hidden = false;
    about.replaceChildren(...modelLine(opened));
    const matrices = opened.tensors.filter(isMatrix);
    controls.hidden = title.hidden = matrices.length === 0;
    if (controls.hidden) pane.explain('This model has no matrix, so there are no rows to compare.');
    list.show(
      matrices,
      matrices.find(({ name }) => name === 'token_embd.weight'),
    );
  }

  keepInAddress(address, { metric, k: count }, () => entry && searchTypedRow());
  for (const { input } of [rowField, metric, count]) input.addEventListener('input', searchTypedRow);
  tokenField.input.addEventListener('input', () => tokenField.value !== '' && search(tokenField.value));
  const opener = new ModelOpener({
    address,
    current,
    jobs,
    heading: viewHeading(
      'Similar rows',
      'Find the nearest rows in a weight as it is stored. A GGUF language model shows their tokens.',
    ),
    show,
  });
  return h('div', { class: 'stack' }, opener.element, body);
}
