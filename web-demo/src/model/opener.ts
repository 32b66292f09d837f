import { formatBytes } from '../text/format.js';
import { messageOf } from '../text/messages.js';
import type { Address } from '../ui/address.js';
import { button, h } from '../ui/dom.js';
import { note } from '../ui/layout.js';
import { Toast } from '../ui/toast.js';
import type { ReportProgress } from '../workers/protocol.js';
import { type CurrentModel, nameOf } from './current.js';
import { picker } from './files.js';
import type { Job, Jobs, ModelWorker } from './jobs.js';
import { filesSource, SAMPLE, urlSource } from './sources.js';
import type { ModelSource, OpenedModel, PickedFiles } from './types.js';
import { UrlForm } from './url-form.js';

export interface ModelView {
  address: Address;
  current: CurrentModel;
  jobs: Jobs;
  heading: HTMLElement;
  /** Work to finish before the last model is given up, so that cancelling loses nothing. */
  prepare?(model: OpenedModel, worker: ModelWorker, report: ReportProgress): Promise<unknown>;
  show(model: OpenedModel): void;
}

export function modelLine({ source, path, format, bytes }: OpenedModel): HTMLElement[] {
  const figures = `${format} · ${formatBytes(bytes)} of tensors`;
  return [h('b', { class: 'name' }, ('files' in source && path) || source.label), note(figures)];
}

/** The top of a view of models: its heading, and the ways to open one. */
export class ModelOpener {
  readonly element: HTMLElement;
  readonly #view: ModelView;
  readonly #toast = new Toast();
  readonly #offer = h('p', { class: 'offer', role: 'status' });
  readonly #urlForm = new UrlForm((url) => this.#choose(urlSource(url)));
  #shown: ModelSource | undefined;

  constructor(view: ModelView) {
    this.#view = view;
    const openFiles = (files: PickedFiles): void => this.#choose(filesSource(files));
    const sample = button('Sample', () => this.#choose(SAMPLE));
    const buttons = h('div', { class: 'buttons' }, picker('files', openFiles), picker('folder', openFiles), sample);
    const titleRow = h('div', { class: 'title-row' }, view.heading, buttons);
    const overlays = [this.#toast.element, view.jobs.activity.element];
    this.element = h('div', { class: 'stack' }, titleRow, this.#offer, this.#urlForm.element, overlays);
    view.address.whenShown(() => {
      view.current.opener = this;
      this.#followAddress();
    });
  }

  openDropped(dropped: Promise<PickedFiles>): void {
    dropped.then(
      (files) => this.#choose(filesSource(files)),
      (error) => this.#toast.show(`Could not read what was dropped: ${messageOf(error)}`),
    );
  }

  /** Shows the current model, which another view may have opened. */
  catchUp(): void {
    this.#offer.textContent = '';
    const { source } = this.#view.current;
    if (source !== this.#shown) this.#open(source);
  }

  /** For work that changes nothing on the page unless it succeeds. */
  attempt<Result>(aim: string, work: Omit<Job<Result>, 'show'>, onDone: (result: Result) => void): void {
    this.#view.jobs.add({
      ...work,
      show: (state) => {
        if (state.is === 'done') onDone(state.result);
        else if (state.is === 'working') this.#toast.show('');
        else if (state.is === 'failed' && state.field === 'url') this.#urlForm.showError(state.message);
        else if (state.is === 'failed') this.#toast.show(`Could not ${aim}: ${state.message}`);
      },
    });
  }

  /** A link may name any model, so one that is not open already is only offered. */
  #followAddress(): void {
    const { address, current } = this.#view;
    const [url, file] = [address.get('url'), address.get('file')];
    const name = nameOf(current.source);
    if (url !== undefined && url !== name.url) this.#offer.textContent = this.#urlForm.offer(url);
    else if (file !== undefined && file !== name.file) {
      this.#offer.textContent = `This address is for “${file}”, which a page cannot open by itself. Open or drop it again to go on from there.`;
    } else {
      address.save(name);
      this.catchUp();
    }
  }

  #choose(source: ModelSource): void {
    this.#open(source, () => this.#view.current.set(source));
  }

  #open(source: ModelSource, onOpen?: () => void): void {
    const run: Job<OpenedModel>['run'] = async (worker, report) => {
      const model = { ...(await worker.call('list', source, report)), source };
      await this.#view.prepare?.(model, worker, report);
      return model;
    };
    this.#urlForm.showError('');
    this.attempt(`open ${source.label}`, { kind: 'open', label: `Opening ${source.label}…`, run }, (model) => {
      this.#shown = source;
      onOpen?.();
      this.#view.show(model);
    });
  }
}
