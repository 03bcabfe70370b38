// The caller's jobs, with filters that are kept in the page's URL.
import {call, repeat} from './api.js';
import {alertLine, badge, drawing, el, field, labelsOf, progressOf, table, time} from './dom.js';

const STATES = ['Pending', 'Running', 'Complete', 'Error', 'Canceled', 'Unknown'];

const rowOf = (job) => [
  el('a', {href: `#/jobs/${job.job_id}`, 'data-key': job.job_id}, job.job_id),
  badge(job.status), time(job.created_at), progressOf(job), labelsOf(job), job.message,
];

function filtersFor(query) {
  const status = el('select', {}, el('option', {value: ''}, 'Any'), STATES.map((state) => el('option', {selected: state === query.get('status')}, state)));
  const label = el('input', {placeholder: 'team=vision', value: query.get('label') ?? ''});
  const onsubmit = (event) => {
    event.preventDefault();
    location.hash = `#/?${new URLSearchParams({status: status.value, label: label.value.replaceAll(' ', '')})}`;
  };
  return el('form', {class: 'row', role: 'search', onsubmit}, field('Status', status), field('Labels', label), el('button', {}, 'Filter'));
}

export function listView(query, signal) {
  const alert = alertLine();
  const body = el('section', {'aria-label': 'Jobs'}, 'Loading');
  const draw = drawing(body, ({jobs, next}) => [
    jobs.length ? table(['Job', 'Status', 'Created', 'Progress', 'Labels', 'Message'], jobs.map(rowOf)) : el('p', {}, 'No jobs.'),
    next && el('p', {}, el('a', {href: `#/?${next}`, 'data-key': '(older)'}, 'Older jobs')),
  ]);
  repeat(signal, 3000, alert, async () => {
    const response = await call(`jobs?${query}`, {signal});
    draw({jobs: await response.json(), next: response.headers.get('Link')?.match(/\?([^>]*)>/)[1]});
  });
  return [el('h1', {tabindex: -1}, 'Jobs'), filtersFor(query), alert, body];
}
