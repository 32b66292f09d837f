import { fstatSync, readFileSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { parseArgs, promisify } from 'node:util';
import { reasonOf } from '../core/refuse.js';
import { unlessAborted } from '../models/io/abort.js';
import { type Command, type Invocation, patternsOf } from './command.js';
import { compare } from './compare.js';
import { convert } from './convert.js';
import { list } from './list.js';
import { show } from './show.js';
import { jsonOf, printable } from './text.js';

const COMMANDS: Record<string, Command> = { list, show, convert, compare };
const STOPPING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const SHARED_OPTIONS = {
  match: { type: 'string', multiple: true },
  json: { type: 'boolean' },
  header: { type: 'string', multiple: true },
  timeout: { type: 'string' },
  help: { type: 'boolean', short: 'h' },
} as const;

const SHARED_HELP = `A model is a file, a folder, a URL or hf://OWNER/NAME. One that is split into parts opens whole. A token in
HF_TOKEN is sent to the Hugging Face Hub, and nowhere else.

  --match REGEX      Only the tensors whose names match. Given again, it adds more
  --json             Print JSON
  --header 'N: V'    Send a header with each request to a URL, such as 'Authorization: Bearer ...'
  --timeout SECONDS  How long a server may send nothing. By default 30
  -h, --help         Show this`;

const usageOf = (name: string, { operands }: Command): string => `tensorbits ${name} ${operands.join(' ')}`;

function generalHelp(): string {
  const commands = Object.entries(COMMANDS).map(
    ([name, command]) => `  ${usageOf(name, command)}\n      ${command.summary}`,
  );
  return `Usage:\n${commands.join('\n')}\n\n${SHARED_HELP}\n\n'tensorbits COMMAND --help' gives a command's own options.`;
}

/** The library's messages name its own options. */
const lineOf = (error: unknown): string =>
  reasonOf(error)
    .replace(/\n/g, ' ')
    .replace(/the option headers(, as \{.*?\})?/, "--header 'Authorization: ...'")
    .replace(/^to is /, '--to is ')
    .replace(/^blockSize /, '--block-size ')
    .replace(/or choose one$/, '$& with --match');

/** Gives `status` once the text is out. A reader that has had enough, as `head` does, is no failure. */
async function print(text: string, status = 0): Promise<number> {
  try {
    // On a file, `process.stdout` takes a short write for a whole one.
    if (fstatSync(process.stdout.fd).isFile()) writeFileSync(process.stdout.fd, `${text}\n`);
    else await promisify<string, void>(process.stdout.write.bind(process.stdout))(`${text}\n`);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE')
      throw new Error(`the output cannot be written: ${reasonOf(error)}`);
  }
  return status;
}

function readOptions({ options: own }: Command, args: string[]): Omit<Invocation, 'match' | 'signal'> {
  const known: NonNullable<Command['options']> = { ...own, ...SHARED_OPTIONS };
  const { tokens, positionals } = parseArgs({ args, allowPositionals: true, options: known, tokens: true });
  const options: Record<string, string> = {};
  const lists: Record<string, string[]> = {};
  const flags = new Set<string>();
  for (const { name, value } of tokens.filter((token) => token.kind === 'option')) {
    if (value === undefined) flags.add(name);
    else if (known[name]?.multiple) lists[name] = [...(lists[name] ?? []), value];
    else if (name in options) throw new Error(`--${name} is given twice; expected one value`);
    else options[name] = value;
  }
  return { operands: positionals, options, lists, flags };
}

/** Prints the answer, and gives the exit status. */
async function run([name, ...args]: string[], signal: AbortSignal): Promise<number> {
  if (name === '--help' || name === '-h' || name === 'help') return print(generalHelp());
  if (name === '--version')
    return print(JSON.parse(readFileSync(new URL('../package.json', import.meta.url), 'utf8')).version);
  if (name === undefined || !Object.hasOwn(COMMANDS, name)) {
    const fault = name === undefined ? 'a command is missing' : `'${name}' is not a command`;
    throw new Error(`${fault}; expected ${Object.keys(COMMANDS).join(', ')}. Try --help`);
  }
  const command = COMMANDS[name] as Command;
  const given = readOptions(command, args);
  const { operands, lists, flags } = given;
  if (flags.has('help'))
    return print(`Usage: ${usageOf(name, command)}\n\n${command.summary}\n${command.details}\n\n${SHARED_HELP}`);
  const needed = command.operands.filter((operand) => !operand.startsWith('['));
  if (operands.length < needed.length || operands.length > command.operands.length)
    throw new Error(
      `${operands.length < needed.length ? `${needed[operands.length]} is missing` : 'there are too many arguments'}; expected ${usageOf(name, command)}`,
    );
  const outcome = await command.run({ ...given, match: patternsOf(lists.match), signal });
  const text = flags.has('json') ? jsonOf(outcome.json) : outcome.lines.join('\n');
  return unlessAborted(print(text, outcome.hasFailed ? 1 : 0), signal);
}

export async function main(args: string[]): Promise<void> {
  const stopping = new AbortController();
  // The work stops as it does on any failure, which removes a partial file.
  for (const name of STOPPING_SIGNALS) process.on(name, () => stopping.abort(name));
  // Unheard, the error of a terminal that is gone would end the process before that.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    process.exitCode = await run(args, stopping.signal);
  } catch (error) {
    const stoppedBy = stopping.signal.reason as NodeJS.Signals | undefined;
    const message = stoppedBy ? `stopped by ${stoppedBy}` : lineOf(error);
    process.stderr.write(`Error: ${printable(message)}\n`, () =>
      process.exit(stoppedBy ? 128 + constants.signals[stoppedBy] : 2),
    );
  }
}
