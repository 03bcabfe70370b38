// Keeps a part of the page up to date.
// The page holds no stream open, because a browser gives all tabs of a site only six HTTP/1.1 connections together.
import {describe} from './api.js';
import {alertLine, put} from './dom.js';
import {keyEvents} from './keys.js';

const PATIENCE = 30_000;
const LONGEST_PAUSE = 60_000;

export const isLive = (job) => ['Pending', 'Running'].includes(job.status);

/** The pause between reads of a job. Its last uploads come after its end, so the reads thin out instead of stopping. */
export function paceOf(job, pauseWhileLive) {
  if (!job || isLive(job)) return pauseWhileLive;
  const sinceEnd = Date.now() - new Date(job.finished_at ?? job.created_at ?? 0);
  return Math.max(pauseWhileLive, Math.min(LONGEST_PAUSE, sinceEnd / 4));
}

/** Repeats a read until its signal aborts. While the read fails, `alert` says why, and how old the data on the page is. */
export class Poll {
  alert = alertLine();
  #signal;
  #pause;
  #read;
  #round;
  #timer;
  #lastSuccess;

  /** `pause` returns milliseconds. `read` reads and draws, and must hand the signal that it gets to its calls. */
  constructor(signal, pause, read) {
    [this.#signal, this.#pause, this.#read] = [signal, pause, read];
    keyEvents.addEventListener('change', () => this.refresh(), {signal});
    document.addEventListener('visibilitychange', () => document.hidden || this.refresh(), {signal});
    this.refresh();
  }

  /** Reads now. A read that is under way is dropped, so that its older answer cannot come last. */
  refresh() {
    this.#round?.abort();
    this.#round = new AbortController();
    this.#schedule(0, AbortSignal.any([this.#signal, this.#round.signal]));
  }

  /** Call it when what was drawn is no longer shown. */
  forgetAge() {
    this.#lastSuccess = undefined;
  }

  /** Like refresh, after the caller has cleared what was drawn in order to show something else. */
  restart() {
    this.forgetAge();
    put(this.alert);
    this.refresh();
  }

  #schedule(delay, round) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => round.aborted || this.#run(round), delay);
  }

  async #run(round) {
    const start = Date.now();
    const failure = await this.#read(AbortSignal.any([round, AbortSignal.timeout(PATIENCE)])).then(() => null, (thrown) => thrown);
    if (round.aborted) return;
    this.#report(failure);
    // A slow server gets as long a rest as it took.
    this.#schedule(document.hidden ? LONGEST_PAUSE : Math.max(this.#pause(), Date.now() - start), round);
  }

  #report(failure) {
    if (!failure) this.#lastSuccess = new Date();
    const age = this.#lastSuccess ? ` What is shown is from ${this.#lastSuccess.toLocaleTimeString()}.` : '';
    const text = failure ? describe(failure).replace(/\.?$/, '.') + age : '';
    // A screen reader would announce the same alert again each time that it is put.
    if (text !== this.alert.textContent) put(this.alert, text);
  }
}
