import { type BitOrder, type PackedDType, type PackOptions, pack, unpack } from 'tensorbits';
import { plural } from '../../text/format.js';
import { parseHexBytes, parseNumbers } from '../../text/parse.js';
import { importLine, literal, logLine } from '../../text/snippet.js';
import { CodePanel } from '../../ui/code-panel.js';
import { h } from '../../ui/dom.js';
import { type Field, fieldRow, keepUpdated, selectField, sliderField, textField } from '../../ui/fields.js';
import { card, note, viewHeading } from '../../ui/layout.js';
import { moveFocusWithArrows } from '../../ui/pointing.js';
import { byteDiagram, hex, linkToValue, VALUE_NAMES } from './byte-diagram.js';

const ORDERS: [BitOrder, string][] = [
  ['lsb', 'First value in the low bits. ONNX, TFLite.'],
  ['msb', 'First value in the high bits. NumPy, PNG.'],
  ['mindspore', 'As msb, each byte mirrored. MindSpore Lite.'],
];

function valueChip(value: number, index: number, width: number): HTMLElement {
  const binary = BigInt.asUintN(width, BigInt(value)).toString(2).padStart(width, '0');
  const name = h('b', {}, `${VALUE_NAMES[index]} = ${value}`);
  return linkToValue(h('li', { class: 'chip tinted' }, name, h('small', {}, binary)), index);
}

export function bitsView(): HTMLElement {
  const values = textField('Values', '7, 8, 19, 0, 31, 12');
  const width = sliderField('Bits per value', { min: 1, max: 32, value: 5 });
  const sign = selectField('Sign', [
    ['uint', 'Unsigned'],
    ['int', 'Signed'],
  ]);
  const overflow = selectField('Out of range', ['throw', 'clamp', 'wrap']);
  const columns = ORDERS.map(([order, summary]) => ({
    order,
    summary,
    bytes: textField(`${order} bytes, in hex`, ''),
    diagram: h('div', { class: 'bytes' }),
  }));
  const chips = h('ul', { class: 'chips', 'aria-label': 'Stored values' });
  const size = note();
  const code = new CodePanel();
  let count = 0;

  function valuesFromBytes(text: string, bitOrder: BitOrder, dtype: PackedDType): number[] {
    const data = parseHexBytes(text);
    // While the bytes still fit the values on screen, their spare bits are not taken for further values.
    const keepsCount = data.length === Math.ceil((count * Number(width.value)) / 8);
    const found = [...unpack({ data, dtype, bitOrder, shape: keepsCount ? [count] : undefined }).data];
    if (found.length === 0) throw new Error(`One ${dtype} value needs more than ${plural(data.length, 'byte')}.`);
    if (found.length > VALUE_NAMES.length) throw new Error(`This picture has room for ${VALUE_NAMES.length} values.`);
    return found;
  }

  function update(edited?: Field): void {
    const bits = Number(width.value);
    const dtype = `${sign.value}${bits}` as PackedDType;
    const source = columns.find(({ bytes }) => bytes === edited);
    if (source) values.value = valuesFromBytes(source.bytes.value, source.order, dtype).join(', ');
    const numbers = values.read((text) => parseNumbers(text, VALUE_NAMES.length));
    const options = overflow.value === 'throw' ? {} : { overflow: overflow.value as PackOptions['overflow'] };
    const packed = values.read(() => pack(numbers, dtype, options));
    const stored = [...unpack(packed).data];
    count = stored.length;

    const lines = [importLine('pack', 'unpack'), '', `const values = ${literal(numbers)};`];
    for (const { order, bytes, diagram } of columns) {
      const { data } = pack(numbers, dtype, { ...options, bitOrder: order });
      if (bytes !== edited) bytes.value = Array.from(data, hex).join(' ');
      diagram.replaceChildren(...byteDiagram({ bytes: data, order, width: bits, count }));
      lines.push(`const ${order} = pack(values, '${dtype}', ${literal({ bitOrder: order, ...options })});`);
      lines.push(logLine(`${order}.data`, data));
    }
    const items = stored.map((value, index) => valueChip(value, index, bits));
    moveFocusWithArrows(items);
    chips.replaceChildren(...items);
    const spare = plural(packed.data.length * 8 - count * bits, 'spare bit');
    size.textContent = `${plural(count, `${dtype} value`)} in ${plural(packed.data.length, 'byte')}, with ${spare}. Below, a0 is the lowest bit of a.`;
    code.show([...lines, logLine('unpack(lsb).data', stored)]);
  }

  values.element.classList.add('wide');
  keepUpdated([values, width, sign, overflow, ...columns.map(({ bytes }) => bytes)], update);
  return h(
    'div',
    { class: 'stack' },
    viewHeading('Bits', 'See where each bit of each value lands. Edit the bytes to unpack them again.'),
    h('div', { class: 'card' }, fieldRow(values, width, sign, overflow), chips, size),
    h(
      'div',
      { class: 'columns' },
      columns.map(({ order, summary, bytes, diagram }) => card(order, note(summary), bytes.element, diagram)),
    ),
    code.element,
  );
}
