import { GGML, writeGguf } from '../../models/writers/gguf.mjs';

export const TOKENS = ['<s>', '▁cat', '▁car', '▁kitten', '▁truck', '<b>\n'];
/** Each token's row points in this direction, in degrees, so the cosine of two rows is that of their angle. */
export const ANGLES = [180, 0, 80, 10, 95, 45];
const WIDTH = 256;

export const wave = (count) => Float32Array.from({ length: count }, (_, i) => Math.sin(i * i));

/** A GGUF file with embeddings and their tokens, a larger weight, and a norm. */
export function languageModel() {
  const rows = ANGLES.flatMap((degrees) =>
    Array.from({ length: WIDTH }, (_, column) => (column % 2 ? Math.sin : Math.cos)((degrees * Math.PI) / 180)),
  );
  const tensors = [
    { name: 'token_embd.weight', shape: [TOKENS.length, WIDTH], data: Float32Array.from(rows) },
    { name: 'blk.0.ffn_up.weight', shape: [32, WIDTH], data: wave(32 * WIDTH) },
    { name: 'output_norm.weight', shape: [WIDTH], data: wave(WIDTH) },
  ];
  const metadata = [
    ['general.architecture', 'string', 'llama'],
    ['llama.block_count', 'uint32', 1],
    ['tokenizer.ggml.tokens', 'array', ['string', TOKENS]],
  ];
  return writeGguf(
    tensors.map((tensor) => ({ ...tensor, type: GGML.F32 })),
    { metadata },
  );
}
