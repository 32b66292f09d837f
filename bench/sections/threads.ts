// The CPU time of the command's threads on a deflated archive, which only one of them should inflate.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nativePeers } from '../../scripts/lib/peers.mjs';
import { figure, table, verdict } from '../report.js';

const COMMAND = join(import.meta.dirname, '../dist/cli.js');
const CPU_TARGET = 2;
const SAVE =
  "import numpy as np; np.savez_compressed('a.npz', w=np.random.default_rng(1).normal(size=(4096, 4096)).astype('f4'))";
/** Loaded before the command. It counts all threads. */
const REPORT_CPU = "process.on('exit', () => console.log((process.cpuUsage().user + process.cpuUsage().system) / 1e6))";

export async function report(): Promise<void> {
  const { python, env } = nativePeers();
  const cwd = mkdtempSync(join(tmpdir(), 'tensorbits-'));
  function cpuSecondsWith(threads: number): number {
    const args = ['convert', 'a.npz', `${threads}.gguf`, '--to', 'Q8_0', '--threads', `${threads}`];
    return Number(
      /[\d.]+\n$/.exec(
        execFileSync(process.execPath, ['--require', './cpu.cjs', COMMAND, ...args], { cwd, encoding: 'utf8' }),
      ),
    );
  }
  try {
    execFileSync(python, ['-c', SAVE], { cwd, env });
    writeFileSync(join(cwd, 'cpu.cjs'), REPORT_CPU);
    const row = table('Converting a deflated .npz of 64 MiB to Q8_0', '--threads', 'CPU seconds', 'target');
    const [alone, together] = [cpuSecondsWith(1), cpuSecondsWith(8)];
    row('1', figure(alone), '');
    row('8', figure(together), `${CPU_TARGET} x ${verdict(together <= CPU_TARGET * alone)}`);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
