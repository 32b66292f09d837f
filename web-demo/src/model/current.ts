import type { Address } from '../ui/address.js';
import type { ModelOpener } from './opener.js';
import { SAMPLE } from './sources.js';
import type { ModelSource } from './types.js';

/** How an address names a model. The sample needs no name. */
export type ModelName = Record<'url' | 'file', string | undefined>;

export function nameOf(source: ModelSource): ModelName {
  const url = source !== SAMPLE && 'url' in source ? source.url : undefined;
  return { url, file: 'files' in source ? source.label : undefined };
}

/** The model that the visitor opened last, which all the views of models show. */
export class CurrentModel {
  source = SAMPLE;
  /** That of the view which was in sight last. */
  opener: ModelOpener | undefined;
  readonly #addresses: readonly Address[];

  constructor(addresses: readonly Address[]) {
    this.#addresses = addresses;
  }

  set(source: ModelSource): void {
    this.source = source;
    for (const address of this.#addresses) address.save(nameOf(source));
    this.opener?.catchUp();
  }
}
