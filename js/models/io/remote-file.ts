// A file behind a URL, read by range requests.
import { TensorError } from '../../core/errors.js';
import { refuse } from '../../core/refuse.js';
import { allocate } from './errors.js';
import { type Client, checkStatus, get, readBody, refuseRequest, withRetries } from './http.js';
import type { Lanes } from './lanes.js';
import { type Device, PIECE_BYTES } from './plan.js';
import type { Meter } from './progress.js';
import { deviceRegion, memoryRegion, type Region } from './region.js';
import { Route } from './route.js';

/** What the first request asks for. */
export const HEAD_BYTES = 2 ** 16;
/** The most that is taken from a server that ignores ranges. */
const MAX_WHOLE_BYTES = 2 ** 30;
/** A connection that gave this much before it dropped does not count as a failure. */
const HEADWAY_BYTES = 2 ** 16;
/** Stores that do not let their files be listed deny a missing one. */
const ABSENT = [401, 403, 404, 410];

/** What the files of one model share. */
export interface Server extends Client {
  readonly lanes: Lanes;
  readonly meter: Meter | undefined;
}

/** Each is NaN where the server does not say, or CORS hides it. */
function contentRange({ headers }: Response): { start: number; end: number; size: number } {
  const [, first, last, size] = /^bytes[ =](\d+)-(\d+)\/(\d+)?/i.exec(headers.get('content-range') ?? '') ?? [];
  return { start: Number(first), end: Number(last) + 1, size: Number(size) };
}

const isPartial = (response: Response): boolean => response.status === 206 || response.headers.has('content-range');
const isEncoded = ({ headers }: Response): boolean => (headers.get('content-encoding') ?? 'identity') !== 'identity';
const contentLength = ({ headers }: Response): number => Number(headers.get('content-length') ?? Number.NaN);

function hasChanged(before: Headers, now: Headers): boolean {
  const key = ['etag', 'last-modified'].find((name) => before.has(name) && now.has(name));
  // Compression weakens a tag or marks it.
  const bare = (headers: Headers) => key && headers.get(key)?.replace(/^W\/|-(gzip|br|zstd)(?="$)/g, '');
  return bare(before) !== bare(now);
}

/** The body, or undefined if it is longer than `limit`. */
async function collect(
  client: Client,
  response: Response,
  signal: AbortSignal,
  limit: number,
  onChunk?: (length: number) => void,
): Promise<Uint8Array | undefined> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  await readBody(client, response, signal, (chunk) => {
    chunks.push(chunk);
    onChunk?.(length + chunk.length);
    length += chunk.length;
    return length <= limit;
  });
  if (length > limit) return undefined;
  const body = allocate<Uint8Array>(Uint8Array, length);
  for (const chunk of chunks.reverse()) {
    length -= chunk.length;
    body.set(chunk, length);
  }
  return body;
}

class RemoteFile implements Device {
  readonly isRemote = true;
  readonly lanes: Lanes;

  constructor(
    private readonly server: Server,
    private readonly url: URL,
    private readonly route: Route,
    readonly size: number,
    private readonly firstHeaders: Headers,
    /** The start of the file, which is kept for the first read alone. */
    private head: Uint8Array | undefined,
  ) {
    this.lanes = server.lanes;
  }

  async fill(bytes: Uint8Array, offset: number, signal: AbortSignal | undefined): Promise<void> {
    const known = this.head?.subarray(offset, offset + bytes.length) ?? [];
    this.head = undefined;
    bytes.set(known);
    let filled = known.length;
    const take = (piece: Uint8Array): void => {
      bytes.set(piece, filled);
      filled += piece.length;
      this.server.meter?.read(piece.length);
    };
    // A server may give less than it was asked for, and a connection may drop. Either way the rest is asked for.
    while (filled < bytes.length) {
      await withRetries(this.server, this.url, signal, async (own) => {
        const before = filled;
        try {
          await this.#download(offset + filled, offset + bytes.length, own, take);
        } catch (error) {
          this.route.forget();
          if (error instanceof TensorError || (filled < bytes.length && filled - before < HEADWAY_BYTES)) throw error;
        }
        if (filled === before) throw new Error('the response is empty');
      });
    }
  }

  async #download(start: number, end: number, signal: AbortSignal, take: (piece: Uint8Array) => void): Promise<void> {
    const response = await this.route.get(`bytes=${start}-${end - 1}`, signal);
    if (response.status !== 416) checkStatus(this.url, response);
    const range = contentRange(response);
    const isWhole = !isPartial(response);
    // A length that may be a compressed one shows nothing.
    const isMeasured = isWhole && !isEncoded(response) && response.type !== 'cors';
    const size = isMeasured ? contentLength(response) : range.size;
    if (response.status === 416 || (size >= 0 && size !== this.size) || hasChanged(this.firstHeaders, response.headers))
      refuseRequest(this.url, 'the file has changed since it was opened');
    if (range.start > start) refuseRequest(this.url, `the range starts at ${range.start}; expected ${start}`);
    if (isWhole && end > MAX_WHOLE_BYTES) refuseRequest(this.url, 'the server has stopped answering range requests');

    let at = isWhole ? 0 : range.start >= 0 ? range.start : start;
    // Reading on to the end of a range lets the connection be used again.
    const last = isWhole ? end + PIECE_BYTES : end;
    await readBody(this.server, response, signal, (chunk) => {
      take(chunk.subarray(Math.max(0, start - at), Math.max(0, end - at)));
      at += chunk.length;
      return at <= last;
    });
    // Only its length tells a login page from the whole file, or the whole file from the range that it is called.
    if (isWhole ? at <= last && at !== this.size : at > (range.end || end))
      refuseRequest(this.url, 'the response is not the bytes that were asked for');
  }
}

async function wholeFile(server: Server, url: URL, response: Response, signal: AbortSignal): Promise<Region> {
  const { meter } = server;
  checkStatus(url, response);
  const declared = contentLength(response) || 0;
  let total = 0;
  let loaded = 0;
  const report = (length: number): void => {
    const grown = Math.max(isEncoded(response) ? 0 : declared, length);
    meter?.opened(grown - total);
    meter?.read(length - loaded);
    [total, loaded] = [grown, length];
  };
  const forget = (error: unknown): never => {
    meter?.opened(-total);
    throw error;
  };
  const body =
    declared <= MAX_WHOLE_BYTES && (await collect(server, response, signal, MAX_WHOLE_BYTES, report).catch(forget));
  if (!body)
    refuse(
      'LIMIT',
      `the server ignores range requests, and the file is over the limit of ${MAX_WHOLE_BYTES} bytes for that`,
    );
  return memoryRegion(body);
}

/** Without a size in Content-Range, the length of an open-ended range gives it. Its body is never read. */
async function measure(server: Server, url: URL, signal: AbortSignal): Promise<number> {
  const { response } = await get(server, url, 'bytes=0-', signal);
  checkStatus(url, response);
  if (contentLength(response) >= HEAD_BYTES && !isEncoded(response)) return contentLength(response);
  return refuseRequest(
    url,
    "the file's size is not given; across origins, Access-Control-Expose-Headers must list Content-Range",
  );
}

/** With `isOptional`, a file that is not there gives undefined. */
export function openRemote(
  server: Server,
  url: URL,
  isOptional: boolean,
  signal: AbortSignal | undefined,
): Promise<Region | undefined> {
  return withRetries(server, url, signal, async (own) => {
    const { response, url: final } = await get(server, url, `bytes=0-${HEAD_BYTES - 1}`, own);
    const { status, headers } = response;
    // The server of a single-page app answers any path with its page.
    const isPage = response.ok && headers.get('content-type')?.startsWith('text/html');
    if (isOptional && (ABSENT.includes(status) || isPage)) return undefined;
    const withoutRange = async () => wholeFile(server, url, (await get(server, url, undefined, own)).response, own);
    // Some servers refuse a range that runs past the end, and some send one as if it were the whole file.
    if (status === 416 || (!isPartial(response) && contentLength(response) === HEAD_BYTES)) return withoutRange();
    checkStatus(url, response);
    if (!isPartial(response)) return wholeFile(server, url, response, own);

    const range = contentRange(response);
    if (range.start > 0) refuseRequest(url, `the range starts at ${range.start}; expected 0`);
    const head = await collect(server, response, own, HEAD_BYTES).catch((error) => {
      if (!isEncoded(response)) throw error;
    });
    // Where the file is stored compressed, its ranges are of no use.
    if (!head || (isEncoded(response) && (head.length !== range.end || head.length < HEAD_BYTES)))
      return withoutRange();
    if (head.length < range.end) throw new Error('the response is cut short');

    const size =
      range.size >= 0 ? range.size : head.length < HEAD_BYTES ? head.length : await measure(server, url, own);
    server.meter?.opened(size);
    server.meter?.read(head.length);
    return deviceRegion(new RemoteFile(server, url, new Route(server, url, final), size, headers, head));
  });
}
