// Models with random weights and no tokenizer, with the tensors and keys that llama.cpp's loader asks of each architecture.
import { cast } from 'tensorbits';
import { sequence } from '../models/helpers.mjs';

const VOCABULARY = 64;
const CONTEXT = 64;
const HEADS = 4;
const EPSILON = Math.fround(1e-5);
const noise = Float32Array.from({ length: 2 ** 19 }, (_, i) => Math.sin(i * i) / 20);

const floats = (shape) => ({
  data: noise.subarray(
    0,
    shape.reduce((a, b) => a * b),
  ),
  shape,
});
/** As llama.cpp's converter leaves a model: matrices that are multiplied in float16, and the rest in float32. */
const isMultiplied = (name, shape) => shape.length > 1 && /(?<!_inp|conv1d|types|position_embd)\.weight$/.test(name);

function model(architecture, width, layers, keys, top, layer) {
  const shapes = [
    ...Object.entries({ 'token_embd.weight': [VOCABULARY, width], ...top }),
    // From the last layer to the first, as the mixes must not depend on the file's order.
    ...sequence(layers, (i) =>
      Object.entries(layer).map(([name, shape]) => [`blk.${layers - 1 - i}.${name}`, shape]),
    ).flat(),
  ];
  const own = {
    vocab_size: VOCABULARY,
    context_length: CONTEXT,
    embedding_length: width,
    feed_forward_length: width,
    block_count: layers,
    'attention.head_count': HEADS,
    'attention.layer_norm_rms_epsilon': EPSILON,
    'attention.layer_norm_epsilon': EPSILON,
    ...keys,
  };
  return {
    tensors: shapes.map(([name, shape]) => [
      name,
      isMultiplied(name, shape) ? cast(floats(shape), 'float16') : floats(shape),
    ]),
    metadata: {
      'general.architecture': architecture,
      'general.file_type': 1,
      'tokenizer.ggml.model': 'none',
      'tokenizer.ggml.token_type_count': 2,
      ...Object.fromEntries(Object.entries(own).map(([key, value]) => [`${architecture}.${key}`, value])),
    },
  };
}

const named = (names, shape) => Object.fromEntries(names.split(' ').map((name) => [name, shape]));
const head = (width) => ({ 'output_norm.weight': [width], 'output.weight': [VOCABULARY, width] });
const ONE_SHARED_HEAD = { 'attention.head_count_kv': 1 };
const attention = (width) => ({
  ...named('attn_q.weight attn_output.weight', [width, width]),
  ...named('attn_k.weight attn_v.weight', [width / HEADS, width]),
});
const experts = (count, width) => ({
  'ffn_gate_inp.weight': [count, width],
  ...named('ffn_gate_exps.weight ffn_down_exps.weight ffn_up_exps.weight', [count, width, width]),
});
const llamaLayer = (width, network = named('ffn_gate.weight ffn_down.weight ffn_up.weight', [width, width])) => ({
  ...named('attn_norm.weight ffn_norm.weight', [width]),
  ...attention(width),
  ...network,
});

export const RUNNABLE = {
  llama: () => model('llama', 256, 9, ONE_SHARED_HEAD, head(256), llamaLayer(256)),
  'llama with tied embeddings': () =>
    model('llama', 256, 2, ONE_SHARED_HEAD, { 'output_norm.weight': [256] }, llamaLayer(256)),
  'llama with rows that are not whole K blocks': () =>
    model('llama', 192, 8, ONE_SHARED_HEAD, head(192), llamaLayer(192)),
  'llama with experts': () =>
    model(
      'llama',
      256,
      2,
      { ...ONE_SHARED_HEAD, expert_count: 8, expert_used_count: 2 },
      head(256),
      llamaLayer(256, experts(8, 256)),
    ),
  BERT: () =>
    model(
      'bert',
      256,
      2,
      { ...ONE_SHARED_HEAD, 'attention.causal': false },
      {
        'token_types.weight': [2, 256],
        'position_embd.weight': [CONTEXT, 256],
        ...named('token_embd_norm.weight token_embd_norm.bias', [256]),
      },
      {
        ...attention(256),
        ...named('ffn_up.weight ffn_down.weight', [256, 256]),
        ...named(
          'attn_output_norm.weight attn_output_norm.bias layer_output_norm.weight layer_output_norm.bias',
          [256],
        ),
      },
    ),
  'gpt-oss': () =>
    model(
      'gpt-oss',
      256,
      2,
      {
        ...ONE_SHARED_HEAD,
        expert_count: 4,
        expert_used_count: 2,
        expert_feed_forward_length: 256,
        'attention.sliding_window': 16,
      },
      head(256),
      {
        ...named('attn_norm.weight post_attention_norm.weight attn_output.bias', [256]),
        ...attention(256),
        'attn_sinks.weight': [HEADS],
        ...experts(4, 256),
        'ffn_gate_inp.bias': [4],
        ...named('ffn_gate_exps.bias ffn_down_exps.bias ffn_up_exps.bias', [4, 256]),
      },
    ),
  Mamba: () =>
    model(
      'mamba',
      256,
      2,
      {
        'attention.head_count': 0,
        feed_forward_length: 0,
        'ssm.conv_kernel': 4,
        'ssm.inner_size': 512,
        'ssm.state_size': 32,
        'ssm.time_step_rank': 16,
      },
      head(256),
      {
        'attn_norm.weight': [256],
        'ssm_in.weight': [1024, 256],
        'ssm_conv1d.weight': [512, 4],
        'ssm_x.weight': [80, 512],
        'ssm_dt.weight': [512, 16],
        ssm_a: [512, 32],
        ...named('ssm_conv1d.bias ssm_dt.bias ssm_d', [512]),
        'ssm_out.weight': [256, 512],
      },
    ),
};

const thin = (names) => named(names, [2, 256]);

/** Only names and keys, for the rules of the mixes that no small model meets. */
export const OUTLINES = {
  Falcon: () =>
    model('falcon', 256, 32, ONE_SHARED_HEAD, head(256), thin('attn_qkv.weight attn_output.weight ffn_down.weight')),
  'llama of 80 layers': () => model('llama', 256, 80, ONE_SHARED_HEAD, {}, thin('attn_v.weight ffn_down.weight')),
  'llama of 80 layers that share no heads': () => model('llama', 256, 80, {}, {}, thin('attn_v.weight')),
  'names that are kept': () =>
    model(
      'llama',
      256,
      1,
      {},
      { 'cls.output.weight': [1, 256], ...thin('per_layer_model_proj.weight v.patch_embd.weight') },
      {
        ...thin('attn_q_norm.weight time_mix_w1.weight time_mix_key.weight time_mix_decay_w2.weight attn_rel_b.weight'),
        ...thin('shortconv.conv.weight altup_router.weight laurel_l.weight ssm_conv1d_q.weight attn_kv_b.weight'),
      },
    ),
};
