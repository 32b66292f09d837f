// How many of a float32 search's ten best rows the searches of docs/recipes.md find, among real word embeddings.
import { nearest, pack, quantize, slice, type Tensor, take } from 'tensorbits';
import { openModelFile } from 'tensorbits/node';
import { hubFile, NO_HUB } from '../../scripts/lib/downloads.mjs';
import { randomWords } from '../data.js';
import { figure, table } from '../report.js';

const MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
/** The rows before this are unused tokens and single characters. */
const FIRST_WORD = 1996;
const QUERIES = 500;
const K = 10;

export async function report(): Promise<void> {
  const path = await hubFile(MODEL, 'model.safetensors');
  if (!path) return console.log(`\nThe recall was not measured: ${NO_HUB}`);
  const model = await openModelFile(path);
  const all = await model.tensors.find(({ name }) => name === 'embeddings.word_embeddings.weight')!.readFloat32();
  const words = slice(all, [[FIRST_WORD, all.shape[0]!]]);

  // The queries are held out, as each would otherwise find itself.
  const draws = randomWords(words.shape[0]!, 1);
  const shuffled = Int32Array.from(draws.keys()).sort((a, b) => draws[a]! - draws[b]!);
  const queries = Array.from(shuffled.subarray(0, QUERIES), (row) => take(words, row));
  const floats = take(words, shuffled.subarray(QUERIES));
  const int8 = quantize(floats, 'int8', { axis: 0 });
  const int4 = quantize(floats, 'int4', { blockSize: 32 });
  const signsOf = (vectors: Tensor) => pack(vectors, 'uint1', { threshold: 0 });
  const bits = signsOf(floats);

  const byCosine = (rows: Tensor) => (query: Tensor) => nearest(query, rows, { k: K, metric: 'cosine' }).indices.data;
  const byBits = (query: Tensor, k = K) => nearest(signsOf(query), bits, { k, metric: 'hamming' }).indices.data;
  const rescoring = (k: number) => (query: Tensor) => {
    const candidates = byBits(query, k);
    return byCosine(take(int8, candidates))(query).map((index) => candidates[index]!);
  };
  const searches = {
    float32: byCosine(floats),
    'int8 by row': byCosine(int8),
    'int4 in blocks of 32': byCosine(int4),
    bits: (query: Tensor) => byBits(query),
    'bits, then the best 100 in int8': rescoring(100),
    'bits, then the best 400 in int8': rescoring(400),
  };

  const row = table(
    `${QUERIES} words among ${floats.shape[0]} others of ${MODEL}`,
    'search',
    `recall of ${K}`,
    'ms a query',
  );
  const expected = queries.map(searches.float32);
  for (const [name, search] of Object.entries(searches)) {
    const start = performance.now();
    const found = queries.map((query) => search(query));
    const time = (performance.now() - start) / QUERIES;
    const hits = found.reduce((sum, rows, i) => sum + rows.filter((index) => expected[i]!.includes(index)).length, 0);
    row(name, (hits / (K * QUERIES)).toFixed(3), figure(time));
  }
}
