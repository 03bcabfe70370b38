// Several jobs' curves, plotted together.
import {readJob} from './api.js';
import {charts, readSeries} from './charts.js';
import {alertLine, badge, drawing, el, jobLink, section, title} from './dom.js';
import {keysPanel} from './keys-panel.js';
import {paceOf, Poll} from './poll.js';

/** The style sheet has this many colours. */
export const MAX_COMPARED = 8;

const PAUSE = 5000;

/** Keeps one job's series up to date, and returns its line of the legend. Each job is read apart, so that one failure hides no other job. */
function follow(job, colour, signal, onRead) {
  const state = el('span');
  const drawState = drawing(state, ({status, isEmpty}) => [badge(status), isEmpty && ' It has reported no metrics.']);
  let status;
  const poll = new Poll(signal, () => paceOf(status, PAUSE), async (round) => {
    status = await readJob(job.label, '', round);
    job.series = await readSeries(job.label, round);
    drawState({status: status.status, isEmpty: job.series.length === 0});
    onRead();
  });
  return el('li', {class: `colour-${colour}`}, jobLink(job.label), ' ', state, poll.alert);
}

export function compareView(signal, idList) {
  const ids = [...new Set(idList.split(',').filter(Boolean))];
  if (ids.length > MAX_COMPARED) return [title('Compare'), alertLine(`Up to ${MAX_COMPARED} jobs can be compared.`)];
  const jobs = ids.map((label) => ({label, series: []}));
  const body = el('div');
  const draw = drawing(body, charts);
  return [
    title('Compare'),
    keysPanel(ids, signal),
    section('Jobs', el('ul', {class: 'legend'}, jobs.map((job, colour) => follow(job, colour, signal, () => draw(jobs))))),
    section('Metrics', body),
  ];
}
