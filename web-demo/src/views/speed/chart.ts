import type { Measurement } from '../../../../bench/measure.js';
import { formatNumber } from '../../text/format.js';
import { h, styled } from '../../ui/dom.js';

export interface ChartRow {
  name: string;
  code: string;
  measurement?: Measurement;
  failure?: string;
}

export interface Times {
  library: number;
  loop: number;
}

export function timesOf({ library, loop, libraryFresh, loopFresh }: Measurement, isFresh: boolean): Times {
  return isFresh ? { library: libraryFresh, loop: loopFresh } : { library, loop };
}

/** Undefined where the browser's coarse clock saw no time pass. */
export function speedUp({ library, loop }: Times): number | undefined {
  return library > 0 && loop > 0 ? loop / library : undefined;
}

function bar(kind: keyof Times, label: string, times?: Times): HTMLElement {
  const longest = times && Math.max(times.library, times.loop);
  const fill = styled(h('i'), { share: longest ? times[kind] / longest : 0 });
  const time = times ? `${formatNumber(times[kind], times[kind] < 10 ? 2 : 3)} ms` : '';
  return h('div', { class: `bar ${kind}` }, h('span', {}, label), h('span', {}, fill), h('span', {}, time));
}

/** Each pair of bars is scaled to its slower one. */
export function chartRow({ name, code, measurement, failure }: ChartRow, isFresh: boolean): HTMLElement {
  const times = measurement && timesOf(measurement, isFresh);
  const ratio = times && speedUp(times);
  return h(
    'li',
    {},
    h('div', {}, h('b', {}, name), h('code', {}, isFresh ? code.replace(/, \{ out \}|, out(?= \})/, '') : code)),
    failure
      ? h('p', { class: 'error' }, failure)
      : h('div', {}, bar('library', 'tensorbits', times), bar('loop', 'plain JS', times)),
    h('b', { class: 'ratio' }, ratio ? `${ratio.toFixed(1)}×` : '–'),
  );
}
