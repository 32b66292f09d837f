// Embeds a few sentences with an ONNX export of all-MiniLM-L6-v2, for the interop suite and the benchmark.
import { readFileSync } from 'node:fs';
import * as ort from 'onnxruntime-web';

export const SENTENCE_MODEL = 'Xenova/all-MiniLM-L6-v2';

/** Each word is one token of the model's vocabulary, so no tokenizer is needed. */
const SENTENCES = [
  'the cat sat on the warm roof all afternoon .',
  'interest rates rose for the third time this year .',
  'how do i change the password on my account ?',
  'she plays the violin in a small orchestra .',
  'the rocket reached orbit eight minutes after launch .',
  'add the flour slowly and stir until smooth .',
  'thanks !',
  'after a long winter , the farmers in the valley planted wheat , corn and beans , and hoped that the river would not flood again .',
];

/**
 * Loads a model on one thread. `embed` gives each sentence's mean over its tokens.
 * @param {Uint8Array} model
 * @param {string} vocabularyPath
 */
export async function sentenceEmbedder(model, vocabularyPath) {
  ort.env.wasm.numThreads = 1;
  const session = await ort.InferenceSession.create(model);
  const vocabulary = readFileSync(vocabularyPath, 'utf8').split('\n');
  const feeds = SENTENCES.map((sentence) => {
    const ids = `[CLS] ${sentence} [SEP]`.split(' ').map((word) => vocabulary.indexOf(word));
    if (ids.includes(-1)) throw new Error(`a word of "${sentence}" is not one token`);
    const row = (/** @type {number[]} */ values) => new ort.Tensor('int64', values.map(BigInt), [1, ids.length]);
    return { input_ids: row(ids), attention_mask: row(ids.map(() => 1)), token_type_ids: row(ids.map(() => 0)) };
  });
  async function embed() {
    const embeddings = [];
    for (const feed of feeds) {
      const { data, dims } = /** @type {ort.Tensor} */ ((await session.run(feed)).last_hidden_state);
      const [, tokens = 0, width = 0] = dims;
      const mean = new Float64Array(width);
      for (let i = 0; i < data.length; i++) mean[i % width] = (mean[i % width] ?? 0) + Number(data[i]) / tokens;
      embeddings.push(mean);
    }
    return embeddings;
  }
  return { embed, release: () => session.release() };
}

/**
 * The least cosine between two embeddings of one sentence.
 * @param {Float64Array[]} some
 * @param {Float64Array[]} others
 */
export function leastCosine(some, others) {
  const cosines = some.map((one, sentence) => {
    const other = others[sentence] ?? [];
    return one.reduce((sum, value, i) => sum + value * (other[i] ?? 0), 0) / Math.hypot(...one) / Math.hypot(...other);
  });
  return Math.min(...cosines);
}
