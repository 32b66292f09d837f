import type { ConvertedTensor } from 'tensorbits/models';
import { formatBytes, formatCount, formatShare, plural } from '../../text/format.js';
import { asSentence } from '../../text/messages.js';
import { h } from '../../ui/dom.js';
import { facts } from '../../ui/layout.js';
import type { Account } from './service.js';

const MOST_SHOWN_AT_FIRST = 4;

const isChanged = ({ from, to }: ConvertedTensor): boolean => from !== to;

/** Tensors that fare alike, those that change first. */
function groupsOf(tensors: ConvertedTensor[]): ConvertedTensor[][] {
  const groups = new Map<string, ConvertedTensor[]>();
  for (const tensor of tensors) {
    const key = JSON.stringify([tensor.from, tensor.to, tensor.reason]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(tensor);
  }
  return [...groups.values()].sort(
    (a, b) => Number(b.some(isChanged)) - Number(a.some(isChanged)) || b.length - a.length,
  );
}

function groupDetails(group: ConvertedTensor[]): HTMLElement {
  const first = group[0] as ConvertedTensor;
  const { from, to, reason = isChanged(first) ? 'as asked' : 'that is the type asked for' } = first;
  const summary = h(
    'summary',
    {},
    h('span', {}, plural(group.length, 'tensor')),
    h('b', {}, isChanged(first) ? `${from} → ${to}` : `kept as ${from}`),
    h('span', { class: 'note' }, asSentence(reason)),
  );
  const names = h('ul', { class: 'name', tabindex: 0 });
  for (const { name } of group) names.append(h('li', {}, name || '(unnamed)'));
  return h('details', { open: group.length <= MOST_SHOWN_AT_FIRST }, summary, names);
}

function warningFor({ tensors, bytesBefore, bytesAfter }: Account): string {
  if (!tensors.some(isChanged)) return 'This type changes none of the tensors.';
  return bytesAfter < bytesBefore ? '' : 'This is no smaller than the original. Try a type with fewer bits.';
}

export function accountParts(account: Account, save: HTMLElement): HTMLElement[] {
  const { tensors, bytesBefore, bytesAfter } = account;
  const figures = facts({
    Before: formatBytes(bytesBefore),
    After: formatBytes(bytesAfter),
    'Of the original': formatShare(bytesAfter, bytesBefore),
    'Tensors changed': `${formatCount(tensors.filter(isChanged).length)} of ${formatCount(tensors.length)}`,
  });
  return [
    h('div', { class: 'title-row' }, figures, save),
    h('p', { class: 'offer' }, warningFor(account)),
    h('h2', {}, 'What each tensor becomes, and why'),
    h('div', { class: 'fates' }, groupsOf(tensors).map(groupDetails)),
  ];
}
