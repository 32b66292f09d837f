// What `convertModel` makes of a published sentence model, beside the publisher's own quantized file.
import { readFileSync } from 'node:fs';
import { convertModel, openModel } from 'tensorbits/models';
import { hubFile, NO_HUB } from '../../scripts/lib/downloads.mjs';
import { leastCosine, SENTENCE_MODEL, sentenceEmbedder } from '../../scripts/lib/sentences.mjs';
import { figure, table } from '../report.js';
import type { SectionOptions } from '../section.js';
import { race } from '../timing.js';

export async function report({ rounds }: SectionOptions): Promise<void> {
  const names = ['onnx/model.onnx', 'onnx/model_quantized.onnx', 'vocab.txt'];
  const [original, published, vocabulary] = await Promise.all(names.map((name) => hubFile(SENTENCE_MODEL, name)));
  if (!original || !published || !vocabulary) return console.log(`Skipped onnx: ${NO_HUB}`);

  const whole = readFileSync(original);
  const files = new Map<string, Uint8Array>([['original', whole]]);
  for (const to of ['float16', 'int8', 'int4'] as const) {
    const stream = convertModel(await openModel(whole), 'onnx', { to });
    files.set(to, new Uint8Array(await new Response(stream).arrayBuffer()));
  }
  files.set("the publisher's", readFileSync(published));

  const runs: Record<string, () => Promise<Float64Array[]>> = {};
  for (const [name, bytes] of files) runs[name] = (await sentenceEmbedder(bytes, vocabulary)).embed;
  const expected = await runs.original!();
  const times = await race(runs, Math.min(rounds, 5));
  const row = table(`${SENTENCE_MODEL} in onnxruntime-web`, 'file', 'MB', 'least cosine', "time over the original's");
  for (const [name, bytes] of files) {
    const cosine = leastCosine(await runs[name]!(), expected);
    row(name, figure(bytes.length / 1e6), cosine.toFixed(5), figure(times[name]! / times.original!));
  }
}
