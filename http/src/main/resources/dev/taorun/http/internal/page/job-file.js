// A job as it was submitted.
import {callJob} from './api.js';
import {el, put, section} from './dom.js';
import {Poll} from './poll.js';

const RETRY_PAUSE = 3000;

/** Reads until it succeeds once, since a job's file never changes. Returns the line that shows a failure. */
function readOnce(signal, read) {
  const done = new AbortController();
  const poll = new Poll(AbortSignal.any([signal, done.signal]), () => RETRY_PAUSE, async (round) => {
    await read(round);
    done.abort();
    put(poll.alert);
  });
  return poll.alert;
}

/** Calls `onKeys` with the job's keys, and returns the line that shows a failure. */
export const readKeys = (id, signal, onKeys) =>
  readOnce(signal, async (round) => onKeys(await (await callJob(id, '/job-file', {signal: round})).json()));

export function jobFilePanel(id, signal) {
  const text = el('pre', {tabindex: 0, 'aria-label': 'Job file'});
  const alert = readOnce(signal, async (round) => {
    const response = await callJob(id, '/job-file', {signal: round, headers: {Accept: 'application/yaml'}});
    put(text, await response.text());
  });
  return section('Submitted', alert, text);
}
