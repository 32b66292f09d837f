// One GET, with its redirects and retries.
import { TensorError } from '../../core/errors.js';
import { reasonOf, refuse } from '../../core/refuse.js';
import { pause, unlessAborted } from './abort.js';
import { quote } from './errors.js';

const RETRIES = 3;
const FIRST_WAIT_MILLISECONDS = 200;
const LONGEST_WAIT_MILLISECONDS = 10_000;
/** Silence is counted in ticks, so that a thread that was busy or asleep does not take that for the server's. */
const SILENT_TICKS = 30;
const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Client {
  /** The only origin that is shown `headers`. */
  readonly origin: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly fetch: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
  /** The milliseconds for which all of its requests may go without a byte. A browser makes some wait for others. */
  readonly timeout: number;
  /** How many responses and chunks have come. */
  arrivals: number;
}

/** A failure that may pass. */
class Busy extends Error {
  constructor(
    message: string,
    readonly wait: number,
  ) {
    super(message);
  }
}

const isHttp = (url: URL): boolean => /^https?:$/.test(url.protocol);

/** The query is left out, since it may hold a token. */
export function refuseRequest(url: URL, reason: string, cause?: unknown): never {
  return refuse('IO', `the request for ${quote(url.origin + url.pathname)} failed: ${reason}`, cause);
}

/** Gives the response, and the URL that it came from. */
export async function get(
  client: Client,
  first: URL,
  range: string | undefined,
  signal: AbortSignal,
): Promise<{ response: Response; url: URL }> {
  let url = first;
  // Chromium's cache would make the requests for one URL wait for each other.
  const send = (headers: Client['headers'], redirect: RequestRedirect): Promise<Response> =>
    (client.fetch ?? fetch)(url.href, {
      headers: range ? { ...headers, range } : headers,
      redirect,
      signal,
      cache: 'no-store',
    });

  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const headers = url.origin === client.origin ? client.headers : {};
    // Left to itself, fetch takes every header but Authorization along to the next origin.
    let response = await send(headers, Object.keys(headers).length > 0 ? 'manual' : 'follow');
    // A page is not told where a redirect leads.
    const { authorization } = headers;
    if (response.type === 'opaqueredirect') response = await send(authorization ? { authorization } : {}, 'follow');
    client.arrivals++;
    const location = REDIRECTS.includes(response.status) && response.headers.get('location');
    if (!location) return { response, url: response.redirected ? new URL(response.url) : url };
    response.body?.cancel().catch(() => {});
    url = new URL(location, url);
    if (!isHttp(url)) refuseRequest(first, `it is redirected to a ${url.protocol} URL`);
  }
  return refuseRequest(first, `it is redirected more than ${MAX_REDIRECTS} times`);
}

/** In milliseconds. The Hub gives it as the `t` of RateLimit. */
function waitAskedFor({ status, headers }: Response): number {
  const reset = status === 429 ? /;\s*t\s*=\s*(\d+)/.exec(headers.get('ratelimit') ?? '')?.[1] : undefined;
  const after = headers.get('retry-after') ?? reset ?? '0';
  return 1000 * Number(after) || Date.parse(after) - Date.now() || 0;
}

export function checkStatus(url: URL, response: Response): void {
  const { status, headers } = response;
  if (status === 200 || status === 206) return;
  const message = headers.get('x-error-message');
  const reason = `the status is ${status}${message ? `, with the message ${quote(message)}` : ''}`;
  if (status === 408 || status === 429 || status >= 500) throw new Busy(reason, waitAskedFor(response));
  // The Hub does not tell a private repository from a missing one.
  const code = headers.get('x-error-code');
  if (status !== 401 && status !== 403 && code !== 'RepoNotFound') refuseRequest(url, reason);
  const token = message || code ? ', as { authorization: "Bearer TOKEN" }, or for the command in HF_TOKEN' : '';
  refuseRequest(url, `${reason}; credentials go in the option headers${token}`);
}

/** Rejects once the client has heard nothing for its `timeout`, unless `signal` aborts first. */
function silence(client: Client, url: URL, signal: AbortSignal): Promise<never> {
  return new Promise<void>((resolve) => {
    let [arrivals, ticks] = [client.arrivals, 0];
    const timer = setInterval(() => {
      [arrivals, ticks] = [client.arrivals, client.arrivals === arrivals ? ticks + 1 : 0];
      if (ticks === SILENT_TICKS) resolve();
    }, client.timeout / SILENT_TICKS);
    signal.addEventListener('abort', () => clearInterval(timer));
  }).then(() => refuseRequest(url, `the server sent nothing for ${client.timeout / 1000} s`));
}

/** Runs `attempt` until it succeeds or is refused. Its own signal ends whatever it leaves unread. */
export async function withRetries<Result>(
  client: Client,
  url: URL,
  signal: AbortSignal | undefined,
  attempt: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    const own = new AbortController();
    let wait = FIRST_WAIT_MILLISECONDS * 2 ** failures;
    try {
      return await unlessAborted(Promise.race([attempt(own.signal), silence(client, url, own.signal)]), signal);
    } catch (error) {
      if (signal?.aborted || error instanceof TensorError) throw error;
      if (error instanceof Busy) wait = Math.max(wait, error.wait);
      if (wait > LONGEST_WAIT_MILLISECONDS)
        refuseRequest(url, `${reasonOf(error)}, and the server asks to wait ${Math.ceil(wait / 1000)} s`);
      // Node's fetch keeps what went wrong in the cause.
      const detail = error instanceof Error && error.cause ? ` (${reasonOf(error.cause)})` : '';
      if (failures === RETRIES) refuseRequest(url, `${reasonOf(error)}${detail}, in ${failures + 1} attempts`, error);
    } finally {
      own.abort();
    }
    await pause(wait, signal);
  }
}

/** Hands each chunk of the body to `take`, until that returns false. */
export async function readBody(
  client: Client,
  response: Response,
  signal: AbortSignal,
  take: (chunk: Uint8Array) => boolean,
): Promise<void> {
  const reader = response.body?.getReader();
  while (reader) {
    const { value } = await reader.read();
    signal.throwIfAborted();
    if (!value) return;
    client.arrivals++;
    if (!take(value)) return void reader.cancel().catch(() => {});
  }
}
