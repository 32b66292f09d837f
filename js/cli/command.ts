import type { ParseArgsConfig } from 'node:util';

/** What every command is given. */
export interface Invocation {
  readonly operands: readonly string[];
  /** The options that take one value, as they were typed. */
  readonly options: Readonly<Record<string, string | undefined>>;
  /** The options that may be repeated. */
  readonly lists: Readonly<Record<string, readonly string[] | undefined>>;
  readonly flags: ReadonlySet<string>;
  /** A name is chosen if one of them matches, or if there are none. */
  readonly match: readonly RegExp[];
  readonly signal: AbortSignal;
}

export interface Outcome {
  readonly json: unknown;
  readonly lines: readonly string[];
  /** The work was done, and its answer is no. */
  readonly hasFailed?: boolean;
}

export interface Command {
  readonly operands: readonly string[];
  readonly summary: string;
  readonly details: string;
  readonly options?: ParseArgsConfig['options'];
  run(invocation: Invocation): Promise<Outcome>;
}

export const THREADS_HELP = '  --threads N        The most cores to use. By default all; the result is the same';

export function readCount(text: string | undefined, option: string): number | undefined {
  if (text === undefined || /^\s*[1-9]\d{0,8}\s*$/.test(text)) return text === undefined ? undefined : Number(text);
  throw new Error(`${option} is '${text}'; expected a whole number from 1`);
}

export const patternsOf = (texts: readonly string[] = []): RegExp[] => texts.map((text) => new RegExp(text));

export const isChosen = (name: string, match: readonly RegExp[]): boolean =>
  match.length === 0 || match.some((pattern) => pattern.test(name));
