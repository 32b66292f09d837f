import { type PackedDType, type PackOptions, pack, unpack } from 'tensorbits';
import { plural } from '../../text/format.js';
import { parseBytes, parseWholeNumbers } from '../../text/parse.js';
import { importLine, literal, logLine } from '../../text/snippet.js';
import type { Address } from '../../ui/address.js';
import { CodePanel } from '../../ui/code-panel.js';
import { button, h } from '../../ui/dom.js';
import {
  attempt,
  enter,
  type Field,
  fieldRow,
  keepInAddress,
  selectField,
  sliderField,
  textField,
} from '../../ui/fields.js';
import { card, note, viewHeading } from '../../ui/layout.js';
import { moveFocusWithArrows } from '../../ui/pointing.js';
import { byteDiagram, hex, linkToValue, VALUE_NAMES } from './byte-diagram.js';
import { isDefinedFor, ORDERS, ownersOf } from './orders.js';
import { valuesOfBytes } from './unpacking.js';

/** Pixels to show each camera format with, by its bits. */
const CAMERA_FRAMES = [
  { name: 'RAW10, Mono10Packed', bits: 10, pixels: '1023, 1, 513, 342' },
  { name: 'RAW12, Mono12Packed', bits: 12, pixels: '531, 1620, 4095, 9' },
  { name: 'RAW14', bits: 14, pixels: '16383, 1, 8193, 5462' },
];

function valueChip(value: number, index: number, width: number): HTMLElement {
  const binary = BigInt.asUintN(width, BigInt(value)).toString(2).padStart(width, '0');
  const name = h('b', {}, `${VALUE_NAMES[index]} = ${value}`);
  return linkToValue(h('li', { class: 'chip tinted' }, name, h('small', {}, binary)), index);
}

export function bitsView(address: Address): HTMLElement {
  const values = textField('Values', '7, 8, 19, 0, 31, 12');
  const width = sliderField('Bits per value', { min: 1, max: 32, value: 5 });
  const sign = selectField('Sign', [
    ['uint', 'Unsigned'],
    ['int', 'Signed'],
  ]);
  const overflow = selectField('Out of range', [
    ['throw', 'Refuse'],
    ['clamp', 'Clamp'],
    ['wrap', 'Wrap'],
  ]);
  const columns = ORDERS.map((order) => {
    const bytes = textField(`${order.order} bytes, in hex or as [decimal]`, '');
    const diagram = h('div', { class: 'bytes' });
    return { ...order, bytes, diagram, element: card(order.order, note(order.summary), bytes.element, diagram) };
  });
  const chips = h('ul', { class: 'chips', 'aria-label': 'Stored values' });
  const size = note();
  const code = new CodePanel();
  const fields = [values, width, sign, overflow, ...columns.map(({ bytes }) => bytes)];
  /** The bytes that were typed last, unless values have been typed since. All else is worked out from them. */
  let source: (typeof columns)[number] | undefined;
  let typedCount: number | undefined;

  function onEdit(edited: Field): void {
    source = edited === values ? undefined : (columns.find(({ bytes }) => bytes === edited) ?? source);
    if (source && edited === width) typedCount = undefined;
    attempt(fields, edited, update);
    address.save({ order: source?.order, bytes: source?.bytes.value, count: source && typedCount?.toString() });
  }

  function restore(): void {
    source = columns.find(({ order }) => order === address.get('order'));
    if (source) source.bytes.value = address.get('bytes') ?? '';
    typedCount = Number(address.get('count')) || undefined;
    attempt(fields, values, update);
  }

  function update(): void {
    const bits = Number(width.value);
    const dtype = `${sign.value}${bits}` as PackedDType;
    for (const column of columns) column.element.hidden = !isDefinedFor(column, dtype);
    if (source?.element.hidden) source = undefined;
    const typedBytes = source?.bytes.read(parseBytes);
    if (source && typedBytes) {
      const layout = { bitOrder: source.order, width: bits };
      values.value = source.bytes.read(() => valuesOfBytes(typedBytes, dtype, layout, typedCount)).join(', ');
    }
    const numbers = values.read((text) => parseWholeNumbers(text, VALUE_NAMES.length));
    const options = overflow.value === 'throw' ? {} : { overflow: overflow.value as PackOptions['overflow'] };
    const packed = values.read(() => pack(numbers, dtype, options));
    const stored = Array.from(unpack(packed).data, Number);
    const count = stored.length;
    if (!source) typedCount = count;

    const lines = [importLine('pack', 'unpack'), '', `const values = ${literal(numbers)};`];
    for (const { order, bytes, diagram } of columns.filter(({ element }) => !element.hidden)) {
      const { data } = pack(numbers, dtype, { ...options, bitOrder: order });
      const isSource = order === source?.order;
      if (!isSource) bytes.value = Array.from(data, hex).join(' ');
      // Typed bytes are drawn as they are, with whatever their spare bits hold.
      diagram.replaceChildren(
        ...byteDiagram((isSource && typedBytes) || data, ownersOf(count, { bitOrder: order, width: bits })),
      );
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

  const cameras = CAMERA_FRAMES.map(({ name, bits, pixels }) =>
    button(name, () =>
      enter([
        [values, pixels],
        [sign, 'uint'],
        [width, String(bits)],
      ]),
    ),
  );
  values.element.classList.add('wide');
  for (const field of fields) field.input.addEventListener('input', () => onEdit(field));
  keepInAddress(address, { values, width, sign, overflow }, restore);
  return h(
    'div',
    { class: 'stack' },
    viewHeading('Bits', 'See where each bit of each value lands. Edit the bytes to unpack them again.'),
    h(
      'div',
      { class: 'card' },
      fieldRow(values, width, sign, overflow),
      chips,
      size,
      h(
        'div',
        { class: 'buttons small', role: 'group', 'aria-label': 'Camera frames' },
        note('Camera frames:'),
        cameras,
      ),
    ),
    [true, false].map((isCamera) =>
      h(
        'div',
        { class: 'columns' },
        columns.flatMap(({ widths, element }) => (Boolean(widths) === isCamera ? element : [])),
      ),
    ),
    code.element,
  );
}
