import type { Measurement } from '../../../../bench/measure.js';
import { formatNumber } from '../../text/format.js';
import { h, styled } from '../../ui/dom.js';

export interface ChartRow {
  group: string;
  name: string;
  code: string;
  measurement?: Measurement;
  failure?: string;
}

export interface Times {
  library: number;
  loop: number;
  /** An arena holds the result's array too, so there is no such time for a new one. */
  arena?: number;
}

export function timesOf({ library, loop, arena, libraryFresh, loopFresh }: Measurement, isFresh: boolean): Times {
  return isFresh ? { library: libraryFresh, loop: loopFresh } : { library, loop, arena };
}

/** Undefined where the browser's coarse clock saw no time pass. */
export function speedUp(times: Times, kind: 'library' | 'arena' = 'library'): number | undefined {
  const time = times[kind];
  return time && times.loop > 0 ? times.loop / time : undefined;
}

function bar(kind: keyof Times, label: string, times?: Times): HTMLElement {
  const time = times?.[kind];
  const fill = styled(h('i'), { share: time ? time / Math.max(...Object.values(times)) : 0 });
  const text = time === undefined ? '' : `${formatNumber(time, time < 10 ? 2 : 3)} ms`;
  return h('div', { class: `bar ${kind}` }, h('span', {}, label), h('span', {}, fill), h('span', {}, text));
}

function ratioLabel(ratio: number | undefined): HTMLElement {
  if (!ratio) return h('b', { class: 'ratio' }, '–');
  const [factor, direction] = ratio >= 1 ? [ratio, 'faster'] : [1 / ratio, 'slower'];
  return h('b', { class: 'ratio' }, `${factor.toFixed(1)}× `, h('small', {}, direction));
}

/** A row's bars are scaled to its slowest. */
export function chartRow({ name, code, measurement, failure }: ChartRow, isFresh: boolean): HTMLElement {
  const times = measurement && timesOf(measurement, isFresh);
  return h(
    'li',
    {},
    h('div', {}, h('b', {}, name), h('code', {}, isFresh ? code.replace(/, \{ out \}|, out(?= \})/, '') : code)),
    failure
      ? h('p', { class: 'error' }, failure)
      : h(
          'div',
          {},
          bar('library', 'tensorbits', times),
          !isFresh && bar('arena', 'in an arena', times),
          bar('loop', 'plain JS', times),
        ),
    ratioLabel(times && speedUp(times)),
  );
}
