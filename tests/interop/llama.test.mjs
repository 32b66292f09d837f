// llama.cpp runs the models that are converted, and its quantizer gives each tensor the same type.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { test } from 'node:test';
import { convertModel } from 'tensorbits/models';
import { openModelFile } from 'tensorbits/node';
import { nativePeers } from '../../scripts/lib/peers.mjs';
import { workspace } from '../cli/support.mjs';
import { OUTLINES, RUNNABLE } from './tiny-models.mjs';

const { bin, env } = nativePeers();
const MIXES = ['Q4_K_S', 'Q4_K_M', 'Q5_K_S', 'Q5_K_M'];

function llama(program, ...args) {
  const { status, stdout, stderr } = spawnSync(join(bin, `llama-${program}`), args, { env, encoding: 'utf8' });
  assert.equal(status, 0, `${args.join(' ')}\n${stderr.slice(-2000)}`);
  return stdout;
}

/** One run takes all the models, as starting it costs more than they do. */
function assertRun(paths, ...more) {
  const options = ['-p', '4', '-n', '0', '-r', '1', '-t', '1', '--no-warmup', '-o', 'json', '-v', ...more];
  const results = JSON.parse(llama('bench', '-m', paths.join(), ...options));
  assert.deepEqual(
    results.map((result) => result.avg_ts > 0 && result.model_filename),
    paths,
  );
}

async function sourceIn(context, make) {
  const { tensors, metadata } = make();
  const space = await workspace(context, { 'source.gguf': tensors }, { metadata });
  const model = await openModelFile(space.path('source.gguf'));
  async function convert(to) {
    await writeFile(space.path(`${to}.gguf`), convertModel(model, 'gguf', { to }));
    return space.path(`${to}.gguf`);
  }
  return { ...space, convert };
}

async function outlineOf(path) {
  const { tensors, metadata } = await openModelFile(path);
  return { metadata, types: Object.fromEntries(tensors.map(({ name, stored }) => [name, stored.dtype])) };
}

async function assertAsLlama({ path, convert }, to, ...flags) {
  llama('quantize', ...flags, path('source.gguf'), path('peer.gguf'), to, '1');
  assert.deepEqual(await outlineOf(await convert(to)), await outlineOf(path('peer.gguf')), to);
}

for (const [name, make] of Object.entries({ ...RUNNABLE, ...OUTLINES })) {
  test(`the mixes of ${name} have llama-quantize's types and metadata`, async (context) => {
    const space = await sourceIn(context, make);
    for (const mix of MIXES) await assertAsLlama(space, mix);
  });
}

for (const [name, make] of Object.entries(RUNNABLE)) {
  test(`llama.cpp runs ${name} in each kind of type`, async (context) => {
    const { convert } = await sourceIn(context, make);
    const paths = [];
    for (const to of ['Q4_K', 'Q4_K_M', 'Q8_0', 'MXFP4', 'float16', 'bfloat16', 'float32'])
      paths.push(await convert(to));
    assertRun(paths, ...(name === 'BERT' ? ['-embd', '1'] : []));
  });
}

test('a type alone is what llama-quantize calls pure', async (context) => {
  const space = await sourceIn(context, RUNNABLE['gpt-oss']);
  for (const to of ['Q4_0', 'Q4_1', 'Q5_0', 'Q5_1', 'Q8_0', 'Q6_K']) await assertAsLlama(space, to, '--pure');
});

test('llama.cpp runs a model in parts, and one that has been in safetensors', async (context) => {
  const { text, path, folder } = await sourceIn(context, RUNNABLE['llama with tied embeddings']);
  await text('convert', 'source.gguf', 'part.gguf', '--to', 'Q8_0', '--split-size', '200K');
  const parts = readdirSync(folder).filter((name) => name.startsWith('part-'));
  assert.ok(parts.length > 3 && parts.every((name) => statSync(path(name)).size <= 200_000));
  // The first of these has only the metadata.
  await text('convert', 'source.gguf', 'tiny.gguf', '--split-size', '1K');
  await text('convert', 'source.gguf', 'a.safetensors', '--to', 'Q4_K_M');
  await text('convert', 'a.safetensors', 'back.gguf');
  assertRun([parts[0], readdirSync(folder).find((name) => name.startsWith('tiny-00001')), 'back.gguf'].map(path));
});
