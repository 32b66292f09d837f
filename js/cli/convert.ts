import { stat } from 'node:fs/promises';
import { TensorError } from '../api.js';
import { CONVERTIBLE_FORMATS, type Conversion, type ConversionRequest } from '../models/convert/conversion.js';
import { planConversion } from '../models/convert/plan.js';
import { ggmlTargets, readTarget } from '../models/convert/target.js';
import { insistOnMatch, matching, weightsOf } from '../models/convert/weights.js';
import { unlessAborted } from '../models/io/abort.js';
import { quote, within } from '../models/io/errors.js';
import { listingOf } from '../models/tensors/model-tensor.js';
import type { Model } from '../models/tensors/types.js';
import { formatOfPath, refuseExisting, replaceFiles, unfinishedBeside } from '../node/replace-file.js';
import { type Command, patternsOf, readCount, THREADS_HELP } from './command.js';
import { open, originOf } from './models.js';
import { Pool } from './pool.js';
import { withProgress } from './progress.js';
import { summaryOf } from './summary.js';

/** Powers of 1000, as in llama.cpp, or with `i` of 1024. */
function readSize(text: string): number {
  const [, digits, prefix = '', binary] = /^\s*(\d+\.?\d*)\s*(?:([KMG])(i)?)?B?\s*$/i.exec(text) ?? [];
  const size = Math.floor(Number(digits) * (binary ? 1024 : 1000) ** ['', 'K', 'M', 'G'].indexOf(prefix.toUpperCase()));
  if (!(size >= 1)) throw new Error(`--split-size is '${text}'; expected a size such as 500M, 2G or 512MiB`);
  return size;
}

/** A further `--match` would add to those that are given, so the advice replaces them. */
function adviceToLeaveOut(name: string, match: readonly RegExp[]): string {
  const others = `^(?!${name.replace(/[^\w/-]/g, '.')}$)`;
  if (match.length === 0) return `. To leave it out, add --match '${others}'`;
  const given = match.map(({ source }) => source.replaceAll("'", '\\x27')).join('|');
  return `. To leave it out, give only --match '${others}.*(?:${given})'`;
}

const identityOf = (path: string): Promise<string | undefined> =>
  stat(path, { bigint: true }).then(
    ({ dev, ino }) => `${dev} ${ino}`,
    () => undefined,
  );

/** `inputs` grows as the model's files are opened. */
async function refuseToOverwrite(path: string, { tensors }: Model, inputs: readonly string[]): Promise<void> {
  const out = await identityOf(path);
  if (!out) return;
  // External data is opened by its first read.
  await Promise.allSettled(tensors.map((tensor) => listingOf(tensor)?.values.read(0, 0)));
  if ((await Promise.all(inputs.map(identityOf))).includes(out))
    throw new Error(`${quote(path)} is a file of the input; expected another path for OUT`);
}

function write({ files, tensors }: Conversion, mayReplace: boolean, signal: AbortSignal): Promise<void> {
  const total = tensors.reduce((sum, { byteLength }) => sum + byteLength, 0);
  return withProgress('Converting', total, (progress) => {
    async function* counted(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
      for await (const chunk of chunks) {
        progress.advance(chunk.length);
        yield chunk;
      }
    }
    return replaceFiles(
      files.map(({ name, chunks }) => ({ path: name, chunks: counted(chunks) })),
      mayReplace,
      signal,
    );
  });
}

export const convert: Command = {
  operands: ['MODEL', 'OUT'],
  summary: 'Writes a model as .safetensors, .gguf, .onnx, .npz or .npy, by the ending of OUT.',
  details: `Decoded weights get their plain names, and their scales are left out. The summary names each tensor that is not as
was asked, such as vectors and integers, and says why.

  --to TYPE          float32, float16 or bfloat16; a dtype such as int8, int4, nf4 or float8e4m3fn, for .safetensors;
                     or ${ggmlTargets().join(', ')}.
                     For .onnx: float16, int8 or int4. Without it, no number changes
  --block-size N     How many values of a row share a scale, for a dtype. By default 32
  --keep REGEX       Tensors whose names match stay as they are. It may be repeated
  --split-size SIZE  Write a .gguf in parts of at most SIZE, such as 500M or 2G
  --force            Replace OUT if it exists
${THREADS_HELP}`,
  options: {
    to: { type: 'string' },
    'block-size': { type: 'string' },
    keep: { type: 'string', multiple: true },
    'split-size': { type: 'string' },
    force: { type: 'boolean' },
    threads: { type: 'string' },
  },
  async run({ operands: [location = '', path = ''], options, lists, flags, match, signal }) {
    const format = formatOfPath(path, CONVERTIBLE_FORMATS);
    const target = readTarget(format, options.to, readCount(options['block-size'], '--block-size'));
    const splitSize = options['split-size'] === undefined ? undefined : readSize(options['split-size']);
    if (splitSize && format !== 'gguf') throw new Error('--split-size goes with an OUT that ends in .gguf');
    const pool = new Pool(readCount(options.threads, '--threads'));
    const request: ConversionRequest = {
      format,
      target,
      keep: patternsOf(lists.keep),
      match,
      fileName: path,
      splitSize,
      signal,
      encodeAll: (batches) => pool.results(batches),
      advise: (name) => adviceToLeaveOut(name, match),
    };
    const unfinished = await within(quote(path), () => unfinishedBeside(path));
    const refuseIfTaken = async (): Promise<void> => {
      if (!splitSize && !flags.has('force') && (await identityOf(path))) await within(quote(path), refuseExisting);
    };
    // A model on disk is opened first, as --force is no advice if OUT is one of its files.
    if (originOf(location)) await refuseIfTaken();
    const inputs: string[] = [];
    const model = await open(location, { lists, options, signal }, (file) => inputs.push(file));
    // A slip in a pattern would round what was meant to stay.
    for (const pattern of request.keep) insistOnMatch(matching(weightsOf(model), [pattern]), [pattern]);
    await refuseToOverwrite(path, model, inputs);
    await refuseIfTaken();

    async function attempt(isHasty: boolean): Promise<Conversion> {
      const conversion = await unlessAborted(planConversion(model, { ...request, isHasty }), signal);
      for (const { name } of conversion.files) await refuseToOverwrite(name, model, inputs);
      await write(conversion, flags.has('force'), signal);
      return conversion;
    }
    // Few models have numbers that the type does not hold, so only those are read again.
    const conversion = await attempt(true)
      .catch((error) =>
        error instanceof TensorError && error.code === 'VALUE' ? attempt(false) : Promise.reject(error),
      )
      .finally(() => pool.stop());
    const files = await Promise.all(
      conversion.files.map(async ({ name }) => ({ path: name, byteLength: (await stat(name)).size })),
    );
    return summaryOf(format, target !== undefined, conversion, files, unfinished);
  },
};
