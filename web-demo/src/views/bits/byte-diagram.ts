import type { BitOrder } from 'tensorbits';
import { range } from '../../numeric.js';
import { h, styled } from '../../ui/dom.js';
import { onPointedAt } from '../../ui/pointing.js';

/** A letter names each value, so that colour is not the only link between a value and its bits. */
export const VALUE_NAMES = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

export interface Stream {
  bytes: Uint8Array;
  order: BitOrder;
  width: number;
  count: number;
}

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

function bitCell({ bytes, order, width, count }: Stream, byte: number, bit: number): HTMLElement {
  const position = byte * 8 + (order === 'msb' ? 7 - bit : bit);
  const index = Math.floor(position / width);
  const digit = h('b', {}, String(((bytes[byte] ?? 0) >> bit) & 1));
  if (index >= count) return h('span', { class: 'bit spare', title: 'Spare bit' }, digit, h('small', {}, '·'));
  const valueBit = order === 'lsb' ? position % width : width - 1 - (position % width);
  const name = VALUE_NAMES[index];
  const title = `Bit ${valueBit} of ${name} is bit ${bit} of byte ${byte}`;
  return linkToValue(h('span', { class: 'bit tinted', title }, digit, h('small', {}, `${name}${valueBit}`)), index);
}

/** A row for each byte, high bit on the left. */
export function byteDiagram(stream: Stream): HTMLElement[] {
  const highToLow = range(8).reverse();
  const label = (text: string): HTMLElement => h('span', { class: 'byte-label' }, text);
  const ruler = h('div', { class: 'byte' }, label('bit'), highToLow.map(String).map(label), label('hex'));
  const rows = Array.from(stream.bytes, (value, byte) =>
    h(
      'div',
      { class: 'byte' },
      label(`[${byte}]`),
      highToLow.map((bit) => bitCell(stream, byte, bit)),
      label(hex(value)),
    ),
  );
  return [ruler, ...rows];
}
