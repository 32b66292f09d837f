const WARM_UP_ROUNDS = 2;

/** No result outlives this call. */
export async function timePerCall(run: () => unknown, calls: number): Promise<number> {
  const start = performance.now();
  for (let call = 1; call < calls; call++) run();
  const result = run();
  if (result instanceof Promise) await result;
  return (performance.now() - start) / calls;
}

/** The median milliseconds of each contestant. They take turns, so that a noisy machine treats them alike. */
export async function race<Name extends string>(
  contestants: Record<Name, () => unknown>,
  rounds: number,
  callsPerRound = 1,
  beforeTurn?: (run: () => unknown) => Promise<void>,
): Promise<Record<Name, number>> {
  const entries = Object.entries(contestants) as [Name, () => unknown][];
  const times = entries.map((): number[] => []);
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    for (let turn = 0; turn < entries.length; turn++) {
      // A contestant inherits the cache of the one before it, so the order rotates and reverses.
      const shifted = (turn + ((round + WARM_UP_ROUNDS) >> 1)) % entries.length;
      const index = round % 2 === 0 ? shifted : entries.length - 1 - shifted;
      const run = entries[index]![1];
      await beforeTurn?.(run);
      const time = await timePerCall(run, callsPerRound);
      if (round >= 0) times[index]!.push(time);
    }
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(times[index]!)])) as Record<Name, number>;
}

export function median(values: number[]): number {
  return [...values].sort((a, b) => a - b)[values.length >> 1]!;
}

const WINDOW_BYTES = 64 << 10;
const window = new Uint8Array(WINDOW_BYTES);

/** The floor: the inputs copied into a small window and the result copied out of it, with no work between. */
export function copyThroughWindow(inputs: ArrayBufferView[], result: ArrayBufferView): void {
  const steps = Math.ceil(Math.max(result.byteLength, ...inputs.map((input) => input.byteLength)) / WINDOW_BYTES);
  const pieceOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView, step: number): Uint8Array => {
    const length = Math.min(WINDOW_BYTES, Math.ceil(byteLength / steps / 64) * 64);
    const start = Math.min(step * length, byteLength);
    return new Uint8Array(buffer, byteOffset + start, Math.min(length, byteLength - start));
  };
  for (let step = 0; step < steps; step++) {
    for (const input of inputs) window.set(pieceOf(input, step));
    const piece = pieceOf(result, step);
    piece.set(window.subarray(0, piece.length));
  }
}
