import { recall, remember } from './session.js';

const RETRY_MILLISECONDS = 1000;

/**
 * A view's part of the page's address, `#view?key=value`, which a reload or a shared link restores. The tab remembers
 * it while the address is another view's.
 */
export class Address {
  readonly #view: string;
  readonly #followers: (() => void)[] = [];
  readonly #watchers: (() => void)[] = [];
  #entries: URLSearchParams;
  /** The page's hash when this view last received or wrote it. */
  #knownHash: string | undefined;
  #retry = 0;
  /** The view's link, which always leads to its present state. */
  readonly link: HTMLAnchorElement;

  constructor(view: string, link: HTMLAnchorElement) {
    this.#view = view;
    this.link = link;
    this.#entries = new URLSearchParams(recall<string>(view));
    this.#updateLink();
  }

  get(key: string): string | undefined {
    return this.#entries.get(key) ?? undefined;
  }

  /** An undefined value removes its key. */
  save(entries: Record<string, string | undefined>): void {
    for (const [key, value] of Object.entries(entries)) {
      if (value === undefined) this.#entries.delete(key);
      else this.#entries.set(key, value);
    }
    this.#updateLink();
    this.#publish();
  }

  /** Calls `restore` now, and whenever the visitor goes to another state of this view. */
  follow(restore: () => void): void {
    this.#followers.push(restore);
    restore();
  }

  /** Calls `onShown` now, and whenever the visitor comes to this view or to another state of it. */
  whenShown(onShown: () => void): void {
    this.#watchers.push(onShown);
    onShown();
  }

  /** Takes the state that the browser has gone to. With none, the view stays as it was left. */
  receive(query: string): void {
    this.#knownHash = location.hash;
    const entries = new URLSearchParams(query);
    if (entries.size > 0 && `${entries}` !== `${this.#entries}`) {
      this.#entries = entries;
      this.#updateLink();
      for (const restore of this.#followers) restore();
    }
    this.#publish();
    for (const onShown of this.#watchers) onShown();
  }

  #updateLink(): void {
    this.link.href = `#${this.#view}${this.#entries.size > 0 ? `?${this.#entries}` : ''}`;
    remember(this.#view, `${this.#entries}`);
  }

  #publish(): void {
    clearTimeout(this.#retry);
    const { hash, ariaCurrent } = this.link;
    const isHome = location.hash === '' && this.#entries.size === 0;
    // `hashchange` comes late, and writing before it would undo the visitor's click or Back.
    const hasMovedOn = !ariaCurrent || location.hash !== this.#knownHash;
    if (hasMovedOn || isHome || location.hash === hash) return;
    // Browsers limit how often the address may change: some ignore the call, and some throw.
    this.#retry = window.setTimeout(() => this.#publish(), RETRY_MILLISECONDS);
    try {
      history.replaceState(null, '', hash);
      this.#knownHash = location.hash;
    } catch {}
  }
}
