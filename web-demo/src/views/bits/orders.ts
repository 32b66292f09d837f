import { type BitOrder, type PackedDType, pack } from 'tensorbits';
import { range } from '../../numeric.js';

export interface Order {
  order: BitOrder;
  summary: string;
  /** A camera's order is defined for unsigned pixels of these widths alone. */
  widths?: number[];
}

export const ORDERS: Order[] = [
  {
    order: 'mipi',
    widths: [10, 12, 14],
    summary: 'Each pixel’s high 8 bits, then the group’s low bits. MIPI CSI-2, V4L2.',
  },
  { order: 'gige', widths: [10, 12], summary: 'Two pixels’ low bits between their high bytes. GigE Vision.' },
  { order: 'lsb', summary: 'First value in the low bits. ONNX, TFLite.' },
  { order: 'msb', summary: 'First value in the high bits. NumPy, PNG.' },
  { order: 'mindspore', summary: 'As msb, each byte mirrored. MindSpore Lite.' },
];

export function isDefinedFor({ widths }: Order, dtype: PackedDType): boolean {
  return widths?.some((width) => dtype === `uint${width}`) ?? true;
}

export interface Layout {
  bitOrder: BitOrder;
  width: number;
}

export interface ValueBit {
  index: number;
  bit: number;
}

function packUnsigned(values: Uint32Array, { bitOrder, width }: Layout): Uint8Array {
  return pack(values, `uint${width}` as PackedDType, { bitOrder }).data;
}

export function byteLengthOf(count: number, layout: Layout): number {
  return packUnsigned(new Uint32Array(count), layout).length;
}

/** Whose bit lies at each place, 8 × byte + bit. The library itself shows that, by packing one set bit at a time. */
export function ownersOf(count: number, layout: Layout): Map<number, ValueBit> {
  const entries = range(count).flatMap((index) =>
    range(layout.width).map((bit) => {
      const bytes = packUnsigned(new Uint32Array(count).fill(2 ** bit, index, index + 1), layout);
      const byte = bytes.findIndex(Boolean);
      return [8 * byte + Math.log2(bytes[byte] as number), { index, bit }] as const;
    }),
  );
  return new Map(entries);
}
