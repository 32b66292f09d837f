// Makes a float16 GGUF of a small published model, as llama.cpp's converter would, which needs PyTorch.
import { readFileSync } from 'node:fs';
import { cast, reshape, type Tensor, transpose } from 'tensorbits';
import { openModelFile, saveModelFile } from 'tensorbits/node';
import { hubFile } from '../scripts/lib/downloads.mjs';

export const REPOSITORY = 'HuggingFaceTB/SmolLM2-135M-Instruct';
const [NORMAL_TOKEN, CONTROL_TOKEN] = [1, 3];

const NAMES = {
  'model.embed_tokens': 'token_embd',
  'model.norm': 'output_norm',
  'model.layers': 'blk',
  input_layernorm: 'attn_norm',
  post_attention_layernorm: 'ffn_norm',
  'self_attn.q_proj': 'attn_q',
  'self_attn.k_proj': 'attn_k',
  'self_attn.v_proj': 'attn_v',
  'self_attn.o_proj': 'attn_output',
  'mlp.gate_proj': 'ffn_gate',
  'mlp.up_proj': 'ffn_up',
  'mlp.down_proj': 'ffn_down',
};

/** Transformers rotates the two halves of a head against each other, and llama.cpp rotates neighbours. */
function interleaved(weights: Tensor, heads: number): Tensor {
  return reshape(transpose(reshape(weights, [heads, 2, -1, weights.shape[1]!]), [0, 2, 1, 3]), weights.shape);
}

/** Gives false if the model cannot be downloaded. */
export async function writePublishedLlama(path: string): Promise<boolean> {
  const files = await Promise.all(
    ['model.safetensors', 'config.json', 'tokenizer.json'].map((name) => hubFile(REPOSITORY, name)),
  );
  if (files.includes(undefined)) return false;
  const [config, tokenizer] = files.slice(1).map((file) => JSON.parse(readFileSync(file!, 'utf8')));

  const tensors: [string, Tensor][] = [];
  for (const tensor of (await openModelFile(files[0]!)).tensors) {
    const name = Object.entries(NAMES).reduce((name, [from, to]) => name.replace(from, to), tensor.name);
    const weights = cast(await tensor.read(), tensor.shape.length > 1 ? 'float16' : 'float32');
    const heads = name.includes('attn_q') ? config.num_attention_heads : config.num_key_value_heads;
    tensors.push([name, /attn_[qk]/.test(name) ? interleaved(weights, heads) : weights]);
  }

  const tokens: string[] = [];
  for (const [token, id] of Object.entries<number>(tokenizer.model.vocab)) tokens[id] = token;
  const controls = new Set(tokenizer.added_tokens.map(({ id }: { id: number }) => id));
  const metadata = {
    'general.architecture': 'llama',
    'general.file_type': 1,
    'llama.block_count': config.num_hidden_layers,
    'llama.context_length': config.max_position_embeddings,
    'llama.embedding_length': config.hidden_size,
    'llama.feed_forward_length': config.intermediate_size,
    'llama.attention.head_count': config.num_attention_heads,
    'llama.attention.head_count_kv': config.num_key_value_heads,
    'llama.attention.layer_norm_rms_epsilon': Math.fround(config.rms_norm_eps),
    'llama.rope.freq_base': cast(config.rope_theta, 'float32'),
    'tokenizer.ggml.model': 'gpt2',
    'tokenizer.ggml.pre': 'smollm',
    'tokenizer.ggml.tokens': tokens,
    'tokenizer.ggml.token_type': tokens.map((_, id) => (controls.has(id) ? CONTROL_TOKEN : NORMAL_TOKEN)),
    'tokenizer.ggml.merges': tokenizer.model.merges.map((pair: string | string[]) => [pair].flat().join(' ')),
    'tokenizer.ggml.bos_token_id': config.bos_token_id,
    'tokenizer.ggml.eos_token_id': config.eos_token_id,
  };
  await saveModelFile(path, tensors, { metadata });
  return true;
}
