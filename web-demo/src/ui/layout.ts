import { type Child, h } from './dom.js';

export function viewHeading(title: string, summary: string): HTMLElement {
  return h('div', { class: 'view-heading' }, h('h1', {}, title), h('p', { class: 'note' }, summary));
}

export function card(title: string, ...children: (Child | Child[])[]): HTMLElement {
  return h('section', { class: 'card', 'aria-label': title }, h('h2', {}, title), ...children);
}

export function note(text = ''): HTMLElement {
  return h('p', { class: 'note' }, text);
}

/** A row of labelled figures. */
export function facts(entries: Record<string, string>): HTMLElement {
  const pairs = Object.entries(entries).map(([name, value]) => h('div', {}, h('dt', {}, name), h('dd', {}, value)));
  return h('dl', { class: 'facts' }, pairs);
}
