// One GET, with its redirects and retries.
import { TensorError } from '../../core/errors.js';
import { reasonOf, refuse } from '../../core/refuse.js';
import { pause, unlessAborted } from './abort.js';
import { quote } from './errors.js';

const RETRIES = 3;
const FIRST_WAIT_MILLISECONDS = 200;
const LONGEST_WAIT_MILLISECONDS = 10_000;
const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Client {
  /** The only origin that is shown `headers`. */
  readonly origin: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly fetch: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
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
    const location = REDIRECTS.includes(response.status) && response.headers.get('location');
    if (!location) return { response, url: response.redirected ? new URL(response.url) : url };
    response.body?.cancel().catch(() => {});
    url = new URL(location, url);
    if (!isHttp(url)) refuseRequest(first, `it is redirected to a ${url.protocol} URL`);
  }
  return refuseRequest(first, `it is redirected more than ${MAX_REDIRECTS} times`);
}

export function checkStatus(url: URL, { status, headers }: Response): void {
  if (status === 200 || status === 206) return;
  const reason = `the status is ${status}`;
  if (status === 408 || status === 429 || status >= 500) {
    const after = headers.get('retry-after') ?? '0';
    throw new Busy(reason, 1000 * Number(after) || Date.parse(after) - Date.now() || 0);
  }
  refuseRequest(url, status === 401 || status === 403 ? `${reason}; credentials go in the option headers` : reason);
}

/** Runs `attempt` until it succeeds or is refused. Its own signal ends whatever it leaves unread. */
export async function withRetries<Result>(
  url: URL,
  signal: AbortSignal | undefined,
  attempt: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    signal?.throwIfAborted();
    const own = new AbortController();
    let wait = FIRST_WAIT_MILLISECONDS * 2 ** failures;
    try {
      return await unlessAborted(attempt(own.signal), signal);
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
  response: Response,
  signal: AbortSignal,
  take: (chunk: Uint8Array) => boolean,
): Promise<void> {
  const reader = response.body?.getReader();
  while (reader) {
    const { value } = await reader.read();
    signal.throwIfAborted();
    if (!value) return;
    if (!take(value)) return void reader.cancel().catch(() => {});
  }
}
