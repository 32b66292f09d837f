import { geometricMean } from '../../../../bench/report.js';
import { plural } from '../../text/format.js';
import { messageOf } from '../../text/messages.js';
import { Activity } from '../../ui/activity.js';
import type { Address } from '../../ui/address.js';
import { CodePanel } from '../../ui/code-panel.js';
import { button, h } from '../../ui/dom.js';
import { fieldRow, keepUpdated, selectField } from '../../ui/fields.js';
import { card, note, viewHeading } from '../../ui/layout.js';
import { recall, remember } from '../../ui/session.js';
import { Cancelled, WorkerClient } from '../../workers/client.js';
import { type ChartRow, chartRow, speedUp, timesOf } from './chart.js';
import { timingSnippet } from './snippet.js';
import type { SpeedService } from './worker.js';

function verdict(rows: ChartRow[], isFresh: boolean): string {
  const ratiosOf = (kind: 'library' | 'arena'): number[] =>
    rows.flatMap(({ measurement }) => (measurement && speedUp(timesOf(measurement, isFresh), kind)) ?? []);
  const mean = (ratios: number[]): string => `${geometricMean(ratios).toFixed(1)}×`;
  const [ratios, arenaRatios] = [ratiosOf('library'), ratiosOf('arena')];
  if (ratios.length === 0) return 'Not timed yet.';
  const inArena = arenaRatios.length > 0 ? `, and ${mean(arenaRatios)} in an arena` : '';
  return `${mean(ratios)} the speed of plain JavaScript${inArena}: the geometric mean of ${plural(ratios.length, 'workload')}.`;
}

export function speedView(address: Address): HTMLElement {
  const worker = new WorkerClient<SpeedService>(
    () => new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' }),
  );
  const activity = new Activity(() => worker.cancel());
  const size = selectField('Tensor size', [
    ['1024', '1024², quick'],
    ['2048', '2048²'],
    ['4096', '4096², full'],
  ]);
  const results = selectField('Result array', [
    ['out', 'Reused (out)'],
    ['fresh', 'New'],
  ]);
  const start = button('Run the benchmark', () => whileBusy(measureAll), { class: 'primary' });
  const error = h('p', { class: 'error banner', role: 'alert' });
  const charts = h('div', { class: 'stack' });
  const code = new CodePanel('Time calls yourself');
  let workloads: ChartRow[] = [];
  let isBusy = false;

  /** Each size's last run, by the workloads' names. */
  const runs = recall<Record<string, Record<string, ChartRow>>>('timings') ?? {};

  function draw(): void {
    const isFresh = results.value === 'fresh';
    const rows = workloads.map((workload) => runs[size.value]?.[workload.name] ?? workload);
    const cards = [...new Set(rows.map(({ group }) => group))].map((group) => {
      const members = rows.filter((row) => row.group === group);
      const chart = h(
        'ol',
        { class: 'chart' },
        members.map((row) => chartRow(row, isFresh)),
      );
      return card(group, h('p', { class: 'verdict' }, verdict(members, isFresh)), chart);
    });
    charts.replaceChildren(...cards);
    code.show(timingSnippet(Number(size.value), isFresh));
  }

  async function listWorkloads(): Promise<void> {
    workloads = await worker.call('list', undefined as never);
    draw();
  }

  async function measureAll(): Promise<void> {
    const side = size.value;
    const run: Record<string, ChartRow> = {};
    runs[side] = run;
    await listWorkloads();
    for (const [index, workload] of workloads.entries()) {
      activity.show(`Timing ${workload.name}…`, { fraction: index / workloads.length });
      try {
        run[workload.name] = { ...workload, measurement: await worker.call('measure', { index, side: Number(side) }) };
      } catch (failure) {
        if (failure instanceof Cancelled) throw failure;
        // A device may lack the memory for one workload and still run the rest.
        run[workload.name] = { ...workload, failure: messageOf(failure) };
      }
      remember('timings', runs);
      draw();
    }
  }

  function setBusy(busy: boolean): void {
    isBusy = busy;
    // A disabled button would lose the keyboard's focus.
    start.ariaDisabled = String(busy);
    size.input.disabled = busy;
  }

  async function whileBusy(work: () => Promise<void>): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    activity.show('Loading the workloads…');
    error.textContent = '';
    try {
      await work();
      activity.finish();
    } catch (failure) {
      activity.finish(failure instanceof Cancelled ? failure.message : '');
      if (!(failure instanceof Cancelled)) error.textContent = messageOf(failure);
    }
    setBusy(false);
  }

  keepUpdated(address, { size, results }, draw);
  void whileBusy(listWorkloads);
  return h(
    'div',
    { class: 'stack' },
    viewHeading('Speed', 'Whole library calls against tuned plain JavaScript loops, timed in this browser.'),
    h(
      'div',
      { class: 'card' },
      h('div', { class: 'title-row bottom' }, fieldRow(size, results), start),
      note(
        'Each result is first checked against the plain loop. Bars are median times, so shorter is better, and the figure on the right compares tensorbits with plain JS. Arrays in an arena lie in the memory of the kernels, so nothing is copied in or out.',
      ),
      error,
    ),
    charts,
    code.element,
    activity.element,
  );
}
