// Products and searches in an arena beside native ggml and USearch, each on one thread. Both multiply 8-bit integers,
// where tensorbits keeps the accuracy of float32. conda-forge builds ggml without AVX, so its products are not its best.
import { type EncodableGgmlType, linear, nearest, quantizeGgml, type TypedArray } from 'tensorbits';
import { GGML_TYPES } from '../../js/generated/tables.js';
import { usearch } from '../../scripts/lib/peers.mjs';
import { randomBytes, randomFloats } from '../data.js';
import { randomWeights } from '../ggml-data.js';
import { agree } from '../measure.js';
import { NativePeer } from '../native-peer.js';
import { inNewArena, type Place } from '../placement.js';
import { figure, table } from '../report.js';
import type { SectionOptions } from '../section.js';
import { median, race } from '../timing.js';
import { K, tableRows, WIDTH } from '../workloads/compute.js';

interface Contest {
  name: string;
  /** What bench/peers/native.py calls it. */
  operation: string;
  prepare(
    side: number,
    place: Place,
  ): { inputs: TypedArray[]; library(): Float32Array | Int32Array; agrees(theirs: ArrayBuffer): boolean };
}

/** What rounding x to 8 bits may cost, on products of about 0.7. */
const GGML_TOLERANCE = 0.03;

function multiplying(type: EncodableGgmlType | 'float32'): Contest {
  return {
    name: `linear by ${type}; ggml`,
    operation: 'ggml_mul_mat',
    prepare(side, place) {
      const dense = { data: randomWeights(side * side), shape: [side, side] };
      const weights = place(type === 'float32' ? dense : quantizeGgml(dense, type));
      const x = place(randomFloats(side, 4));
      const library = (): Float32Array => linear(x, weights).data;
      return {
        inputs: [Uint8Array.of(type === 'float32' ? 0 : GGML_TYPES[type].id), x, weights.data],
        library,
        agrees: (theirs) => agree(new Float32Array(theirs), library(), GGML_TOLERANCE),
      };
    },
  };
}

function searching(dtype: 'int8' | 'uint1', metric: 'cosine' | 'hamming'): Contest {
  return {
    name: `nearest in ${dtype}, ${metric}; USearch`,
    operation: `usearch.${metric}`,
    prepare(side, place) {
      const rows = tableRows(side);
      const rowBytes = dtype === 'int8' ? WIDTH : WIDTH / 8;
      const query = place({ data: randomBytes(rowBytes, 4), dtype });
      const embeddings = place({ data: randomBytes(rows * rowBytes, 6), dtype, shape: [rows, WIDTH] });
      return {
        inputs: [query.data, embeddings.data],
        library: () => nearest(query, embeddings, { k: K, metric }).indices.data,
        agrees(theirs) {
          // Ties may go either way, so the rows are compared by their scores.
          const among = { data: new Uint8Array(rows), dtype: 'bool' } as const;
          for (const row of new Int32Array(theirs)) among.data[row] = 1;
          return agree(
            nearest(query, embeddings, { metric, among }).scores.data,
            nearest(query, embeddings, { metric }).scores.data,
          );
        },
      };
    },
  };
}

const CONTESTS = [
  ...(['Q4_0', 'Q8_0', 'Q4_K', 'Q5_K', 'Q6_K', 'MXFP4', 'float32'] as const).map(multiplying),
  searching('int8', 'cosine'),
  searching('uint1', 'hamming'),
];

export async function report({ filter, side, rounds }: SectionOptions): Promise<void> {
  const peer = new NativePeer(usearch());
  try {
    const row = table('Products and searches beside native code, in ms', 'call; peer', 'native', 'arena', 'x native');
    for (const { name, operation, prepare } of CONTESTS.filter(({ name }) => filter.test(name))) {
      const { inputs, library, agrees } = prepare(side, inNewArena());
      const theirs = await peer.prepare(operation, inputs, library().byteLength);
      if (!theirs || !agrees(theirs)) throw new Error(`${name}: tensorbits and ${operation} disagree`);
      const peerTimes: number[] = [];
      const { arena } = await race({ arena: library, peer: async () => peerTimes.push(await peer.run()) }, rounds);
      const native = median(peerTimes.slice(-rounds));
      row(name, ...[native, arena, arena / native].map(figure));
    }
  } finally {
    peer.close();
  }
}
