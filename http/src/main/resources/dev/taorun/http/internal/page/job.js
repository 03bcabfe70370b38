// The view of one job. Each part reads for itself, so that an outage of the store leaves the status and the live log working.
import {callJob, describe, Failure, readJob} from './api.js';
import {charts, readSeries} from './charts.js';
import {askToDelete} from './delete.js';
import {alertLine, badge, button, drawing, el, put, section, title} from './dom.js';
import {fillGroup} from './group.js';
import {analysisOf, ranksOf, summaryOf} from './job-facts.js';
import {jobFilePanel} from './job-file.js';
import {keysPanel} from './keys-panel.js';
import {logPanel} from './log.js';
import {isLive, paceOf, Poll} from './poll.js';
import {resultsPanel} from './results.js';

const PAUSES = {status: 2000, log: 2000, metrics: 5000, results: 10_000};

function metricsPanel(id, signal, pause) {
  const body = el('div');
  const draw = drawing(body, (series) => (series.length > 0 ? charts([{series}]) : el('p', {}, 'None are stored.')));
  const poll = new Poll(signal, pause, async (round) => draw(await readSeries(id, round)));
  return {element: section('Metrics', poll.alert, body), refresh: () => poll.refresh()};
}

/** The buttons, with an alert of their own, which no later read of the job clears. */
function actionsOn(id, signal, onChange) {
  const alert = alertLine();
  const element = el('div', {class: 'row actions'});

  async function cancel() {
    if (!confirm(`Cancel ${id}?`)) return;
    put(alert);
    await callJob(id, '/cancel', {method: 'POST', priority: 'high'}).catch((failure) => put(alert, `The cancel failed. ${describe(failure)}`));
    onChange();
  }

  const draw = drawing(element, ({isStillLive, isGroup}) => [
    !isGroup && el('a', {class: 'button', href: `#/jobs/${id}/rerun`, 'data-key': 'rerun'}, 'Run again'),
    isStillLive
      ? button('Cancel job', cancel, {class: 'danger', 'data-key': 'end'})
      : button('Delete', () => askToDelete([id], signal, () => (location.hash = '#/')), {class: 'danger', 'data-key': 'end'}),
  ]);
  return {element, alert, draw};
}

/** Builds the parts that make sense only for a job that exists, and returns a function that brings them up to date. */
function fillBody(body, id, signal, rankCount) {
  const [summary, why, ranks] = [el('div'), el('div'), el('div')];
  const [drawSummary, drawWhy, drawRanks] = [drawing(summary, summaryOf), drawing(why, analysisOf), drawing(ranks, ranksOf)];
  let latest;
  const metrics = metricsPanel(id, signal, () => paceOf(latest, PAUSES.metrics));
  const log = logPanel(id, signal, () => paceOf(latest, PAUSES.log), rankCount);
  const results = resultsPanel(id, signal, () => paceOf(latest, PAUSES.results));
  put(body, summary, keysPanel([id], signal), why, metrics.element, log.element, results.element, ranks, jobFilePanel(id, signal));

  return ({job, replicas, analysis}) => {
    if (latest && latest.status !== job.status) [metrics, log, results].forEach((panel) => panel.refresh());
    latest = job;
    drawSummary(job);
    drawWhy(analysis);
    drawRanks(replicas);
    log.offerAttempts(job.attempt ?? 1);
  };
}

export function jobView(signal, id) {
  const [state, body] = [el('span', {role: 'status'}), el('div')];
  const drawState = drawing(state, badge);
  const actions = actionsOn(id, signal, () => poll.refresh());
  let job;
  let update;

  const setExists = (exists) => [state, actions.element, body].forEach((part) => (part.hidden = !exists));
  const poll = new Poll(signal, () => paceOf(job, PAUSES.status), async (round) => {
    job = await readJob(id, '', round).catch((failure) => {
      if (failure.status !== 404) throw failure;
      setExists(false);
      poll.forgetAge();
      throw new Failure('You have no job with this id. It may have been deleted.');
    });
    setExists(true);
    drawState(job.status);
    actions.draw({isStillLive: isLive(job), isGroup: 'members' in job});
    if (job.members) {
      update ??= fillGroup(body, job, signal);
      update(job);
      return;
    }
    const replicas = await readJob(id, '/replicas', round);
    const analysis = await readJob(id, '/failure-analysis', round);
    update ??= fillBody(body, id, signal, replicas.length);
    update({job, replicas, analysis});
  });

  return [el('div', {class: 'row title'}, title(id), state, actions.element), actions.alert, poll.alert, body];
}
