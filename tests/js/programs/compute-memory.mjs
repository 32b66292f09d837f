// Prints how many MiB it takes, at the peak, to compute on a table of about 128 MiB in the named form.
import { linear, nearest, summarize, topK } from 'tensorbits';

const COLUMNS = 1024;
const BYTES = 2 ** 27;

const TABLES = {
  int8(bytes) {
    const rows = bytes / COLUMNS;
    return {
      data: new Int8Array(bytes).fill(3),
      shape: [rows, COLUMNS],
      scale: new Float32Array(rows).fill(2),
      axis: 0,
    };
  },
  blocks(bytes) {
    const rows = Math.ceil(bytes / 1088);
    return { data: new Uint8Array(rows * 1088).fill(0x21), ggmlType: 'Q8_0', shape: [rows, COLUMNS] };
  },
  csr(bytes) {
    const indices = new Int32Array(bytes / 8);
    const segments = new Int32Array(indices.length / 64 + 1);
    for (let i = 0; i < indices.length; i++) indices[i] = (i % 64) * 16;
    for (let i = 0; i < segments.length; i++) segments[i] = i * 64;
    const levels = [
      { format: 'dense', size: segments.length - 1 },
      { format: 'csr', size: COLUMNS, segments, indices },
    ];
    return { values: new Float32Array(indices.length).fill(1), levels };
  },
};

function computeOn(table) {
  const x = new Float32Array(COLUMNS).fill(1);
  topK(linear(x, table), 10);
  nearest(x, table, { metric: 'euclidean' });
  summarize(table);
}

const make = TABLES[process.argv[2]];
// Compiling the kernels takes memory too.
computeOn(make(BYTES / 32));
const table = make(BYTES);
const before = process.memoryUsage.rss() / 2 ** 20;
computeOn(table);
console.log(process.resourceUsage().maxRSS / 1024 - before);
