// The view of a sweep or a pipeline: its members in a table, and the curves of its best trials together.
import {charts, readSeries} from './charts.js';
import {MAX_COMPARED} from './compare.js';
import {badge, drawing, el, jobLink, note, put, section, table} from './dom.js';
import {formatFor} from './format.js';
import {summaryOf} from './job-facts.js';
import {jobFilePanel} from './job-file.js';
import {keysPanel} from './keys-panel.js';
import {isLive, paceOf, Poll} from './poll.js';
import {withoutEscapes} from './terminal.js';

const PAUSE = 5000;

const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

function membersTable({members, best}) {
  const keys = [...new Set(members.flatMap(({parameters = {}}) => Object.keys(parameters)))];
  const format = formatFor(members.map(({value}) => value));
  const columns = [
    members.some(({step}) => step) && {name: 'Step', cell: ({step}) => step},
    {name: 'Job', cell: ({job_id: id}) => [jobLink(id), id === best?.job_id && el('strong', {}, ' best')]},
    {name: 'Status', cell: ({status}) => badge(status)},
    keys.length > 0 && {name: 'Value', cell: ({value}) => Number.isFinite(value) && format(value)},
    ...keys.map((key) => ({name: key, cell: ({parameters}) => textOf(parameters?.[key])})),
    {name: 'Message', kind: 'prose', cell: ({message}) => withoutEscapes(message)},
  ];
  return section(members.some(({step}) => step) ? 'Steps' : 'Trials', table(columns.filter(Boolean), members));
}

/** The server ranks the trials. A curve is read again only while its trial may add to it. */
function curvesPanel(signal, latest) {
  const body = el('div');
  const finished = new Map();
  const draw = drawing(body, ({jobs, total}) =>
    (jobs.length === 0 ? el('p', {}, 'No trial has a value yet.') : [total > jobs.length && note(`These are the best ${jobs.length} of ${total} trials.`), charts(jobs)]));
  const poll = new Poll(signal, () => paceOf(latest(), PAUSE), async (round) => {
    const trials = latest().members.filter(({value}) => Number.isFinite(value));
    const jobs = [];
    for (const trial of trials.slice(0, MAX_COMPARED)) {
      const series = finished.get(trial.job_id) ?? await readSeries(trial.job_id, round);
      if (!isLive(trial)) finished.set(trial.job_id, series);
      jobs.push({label: trial.job_id, series});
    }
    draw({jobs, total: trials.length});
  });
  return {element: section('Metrics', poll.alert, body), refresh: () => poll.refresh()};
}

/** Builds the view's parts, and returns a function that brings them up to date. */
export function fillGroup(body, group, signal) {
  const [summary, members] = [el('div'), el('div')];
  const [drawSummary, drawMembers] = [drawing(summary, summaryOf), drawing(members, membersTable)];
  let latest = group;
  const curves = curvesPanel(signal, () => latest);
  put(body, summary, keysPanel([group.job_id], signal), curves.element, members, jobFilePanel(group.job_id, signal));

  return (now) => {
    if (latest.status !== now.status) curves.refresh();
    latest = now;
    curves.element.hidden = !('best' in now);
    drawSummary(now);
    drawMembers(now);
  };
}
