// The table of jobs, with a column for each metric to sort by.
import {badge, button, el, jobLink, table, time} from './dom.js';
import {formatFor, labelsOf, progressOf} from './format.js';

/** A metric may have any name, even that of a property which every object has. */
const valueOf = (job, metric) => (Object.hasOwn(job.metrics ?? {}, metric) ? job.metrics[metric] : undefined);

/** Jobs without a finite value come last in both directions. */
export function sorted(jobs, {metric, direction}) {
  const sign = direction === 'ascending' ? 1 : -1;
  const hasValue = (job) => Number.isFinite(valueOf(job, metric));
  return [
    ...jobs.filter(hasValue).sort((first, second) => sign * (valueOf(first, metric) - valueOf(second, metric))),
    ...jobs.filter((job) => !hasValue(job)),
  ];
}

function metricColumn(metric, jobs, order, onSort) {
  const format = formatFor(jobs.map((job) => valueOf(job, metric)));
  const cell = (job) => {
    const value = valueOf(job, metric);
    return value !== undefined && el('span', value === null ? {class: 'error', title: 'NaN or infinite'} : {title: value}, format(value));
  };
  const heading = button(metric, () => onSort(metric), {class: 'quiet', 'data-key': `sort ${metric}`});
  return {name: metric, heading, kind: 'number', sort: order?.metric === metric && order.direction, cell};
}

/** `chosen` is the set of ticked ids, and `order` is null while the jobs are in the order of their age. */
export function jobTable(jobs, order, {chosen, onChoose, onSort}) {
  const tickOf = ({job_id: id}) => el('input', {
    type: 'checkbox', checked: chosen.has(id), 'aria-label': `Choose ${id}`, 'data-key': `choose ${id}`,
    onchange: (event) => onChoose(id, event.target.checked),
  });
  const metrics = new Set([...(order ? [order.metric] : []), ...jobs.flatMap((job) => Object.keys(job.metrics ?? {}))]);
  return table([
    {name: 'Job', kind: 'short', cell: (job) => [tickOf(job), jobLink(job.job_id)]},
    {name: 'Status', cell: (job) => badge(job.status)},
    {name: 'Created', kind: 'short', cell: (job) => time(job.created_at)},
    {name: 'Progress', kind: 'short', cell: progressOf},
    ...[...metrics].sort().map((metric) => metricColumn(metric, jobs, order, onSort)),
    {name: 'Labels', kind: 'prose', cell: labelsOf},
    {name: 'Message', kind: 'prose', cell: (job) => job.message},
  ], jobs);
}
