import { spawn } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { TypedArray } from 'tensorbits';
import { nativePeers } from '../scripts/lib/peers.mjs';

/** A Python process that runs one native job at a time, and times it without the way there and back. */
export class NativePeer {
  private readonly folder: string;
  private readonly child;
  private readonly replies: AsyncIterator<string>;

  /** `packages` is a further folder for Python to import from. */
  constructor(packages?: string) {
    const { python, ggml, env } = nativePeers();
    this.folder = mkdtempSync(join(tmpdir(), 'tensorbits-peer-'));
    const script = join(import.meta.dirname, 'peers/native.py');
    this.child = spawn(python, [script, ggml], {
      env: { ...env, PYTHONPATH: packages },
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    this.replies = createInterface(this.child.stdout)[Symbol.asyncIterator]();
  }

  /** Makes `operation` the current job. Gives its result, or nothing if the peer lacks it. */
  async prepare(operation: string, arrays: TypedArray[], resultBytes: number): Promise<ArrayBuffer | undefined> {
    const inputs = arrays.map((array, i) => {
      const path = join(this.folder, `input-${i}`);
      writeFileSync(path, array);
      return path;
    });
    const result = join(this.folder, 'result');
    if ((await this.ask({ operation, inputs, result, resultBytes })) === null) return undefined;
    return new Uint8Array(readFileSync(result)).buffer;
  }

  /** The milliseconds of one run of the current job. */
  async run(): Promise<number> {
    return (await this.ask({})) as number;
  }

  close(): void {
    this.child.stdin.end();
    rmSync(this.folder, { recursive: true });
  }

  private async ask(request: object): Promise<number | null> {
    this.child.stdin.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await this.replies.next();
    if (done) throw new Error('The native peer stopped');
    return JSON.parse(value);
  }
}
