import { type Client, get } from './http.js';

/** The way to a file. Where its URL redirects, asking the link that it leads to saves a round trip. */
export class Route {
  #link: URL | undefined;
  /** The first request to the link. Others wait for it, as a link may be signed for only the range that led to it. */
  #trial: Promise<unknown> | undefined;
  #keepsLinks: boolean;

  constructor(
    private readonly client: Client,
    private readonly url: URL,
    final: URL,
  ) {
    // The caller's own `fetch` may add credentials to whatever it is given, so it is not sent to where a redirect led.
    this.#keepsLinks = !client.fetch;
    this.#keep(final);
  }

  /** A signed link expires, so after any failure the way to it is found again. */
  forget(): void {
    this.#link = undefined;
  }

  async get(range: string, signal: AbortSignal): Promise<Response> {
    if (this.#trial) await this.#trial;
    if (this.#link) {
      const asking = this.#askLink(this.#link, range, signal, !this.#trial);
      this.#trial ??= Promise.allSettled([asking]);
      const response = await asking;
      if (response.ok) return response;
    }
    const { response, url } = await get(this.client, this.url, range, signal);
    if (response.ok && !this.#link) this.#keep(url);
    return response;
  }

  async #askLink(link: URL, range: string, signal: AbortSignal, isTrial: boolean): Promise<Response> {
    const { response } = await get(this.client, link, range, signal);
    if (!response.ok) this.forget();
    if (!response.ok && isTrial) this.#keepsLinks = false;
    return response;
  }

  #keep(final: URL): void {
    this.#link = this.#keepsLinks && final.href !== this.url.href ? final : undefined;
    this.#trial = undefined;
  }
}
