import { formatBytes } from './report.js';

const LARGE_MODEL_BYTES = 2 ** 26;

/** A line on stderr for a large model: redrawn on a terminal, and written at every tenth elsewhere. */
export class Progress {
  readonly #step = process.stderr.isTTY ? 1 : 10;
  #done = 0;
  #shown = -1;

  constructor(private readonly totalBytes: number) {
    this.advance(0);
  }

  advance(bytes: number): void {
    if (this.totalBytes < LARGE_MODEL_BYTES) return;
    this.#done += bytes;
    const percent = Math.min(100, Math.floor((100 * this.#done) / this.totalBytes / this.#step) * this.#step);
    if (percent === this.#shown) return;
    this.#shown = percent;
    const line = `Reading ${formatBytes(this.totalBytes)}: ${percent}%`;
    process.stderr.write(process.stderr.isTTY ? `\r${line}` : `${line}\n`);
  }

  finish(): void {
    if (this.#shown >= 0 && process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}
