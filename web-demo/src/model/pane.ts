import { button, type Child, h } from '../ui/dom.js';
import type { Field } from '../ui/fields.js';
import type { Job, JobState, Jobs } from './jobs.js';

interface Filling<Result> extends Omit<Job<Result>, 'show'> {
  /** Completes "Could not …". */
  aim: string;
  /** By their keys. A failure that one of them caused is shown beside it. */
  fields?: Record<string, Field>;
  draw(result: Result): void;
}

/**
 * A part of the page that shows the outcome of its latest job, and of no other. While that job works, what the last one
 * drew is faded. If it fails or is cancelled, a message takes its place.
 */
export class Pane {
  readonly element: HTMLElement;
  readonly #jobs: Jobs;
  readonly #content: HTMLElement;
  readonly #message = h('p', { class: 'error', role: 'alert' });
  readonly #retry = button('Try again', () => this.#job && this.#jobs.add(this.#job), { class: 'small' });
  readonly #notice: HTMLElement;
  #job: Job<unknown> | undefined;

  constructor(jobs: Jobs, ...content: Child[]) {
    this.#jobs = jobs;
    this.#content = h('div', { class: 'stack pane-content', hidden: true }, content);
    this.#notice = h('div', { class: 'notice', hidden: true }, this.#message, this.#retry);
    this.element = h('div', { class: 'stack' }, this.#notice, this.#content);
  }

  fill<Result>({ aim, fields = {}, draw, ...work }: Filling<Result>): void {
    const show = (state: JobState<Result>): void => {
      for (const field of Object.values(fields)) field.showError('');
      if (state.is === 'working') this.#enter('working');
      else if (state.is === 'failed' && state.field && fields[state.field]) {
        fields[state.field]?.showError(state.message);
        this.#enter('stopped');
      } else if (state.is === 'failed') this.#enter('stopped', `Could not ${aim}: ${state.message}`);
      else if (state.is === 'cancelled') this.#enter('stopped', `Did not ${aim}: it was cancelled.`);
      else {
        this.#enter('done');
        draw(state.result);
      }
    };
    this.#job = { ...work, show };
    this.#jobs.add(this.#job);
  }

  /** Drops its job, whose subject is no longer chosen. */
  abandon(): void {
    if (this.#job) this.#jobs.forget(this.#job.kind);
    this.#job = undefined;
    this.#enter('working');
  }

  clear(): void {
    this.explain('');
  }

  /** Shows content that was drawn without a job. */
  reveal(): void {
    this.#enter('done');
  }

  /** For when there is nothing to work on. */
  explain(message: string): void {
    this.abandon();
    this.#enter('stopped', message);
  }

  #enter(phase: 'working' | 'done' | 'stopped', message = ''): void {
    if (phase !== 'working') this.#content.hidden = phase === 'stopped';
    this.#content.ariaBusy = String(phase === 'working');
    this.#message.textContent = message;
    this.#notice.hidden = message === '';
    this.element.hidden = this.#content.hidden && this.#notice.hidden;
    this.#retry.hidden = !this.#job;
  }
}
