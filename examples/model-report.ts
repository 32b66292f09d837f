// Reports how sparse a model's tensors are, and what its weights would cost at 4 bits: npm start [-- FILE]
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { TensorError } from 'tensorbits';
import { openModelFile } from 'tensorbits/node';
import { Progress } from '../js/cli/progress.js';
import { formatBytes, printable } from '../js/cli/text.js';
import { type Measurement, measure } from './model-report/measure.js';
import { formatReport } from './model-report/report.js';

const SAMPLE = '../node_modules/@mediapipe/face_detection/face_detection_full_range_sparse.tflite';
const LARGE_MODEL_BYTES = 2 ** 26;
const USAGE = `Usage: npm start [-- FILE]

Reads every tensor of a model: densifies it, summarizes it, packs and unpacks its non-zero mask, and quantizes it
to 4 bits. Without FILE, it reads a sparse face detector from MediaPipe.`;

async function report(path: string): Promise<void> {
  const model = await openModelFile(path);
  const bytes = model.tensors.reduce((sum, tensor) => sum + tensor.byteLength, 0);
  const progress = new Progress(`Reading ${formatBytes(bytes)}`, bytes, bytes >= LARGE_MODEL_BYTES);
  const measurements: Measurement[] = [];
  const refusals: string[] = [];
  for (const tensor of model.tensors) {
    try {
      measurements.push(await measure(tensor, (read) => progress.advance(read)));
    } catch (error) {
      if (!(error instanceof TensorError)) throw error;
      refusals.push(error.message);
      progress.advance(tensor.byteLength);
    }
  }
  progress.finish();
  if (measurements.length === 0 && refusals.length > 0) throw new Error(`no tensor can be read; ${refusals[0]}`);
  console.log(formatReport(basename(path), model, measurements, refusals));
}

try {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { help: { type: 'boolean', short: 'h' } },
  });
  if (positionals.length > 1) throw new Error(`${positionals.length} files were given; expected one. Try --help`);
  if (values.help) console.log(USAGE);
  else await report(positionals[0] ?? join(import.meta.dirname, SAMPLE));
} catch (error) {
  console.error(`Error: ${printable((error as Error).message)}`);
  process.exitCode = 1;
}
