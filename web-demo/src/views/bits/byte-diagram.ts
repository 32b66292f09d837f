import { range } from '../../numeric.js';
import { h, styled } from '../../ui/dom.js';
import { onPointedAt } from '../../ui/pointing.js';
import type { ValueBit } from './orders.js';

/** A letter names each value, so that colour is not the only link between a value and its bits. */
export const VALUE_NAMES = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

export function hex(byte: number): string {
  return byte.toString(16).padStart(2, '0');
}

/** Colours an element as the value's, and lights up everything of that value while it is pointed at. */
export function linkToValue(element: HTMLElement, index: number): HTMLElement {
  element.dataset.value = String(index);
  onPointedAt(element, (isPointedAt) => {
    for (const part of document.querySelectorAll(`[data-value="${index}"]`)) part.classList.toggle('lit', isPointedAt);
  });
  return styled(element, { hue: 250 + index * 137.5 });
}

function bitCell(value: number, byte: number, bit: number, owner: ValueBit | undefined): HTMLElement {
  const digit = h('b', {}, String((value >> bit) & 1));
  if (!owner) return h('span', { class: 'bit spare', title: 'Spare bit' }, digit, h('small', {}, '·'));
  const name = VALUE_NAMES[owner.index];
  const title = `Bit ${owner.bit} of ${name} is bit ${bit} of byte ${byte}`;
  return linkToValue(
    h('span', { class: 'bit tinted', title }, digit, h('small', {}, `${name}${owner.bit}`)),
    owner.index,
  );
}

/** A row for each byte, high bit on the left. */
export function byteDiagram(bytes: Uint8Array, owners: Map<number, ValueBit>): HTMLElement[] {
  const highToLow = range(8).reverse();
  const label = (text: string): HTMLElement => h('span', { class: 'byte-label' }, text);
  const ruler = h('div', { class: 'byte' }, label('bit'), highToLow.map(String).map(label), label('hex'));
  const rows = Array.from(bytes, (value, byte) =>
    h(
      'div',
      { class: 'byte' },
      label(`[${byte}]`),
      highToLow.map((bit) => bitCell(value, byte, bit, owners.get(8 * byte + bit))),
      label(hex(value)),
    ),
  );
  return [ruler, ...rows];
}
