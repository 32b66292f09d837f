// A published language model at Q4_K_M, by the command and by llama-quantize: size, time and what is lost.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { NO_HUB } from '../../scripts/lib/downloads.mjs';
import { nativePeers } from '../../scripts/lib/peers.mjs';
import { REPOSITORY, writePublishedLlama } from '../published-llama.js';
import { figure, table, verdict } from '../report.js';

const COMMAND = join(import.meta.dirname, '../dist/cli.js');
const MIX = 'Q4_K_M';
const CHUNKS = 8;
const MOST_PERPLEXITY = 1.01;
/** English prose that comes with the peers: a part of Python's language reference. */
const PRINT_TEXT =
  "from pydoc_data.topics import topics; print(topics['execmodel'], topics['objects'], topics['types'])";

export async function report(): Promise<void> {
  const { bin, python, env } = nativePeers();
  const cwd = mkdtempSync(join(tmpdir(), 'tensorbits-'));
  const threads = `${availableParallelism()}`;
  function secondsOf(program: string, ...args: string[]): number {
    const start = performance.now();
    execFileSync(program, args, { cwd, env, stdio: 'pipe' });
    return (performance.now() - start) / 1000;
  }
  function perplexityOf(file: string): number {
    const args = ['-m', file, '-f', 'text', '-c', '512', '--chunks', `${CHUNKS}`, '-t', threads];
    const { stdout, stderr } = spawnSync(join(bin, 'llama-perplexity'), args, { cwd, env, encoding: 'utf8' });
    const [, perplexity] = /Final estimate: PPL = ([\d.]+)/.exec(stdout + stderr) ?? [];
    if (!perplexity) throw new Error(stderr);
    return Number(perplexity);
  }
  try {
    if (!(await writePublishedLlama(join(cwd, 'source.gguf')))) return console.log(`Skipped perplexity: ${NO_HUB}`);
    writeFileSync(join(cwd, 'text'), execFileSync(python, ['-X', 'utf8', '-c', PRINT_TEXT], { env }));
    const row = table(`${REPOSITORY}, on ${CHUNKS} chunks of 512 tokens`, 'file', 'MB', 'seconds', 'perplexity');
    function measure(name: string, file: string, seconds?: number): number {
      const perplexity = perplexityOf(file);
      row(name, (statSync(join(cwd, file)).size / 1e6).toFixed(1), figure(seconds), perplexity.toFixed(3));
      return perplexity;
    }
    measure('float16', 'source.gguf');
    const ours = measure(
      `tensorbits ${MIX}`,
      'ours.gguf',
      secondsOf(process.execPath, COMMAND, 'convert', 'source.gguf', 'ours.gguf', '--to', MIX),
    );
    const peer = measure(
      `llama-quantize ${MIX}`,
      'peer.gguf',
      secondsOf(join(bin, 'llama-quantize'), 'source.gguf', 'peer.gguf', MIX, threads),
    );
    row(
      `ours over llama-quantize, target ${MOST_PERPLEXITY}`,
      '',
      '',
      `${(ours / peer).toFixed(4)} ${verdict(ours / peer <= MOST_PERPLEXITY)}`,
    );
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
