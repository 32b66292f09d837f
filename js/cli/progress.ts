/** A line on stderr that is redrawn on a terminal. Elsewhere it is written at every tenth, if at all. */
export class Progress {
  readonly #step = process.stderr.isTTY ? 1 : 10;
  #done = 0;
  #shown = -1;

  constructor(
    private readonly label: string,
    private readonly total: number,
    private readonly isShown: boolean,
  ) {
    this.advance(0);
  }

  advance(amount: number): void {
    if (!this.isShown) return;
    this.#done += amount;
    const percent = Math.min(100, Math.floor((100 * this.#done) / this.total / this.#step) * this.#step);
    if (percent === this.#shown) return;
    this.#shown = percent;
    const line = `${this.label}: ${percent}%`;
    process.stderr.write(process.stderr.isTTY ? `\r${line}` : `${line}\n`);
  }

  finish(): void {
    if (this.#shown >= 0 && process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  }
}

const LONG_WORK = 2 ** 24;

/** Runs work on this many elements or bytes, and shows how far it is if it is long and stderr is a terminal. */
export async function withProgress<Result>(
  label: string,
  amount: number,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  const progress = new Progress(label, amount, process.stderr.isTTY && amount >= LONG_WORK);
  try {
    return await work(progress);
  } finally {
    progress.finish();
  }
}
