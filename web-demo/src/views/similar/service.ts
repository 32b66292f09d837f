import { type Metric, nearest, reshape, TensorError, take, toArray } from 'tensorbits';
import type { ModelTensor } from 'tensorbits/models';
import type { ModelSource } from '../../model/types.js';
import { modelOf, tokensOf } from '../../model/worker/open.js';
import { matrixShapeOf } from '../../numeric.js';
import { Fault, type ReportProgress } from '../../workers/protocol.js';

/** Browsers coarsen their clocks, so a quick search is repeated for this long. */
const TIMED_MILLISECONDS = 25;
/** How SentencePiece and byte-level BPE write the space before a word. */
const WORD_STARTS = ['', '▁', 'Ġ'];

export interface Search {
  source: ModelSource;
  index: number;
  row: number;
  metric: Metric;
  k: number;
}

export interface Neighbour {
  row: number;
  score: number;
  token: string | undefined;
}

export interface Found {
  neighbours: Neighbour[];
  token: string | undefined;
  milliseconds: number;
  isExpanded: boolean;
}

type Table = { matrix: Parameters<typeof nearest>[1]; isExpanded: boolean };

let last: (Table & { tensor: ModelTensor }) | undefined;

async function readTable(tensor: ModelTensor): Promise<Table> {
  const shape = matrixShapeOf(tensor.shape);
  const stored = await tensor.readStored();
  try {
    return { matrix: tensor.shape.length === 2 ? stored : reshape(stored, shape), isExpanded: false };
  } catch (error) {
    // Scales along a later axis, as a depthwise convolution has, fit no matrix.
    if (!(error instanceof TensorError) || error.code === 'LIMIT') throw error;
    return { matrix: reshape(await tensor.readFloat32(), shape), isExpanded: true };
  }
}

function timed<Result>(run: () => Result): { result: Result; milliseconds: number } {
  // The first run may include compiling.
  const result = run();
  const start = performance.now();
  for (let runs = 1; ; runs++) {
    run();
    const elapsed = performance.now() - start;
    if (elapsed >= TIMED_MILLISECONDS) return { result, milliseconds: elapsed / runs };
  }
}

export const similarService = {
  async search({ source, index, row, metric, k }: Search, report: ReportProgress): Promise<Found> {
    const tensor = (await modelOf(source)).tensors[index] as ModelTensor;
    const model = await modelOf(source, report, tensor.byteLength + tensor.parameterByteLength);
    if (last?.tensor !== tensor) {
      last = undefined;
      last = { tensor, ...(await readTable(tensor)) };
    }
    const { matrix, isExpanded } = last;
    const [query] = toArray(take(matrix, [row])) as number[][];
    const { result, milliseconds } = timed(() => nearest(query as number[], matrix, { k, metric }));
    const tokens = tokensOf(model).length === matrixShapeOf(tensor.shape)[0] ? tokensOf(model) : [];
    const neighbours = Array.from(result.indices.data, (each, place) => {
      return { row: each, score: result.scores.data[place] as number, token: tokens[each] };
    });
    return { neighbours, token: tokens[row], milliseconds, isExpanded };
  },

  async findToken({ source, text }: { source: ModelSource; text: string }): Promise<number> {
    const tokens = tokensOf(await modelOf(source));
    const spellings = [text, ...WORD_STARTS.map((start) => start + text.trim())];
    const row = spellings.map((spelling) => tokens.indexOf(spelling)).find((found) => found >= 0);
    if (row === undefined)
      throw new Fault(`This model has no token “${text}”. Try a shorter or more common word.`, 'token');
    return row;
  },
};
