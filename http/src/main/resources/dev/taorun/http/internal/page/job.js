// The view of one job, with its status, ranks, metrics, log and results.
import {call, read, repeat, useKeys} from './api.js';
import {alertLine, badge, drawing, el, field, labelsOf, progressOf, put, section, table, time} from './dom.js';
import {logPanel} from './log.js';
import {plots} from './plot.js';

const UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const MAX_RESULTS = 500;

// The last uploads finish after a job has ended, so its results are read a few more times.
const READS_AFTER_END = 3;

const hasEnded = (job) => !['Pending', 'Running'].includes(job.status);

function sizeOf(bytes) {
  const unit = Math.min(UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** unit).toFixed(unit ? 1 : 0)} ${UNITS[unit]}`;
}

function summaryOf(job) {
  const facts = {
    Progress: progressOf(job), Attempt: job.attempt, Labels: labelsOf(job),
    Created: time(job.created_at), Started: time(job.started_at), Finished: time(job.finished_at),
  };
  return [
    el('p', {}, job.message),
    ...(job.lost_attempts ?? []).map((lost) => el('p', {class: 'faint'}, `Attempt ${lost.attempt} was lost: ${lost.message}`)),
    el('dl', {}, Object.entries(facts).filter(([, value]) => value).map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value)))),
  ];
}

const analysisOf = (analysis) => analysis && section('Why',
  el('p', {}, el('strong', {}, analysis.err_class, analysis.root_cause_rank === null ? ': ' : ` on rank ${analysis.root_cause_rank}: `), analysis.suggestion),
  analysis.job_failure_by_node_event.map((event) => el('div', {class: 'faint'}, `${event.node_event_name}: ${event.message}`)),
  analysis.evidence.length > 0 && el('pre', {tabindex: 0}, analysis.evidence.map(({rank, line}) => `[rank ${rank}] ${line}`).join('\n')));

const ranksOf = (replicas) => section('Ranks', table(['Rank', 'Phase', 'Node', 'Pod', 'Waiting for'], replicas.map(({rank, name, status}) =>
  [rank, badge(status.phase), status.node, name, status.readiness_issue && `${status.readiness_issue.reason}: ${status.readiness_issue.message}`])));

/** The page fetches the file itself, because a plain link cannot send the token. */
async function download(id, path) {
  const response = await call(`jobs/${id}/results/${path.split('/').map(encodeURIComponent).join('/')}`);
  const href = URL.createObjectURL(await response.blob());
  el('a', {href, download: path.split('/').pop()}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function keysForm(onGiven) {
  const [access, secret] = [0, 1].map(() => el('input', {type: 'password', required: true, autocomplete: 'off'}));
  const onsubmit = (event) => {
    event.preventDefault();
    useKeys(access.value.trim(), secret.value.trim());
    onGiven();
  };
  return el('form', {onsubmit},
    el('p', {}, 'The results can be read only with your S3 keys. They stay in this tab.'),
    el('div', {class: 'row'}, field('Access key', access), field('Secret key', secret), el('button', {}, 'Show results')));
}

/** Builds the sections for metrics and results, which come from the store. Returns them with a function that reloads them. */
function storedPanels(id, signal) {
  const [metrics, results, alert] = [el('div'), el('div'), alertLine()];
  const complain = (failure) => put(alert, failure.message);
  const rowOf = ({path, size, checkpoint, deleted}) => [
    el('button', {class: 'quiet', 'data-key': path, onclick: () => download(id, path).catch(complain)}, path), sizeOf(size),
    [checkpoint && 'checkpoint', deleted && 'deleted by the job'].filter(Boolean).join(', '),
  ];
  const drawMetrics = drawing(metrics, (epochs) => epochs.length > 0 && section('Metrics', plots(epochs)));
  const drawResults = drawing(results, (files) => {
    if (files === null) return keysForm(refresh);
    if (files.length === 0) return 'None are stored.';
    return [table(['File', 'Size', 'Kind'], files.slice(0, MAX_RESULTS).map(rowOf)), files.length > MAX_RESULTS && `And ${files.length - MAX_RESULTS} more.`];
  });
  async function refresh() {
    try {
      drawResults(await read(`jobs/${id}/results`, signal));
      drawMetrics(await read(`jobs/${id}/metrics`, signal));
      put(alert);
    } catch (failure) {
      if (failure.status === 403) drawResults(null);
      if (!failure.message.startsWith('This needs your own')) complain(failure);
    }
  }
  return {metrics, results: section('Results', results, alert), refresh};
}

export function jobView(id, signal) {
  const [state, summary, why, ranks, alert] = [el('span', {role: 'status'}), el('div'), el('div'), el('div'), alertLine()];
  const [drawState, drawSummary, drawWhy, drawRanks] = [drawing(state, badge), drawing(summary, summaryOf), drawing(why, analysisOf), drawing(ranks, ranksOf)];
  const onclick = () => confirm(`Cancel ${id}?`) && call(`jobs/${id}/cancel`, {method: 'POST'}).then(refresh, (failure) => put(alert, failure.message));
  const cancel = el('button', {class: 'danger', hidden: true, onclick}, 'Cancel job');
  const stored = storedPanels(id, signal);
  const log = logPanel(id, signal);
  let readsLeft = READS_AFTER_END;
  let ticks = 0;

  async function refresh() {
    const [job, replicas, analysis] = await Promise.all(['', '/replicas', '/failure-analysis'].map((part) => read(`jobs/${id}${part}`, signal)));
    drawState(job.status);
    drawSummary(job);
    drawWhy(analysis);
    drawRanks(replicas);
    log.open(replicas.length);
    cancel.hidden = hasEnded(job);
    if (hasEnded(job) || ticks++ % 5 === 0) await stored.refresh();
    return !hasEnded(job) || readsLeft-- > 0;
  }

  repeat(signal, 2000, alert, refresh);
  return [el('div', {class: 'row title'}, el('h1', {tabindex: -1}, id), state, cancel), alert, summary, why, stored.metrics, log.element, ranks, stored.results];
}
