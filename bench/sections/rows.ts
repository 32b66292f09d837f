// Cutting costs what it returns: a few rows of a large quantized table, beside as many of a small one.
import { type GgmlTensor, slice, take } from 'tensorbits';
import { GGML_TYPES } from '../../js/generated/tables.js';
import { randomWords } from '../data.js';
import { figure, table, verdict } from '../report.js';
import type { SectionOptions } from '../section.js';
import { race } from '../timing.js';

const COLUMNS = 4096;
const BLOCK = 32;
const PICKED = 50;
const CALLS_PER_ROUND = 100;
const TARGET_MS = 1;

function int4Table(bytes: number) {
  const rows = (2 * bytes) / COLUMNS;
  return {
    data: new Uint8Array(bytes).fill(0x21),
    dtype: 'int4',
    shape: [rows, COLUMNS],
    scale: { data: new Float32Array((rows * COLUMNS) / BLOCK).fill(0.5), shape: [rows, COLUMNS / BLOCK] },
    blockSize: BLOCK,
  } as const;
}

function blockTable(bytes: number): GgmlTensor {
  const { blockValues, blockBytes } = GGML_TYPES.Q4_K;
  const rowBytes = (COLUMNS / blockValues) * blockBytes;
  const rows = Math.ceil(bytes / rowBytes);
  return { ggmlType: 'Q4_K', shape: [rows, COLUMNS], data: new Uint8Array(rows * rowBytes).fill(0x21) };
}

type Table = ReturnType<typeof int4Table> | GgmlTensor;

const TABLES: Record<string, (bytes: number) => Table> = { int4: int4Table, Q4_K: blockTable };

const CUTS: Record<string, (from: Table) => () => unknown> = {
  slice: (from) => () => slice(from, [[-2 * PICKED, -PICKED]]),
  take(from) {
    const indices = randomWords(PICKED, 18).map((word) => word % from.shape[0]!);
    return () => take(from, indices);
  },
};

export async function report({ rounds }: SectionOptions): Promise<void> {
  const row = table(`${PICKED} rows of a table`, 'operation', 'ms from 1 GiB', 'over 1 MiB', 'target');
  for (const [form, tableOf] of Object.entries(TABLES)) {
    const [small, large] = [tableOf(2 ** 20), tableOf(2 ** 30)];
    for (const [name, cut] of Object.entries(CUTS)) {
      const times = await race({ small: cut(small), large: cut(large) }, rounds, CALLS_PER_ROUND);
      row(
        `${name} ${form}`,
        times.large.toFixed(3),
        figure(times.large / times.small),
        verdict(times.large < TARGET_MS),
      );
    }
  }
}
