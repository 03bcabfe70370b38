// The views that create a job: a new one, or an earlier one with changes.
import {call, callJob} from './api.js';
import {el, jobLink, note, put, title} from './dom.js';
import {jobFilePanel, readKeys} from './job-file.js';
import {jobForm} from './job-form.js';
import {keysPanel} from './keys-panel.js';
import {sessionEvents} from './session.js';

/** The forms that were not yet submitted, by their addresses. They are kept only in memory, because they may hold secrets. */
const drafts = new Map();

sessionEvents.addEventListener('change', () => drafts.clear());

function draftAt(address, options) {
  function onCreated(id) {
    drafts.delete(address);
    location.hash = `#/jobs/${id}`;
  }

  if (!drafts.has(address)) drafts.set(address, jobForm({...options, onCreated}));
  return drafts.get(address);
}

export const submitView = () => [
  title('Submit a job'),
  draftAt(location.hash, {
    post: (query, options) => call(`jobs${query}`, options),
    textLabel: 'Other keys, in YAML or JSON',
    example: 'outputs: [/results/]\nsecrets: {ACCESS_KEY: ..., SECRET_KEY: ...}',
  }),
];

export function rerunView(signal, id) {
  const body = el('div');
  const alert = readKeys(id, signal, (earlier) => put(body,
    earlier.resume_from
      ? note('Like ', jobLink(id), ', the new job starts from the outputs in resume_from. Change that key to [] to start from nothing.')
      : note('The new job starts afresh. It has the keys of ', jobLink(id), ', apart from those that you change.'),
    draftAt(location.hash, {
      post: (query, options) => callJob(id, `/rerun${query}`, options),
      earlier,
      textLabel: 'Other keys to change, in YAML or JSON. Maps are merged',
      example: 'env_vars: {LEARNING_RATE: 3e-4}',
    }),
    jobFilePanel(id, signal)));
  return [title(`Run ${id} again`), keysPanel([id], signal), alert, body];
}
